// Device memory that is kept from one job to the next, since freeing it waits for every other worker's kernels.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "kernels/check.cuh"

namespace cogens::gpu {

/// Copies are made in the calling thread's own stream.
template <class T>
class DeviceArray {
 public:
  [[nodiscard]] T* data() const { return data_.get(); }

  /// The contents are not kept, and the old memory is freed first.
  void make_room(std::size_t size) {
    if (size <= capacity_) return;
    data_.reset();
    capacity_ = 0;
    const std::size_t capacity = size + size / 16;
    T* memory = nullptr;
    COGENS_CUDA(cudaMalloc(&memory, capacity * sizeof(T)));
    data_.reset(memory);
    capacity_ = capacity;
  }

  /// CUDA has taken a copy of pageable memory by the time that this returns.
  void write(std::size_t at, const T* from, std::size_t count) {
    if (count > 0)
      COGENS_CUDA(cudaMemcpyAsync(data() + at, from, count * sizeof(T), cudaMemcpyHostToDevice, cudaStreamPerThread));
  }

  void assign(const std::vector<T>& from) {
    make_room(from.size());
    write(0, from.data(), from.size());
  }

  /// The first `count` items, once the stream's work is done.
  [[nodiscard]] std::vector<T> read(std::size_t count) const {
    std::vector<T> to(count);
    COGENS_CUDA(cudaMemcpyAsync(to.data(), data(), count * sizeof(T), cudaMemcpyDeviceToHost, cudaStreamPerThread));
    COGENS_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
    return to;
  }

 private:
  struct Free {
    void operator()(T* memory) const { cudaFree(memory); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t capacity_ = 0;
};

/// The allocator of Thrust's and CUB's temporary storage, which they give back in the reverse order of taking it.
class ScratchMemory {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    if (taken_ == stack_.size()) stack_.emplace_back();
    stack_[taken_].make_room(bytes + 1);  // never null, which CUB would take for a question about the size
    return stack_[taken_++].data();
  }

  void deallocate(char* /*memory*/, std::size_t /*bytes*/) { --taken_; }

 private:
  std::deque<DeviceArray<char>> stack_;
  std::size_t taken_ = 0;
};

}  // namespace cogens::gpu
