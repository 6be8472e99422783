// Device discovery, and the engine's reduction and timer.
#include <cub/device/device_segmented_reduce.cuh>
#include <cuda/std/functional>
#include <utility>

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

/// An interval is read when the next begins, by when the engine has waited for its stream anyway.
class EventStopwatch {
 public:
  void start() {
    read();
    COGENS_CUDA(cudaEventRecord(begin_.get(), cudaStreamPerThread));
  }

  void stop() {
    COGENS_CUDA(cudaEventRecord(end_.get(), cudaStreamPerThread));
    unread_ = true;
  }

  double take_seconds() {
    read();
    return std::exchange(seconds_, 0);
  }

 private:
  using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

  static Event make_event() {
    cudaEvent_t event = nullptr;
    COGENS_CUDA(cudaEventCreate(&event));
    return {event, &cudaEventDestroy};
  }

  void read() {
    if (!std::exchange(unread_, false)) return;
    float milliseconds = 0;
    COGENS_CUDA(cudaEventSynchronize(end_.get()));
    COGENS_CUDA(cudaEventElapsedTime(&milliseconds, begin_.get(), end_.get()));
    seconds_ += milliseconds / 1000.0;
  }

  Event begin_ = make_event(), end_ = make_event();
  bool unread_ = false;
  double seconds_ = 0;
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
  return std::make_unique<DeviceEngine<CubCollectives, EventStopwatch>>();
}

}  // namespace cogens::gpu
