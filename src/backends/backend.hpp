// The places where a study can run.
#pragma once

#include <functional>
#include <memory>

#include "cogens/device/engine.hpp"
#include "cogens/run.hpp"
#include "study/cell.hpp"

namespace cogens {

/// What a backend's passes cost, which decides how the work is cut up.
struct PassCosts {
  double refill;      ///< of saving, queueing and reloading an agent, in the units of step_cost
  u32 start_slice;    ///< agents, of all cells, to set up between two chances to stop; a multiple of `max_lanes`
  bool lags = false;  ///< the results of a pass come several passes later
};

/// The most that one job may have.
struct JobLimits {
  u64 agents;
  u64 bytes;
  u32 batches = 1;
  u32 asked = 0;   ///< agents in a batch, if the user said
  u64 frames = 0;  ///< a GPU reserves stack frames for all its threads; this many count against each job's bytes
  u64 fewest = 0;  ///< agents that are worth a job of their own, since fewer would leave most of a GPU idle

  [[nodiscard]] u64 bytes_with(const Kernels& kernels) const {
    constexpr u32 reserved = 1024;  // for each thread when CUDA starts, so it is not among the free bytes
    return bytes - std::min(bytes, frames * (std::max(kernels.local_bytes, reserved) - reserved));
  }
};

inline constexpr JobLimits reference_limits{.agents = 64, .bytes = 8 << 20};
inline constexpr PassCosts reference_costs{.refill = 100, .start_slice = max_lanes};

struct Backend {
  /// Makes an engine, on the worker's own thread.
  using EngineMaker = std::function<std::unique_ptr<Engine>()>;

  std::string name, device;
  std::string choice;            ///< why `auto` took it
  std::optional<Target> target;  ///< none for the reference
  PassCosts costs;
  JobLimits limits;
  std::vector<EngineMaker> workers;

  /// A cell that only the reference can run goes there, whatever the others do.
  [[nodiscard]] std::optional<Target> target_for(const Cell& cell) const {
    return cell.program.only_reference.empty() ? target : std::nullopt;
  }
};

/// Devices are dealt out to a machine's ranks, which share them only if there are too few.
std::vector<int> own_devices(const std::vector<int>& devices, Shard rank);

unsigned threads_for(const Options& options);

/// Why the GPUs that the options name, or with none named every GPU, cannot be used; empty if one can.
std::string gpu_problem(const Options& options);

/// "gpu", "cpu" or "reference". Throws InputError if it cannot run here.
Backend named_backend(const std::string& name, const Options& options);

}  // namespace cogens
