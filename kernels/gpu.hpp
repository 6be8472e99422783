// The GPU backend, as host code sees it.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "cogens/device/engine.hpp"

namespace cogens::gpu {

struct Census {
  std::string problem;  ///< why no GPU can be used, or empty
  int devices = 0;
};

/// This starts CUDA, which takes a while.
Census count_devices();

struct Device {
  std::string problem;  ///< why it cannot be used, or empty
  int number = 0;
  std::string name = {};
  std::size_t free_bytes = 0;
  u32 resident_threads = 0;  ///< the most that run at once; the driver reserves a stack frame for each
};

/// What a thread does while it waits for a GPU. Spinning answers sooner, but needs a CPU to itself.
enum class Waiting : std::uint8_t { spin, sleep };

Device open_device(int number, Waiting waiting);

/// Makes an open device the calling thread's.
void use_device(int number);

/// Those of the visible GPUs, as in 90 for sm_90.
std::set<int> architectures();

/// What an interpreter that stands in for CUDA has counted.
struct Counts {
  u64 round_trips;
  u64 passes, warp_instructions, thread_instructions;  ///< of the kernels that advance one cell's agents
};

/// Those since the last call, or nothing with the real CUDA.
std::optional<Counts> take_counts();

/// Loads what nvcc made of run_time.cu, for as long as the process lasts. The result has `run`, `code` and
/// `local_bytes`.
Kernels load_rule(std::string image);

/// Only the calling thread may use the engine. This sets that thread's device.
std::unique_ptr<Engine> make_engine(int device);

}  // namespace cogens::gpu
