// The GPU backend, as host code sees it.
#pragma once

#include <memory>
#include <string>

#include "cogens/engine.hpp"

namespace cogens::gpu {

struct Device {
  std::string problem;  ///< why no GPU can be used, or empty
  std::string name = {};
  std::size_t free_bytes = 0;
};

/// The first visible GPU. This starts CUDA, which takes a while.
Device find_device();

/// For use on the calling thread only. `params` must outlive it.
std::unique_ptr<Engine> make_engine(const EngineSpec& spec, const Kernels& kernels, const void* params);

}  // namespace cogens::gpu
