// Device discovery, and CUB's reduction for the engine.
#include <cub/device/device_segmented_reduce.cuh>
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
  void sum(Items items, int pieces, const std::int64_t* bounds, Sums* totals) {
    std::size_t bytes = 0;
    const auto reduce = [&](void* scratch) {
      return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, items, totals, pieces, bounds, bounds + pieces,
                                                cuda::std::plus<>{}, Sums{}, cudaStreamPerThread);
    };
    COGENS_CUDA(reduce(nullptr));  // which only says how much scratch memory it needs
    if (bytes >= scratch_.size()) scratch_.resize(bytes + 1);
    COGENS_CUDA(reduce(raw(scratch_)));
  }

 private:
  thrust::device_vector<char> scratch_;
};

__global__ void probe() {}

namespace {

std::string explained(cudaError_t status) {
  if (status == cudaErrorInsufficientDriver) return "there is no NVIDIA driver, or it is older than this build's CUDA";
  return std::string("CUDA reports: ") + cudaGetErrorString(status);
}

}  // namespace

Census count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess ? Census{"", count} : Census{explained(status)};
}

Device open_device(int number) {
  cudaDeviceProp properties{};
  cudaFuncAttributes attributes{};
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  cudaError_t status = cudaSetDevice(number);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, number);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);  // fails without code for this GPU
  if (status == cudaSuccess) status = cudaMemGetInfo(&free_bytes, &total_bytes);
  return status == cudaSuccess ? Device{"", number, properties.name, free_bytes} : Device{explained(status), number};
}

std::unique_ptr<Engine> make_engine(int device) {
  COGENS_CUDA(cudaSetDevice(device));
  return std::make_unique<DeviceEngine<CubCollectives>>();
}

}  // namespace cogens::gpu
