#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace cogens::gpu {

inline void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status) + ", in " + call + " at " + file +
                           ":" + std::to_string(line));
}

}  // namespace cogens::gpu

#define COGENS_CUDA(...) ::cogens::gpu::check((__VA_ARGS__), #__VA_ARGS__, __FILE_NAME__, __LINE__)
