// A warp as the members of a team (numerics/team.hpp). On the host, one thread plays the 32 in turn.
#pragma once

#include "cogens/numerics/team.hpp"

namespace cogens::gpu {

/// A block is one warp. Work that may write scratch has a barrier on each side.
struct Warp {
  using Lanes = ScalarLanes;
  static constexpr u32 size = 32;
#ifdef __CUDA_ARCH__
  static constexpr u32 played = 1;
#else
  static constexpr u32 played = size;
#endif

  /// Odd, so that neither a row's nor a column's words share a bank of shared memory.
  COGENS_INLINE static u32 row_stride(u32 columns) { return columns | 1; }

  template <class Work>
  COGENS_INLINE static void run(const Work& work) {
    barrier();
    play(work);
    barrier();
  }

  template <class Work>
  COGENS_INLINE static u32 largest(const Work& work) {
    u32 found = 0;
    play([&](u32 member) { found = max(found, work(member)); });
#if __CUDA_ARCH__ >= 800
    found = __reduce_max_sync(~0U, found);
#elif defined(__CUDA_ARCH__)
    for (int distance = size / 2; distance > 0; distance /= 2)
      found = max(found, __shfl_xor_sync(~0U, found, distance));
#endif
    return found;
  }

  template <class Test>
  COGENS_INLINE static u32 vote(const Test& test) {
#ifdef __CUDA_ARCH__
    return __ballot_sync(~0U, test(threadIdx.x));
#else
    u32 bits = 0;
    play([&](u32 member) { bits |= test(member) ? 1U << member : 0U; });
    return bits;
#endif
  }

  template <class Test>
  COGENS_INLINE static u32 ballot(u32 count, const Test& test) {
    barrier();
    const u32 bits = vote([&](u32 member) { return member < count && test(member); });
    barrier();
    return bits;
  }

 private:
  COGENS_INLINE static void barrier() {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
  }

  template <class Work>
  COGENS_INLINE static void play(const Work& work) {
#ifdef __CUDA_ARCH__
    work(threadIdx.x);
#else
    for (u32 member = size; member-- > 0;) work(member);  // backwards, to expose any reliance on a CPU's order
#endif
  }
};

}  // namespace cogens::gpu
