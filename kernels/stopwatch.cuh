#pragma once

#include <memory>
#include <utility>

#include "kernels/check.cuh"

namespace cogens::gpu {

/// Adds up the device's time between each `start()` and `stop()`. An interval is read when the next begins, so the host
/// is never more than one of them ahead of the device.
class Stopwatch {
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

  /// An event has its own setting for whether a thread that waits for it sleeps.
  static Event make_event() {
    unsigned device_flags = 0;
    COGENS_CUDA(cudaGetDeviceFlags(&device_flags));
    const bool sleeps = (device_flags & cudaDeviceScheduleMask) == cudaDeviceScheduleBlockingSync;
    cudaEvent_t event = nullptr;
    COGENS_CUDA(cudaEventCreateWithFlags(&event, sleeps ? cudaEventBlockingSync : cudaEventDefault));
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

}  // namespace cogens::gpu
