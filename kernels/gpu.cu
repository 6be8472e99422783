// Device discovery, and CUB's reductions for the engine.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda/std/functional>

#include "kernels/check.cuh"
#include "kernels/device_engine.hpp"
#include "kernels/gpu.hpp"

#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
#error "Thrust must share the kernels' stream: compile with --default-stream per-thread"
#endif

namespace cogens::gpu {

class CubCollectives {
 public:
  template <class Items>
  void sum(Items items, u32 count, Sums* total) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Reduce(scratch, bytes, items, total, count, cuda::std::plus<>{}, Sums{},
                                       cudaStreamPerThread);
    });
  }

  template <class Items>
  void histogram(Items bins, u32 count, u32* counts) {
    constexpr int end = Bins::count;
    with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceHistogram::HistogramEven(scratch, bytes, bins, counts, end + 1, 0, end, static_cast<int>(count),
                                                 cudaStreamPerThread);
    });
  }

 private:
  /// Without scratch memory, CUB only says how much it needs.
  template <class Call>
  void with_scratch(const Call& call) {
    std::size_t bytes = 0;
    COGENS_CUDA(call(nullptr, bytes));
    if (bytes >= scratch_.size()) scratch_.resize(bytes + 1);
    COGENS_CUDA(call(raw(scratch_), bytes));
  }

  thrust::device_vector<char> scratch_;
};

__global__ void probe() {}

Device find_device() {
  cudaDeviceProp properties{};
  cudaFuncAttributes attributes{};
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  cudaError_t status = cudaGetDeviceProperties(&properties, 0);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);  // fails without code for this GPU
  if (status == cudaSuccess) status = cudaMemGetInfo(&free_bytes, &total_bytes);
  if (status == cudaSuccess) return {"", properties.name, free_bytes};
  if (status == cudaErrorInsufficientDriver)
    return {"there is no NVIDIA driver, or it is older than this build's CUDA"};
  return {std::string("CUDA reports: ") + cudaGetErrorString(status)};
}

std::unique_ptr<Engine> make_engine(const EngineSpec& spec, const Kernels& kernels, const void* params) {
  return std::make_unique<DeviceEngine<CubCollectives>>(spec, kernels, params);
}

}  // namespace cogens::gpu
