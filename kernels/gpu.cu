// Finds the GPUs, and whether each can be used.
#include "kernels/check.cuh"
#include "kernels/gpu.hpp"

// Only tests/ptxrun defines it.
extern "C" [[gnu::weak]] void ptxrunTakeCounts(const char* kernels, std::uint64_t* four_counts);

namespace cogens::gpu {

__global__ void probe() {}

Census count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess ? Census{"", count} : Census{explained(status)};
}

Device open_device(int number, Waiting waiting) {
  cudaDeviceProp properties{};
  cudaFuncAttributes attributes{};
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  cudaError_t status = cudaSetDevice(number);
  if (status == cudaSuccess)
    status = cudaSetDeviceFlags(waiting == Waiting::sleep ? cudaDeviceScheduleBlockingSync : cudaDeviceScheduleAuto);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, number);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);  // fails without code for this GPU
  if (status == cudaSuccess) status = cudaMemGetInfo(&free_bytes, &total_bytes);
  if (status != cudaSuccess) {
    cudaGetLastError();
    return {explained(status), number};
  }
  const auto threads = static_cast<u32>(properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor);
  return {"", number, properties.name, free_bytes, threads};
}

std::set<int> architectures() {
  std::set<int> all;
  for (int device = count_devices().devices; device-- > 0;) {
    int major = 0;
    int minor = 0;
    COGENS_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
    COGENS_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
    all.insert(10 * major + minor);
  }
  return all;
}

std::optional<Counts> take_counts() {
  if (ptxrunTakeCounts == nullptr) return std::nullopt;
  Array<u64, 4> counts{};
  ptxrunTakeCounts("run_agents<", counts.items);
  return Counts{counts[0], counts[1], counts[2], counts[3]};
}

void use_device(int number) { COGENS_CUDA(cudaSetDevice(number)); }

}  // namespace cogens::gpu
