// The state that instructions work on.
#pragma once

#include <bit>
#include <type_traits>

#include "memory.hpp"
#include "program.hpp"

namespace ptxrun {

inline constexpr u32 warp_size = 32;

struct alignas(64) Lanes {
  u32 word[warp_size];
};

template <class T>
[[gnu::always_inline]] inline T get(const Lanes* slot, u32 lane) {
  if constexpr (sizeof(T) == 8)
    return std::bit_cast<T>(slot[0].word[lane] | u64{slot[1].word[lane]} << 32);
  else if constexpr (sizeof(T) == 4)
    return std::bit_cast<T>(slot->word[lane]);
  else
    return static_cast<T>(slot->word[lane]);
}

/// Changes only the bits in `mask`. Integers narrower than a slot are extended.
template <class T>
[[gnu::always_inline]] inline void put(Lanes* slot, u32 lane, T value, u32 mask = ~0U) {
  if constexpr (sizeof(T) == 8) {
    put(slot, lane, static_cast<u32>(std::bit_cast<u64>(value)), mask);
    put(slot + 1, lane, static_cast<u32>(std::bit_cast<u64>(value) >> 32), mask);
  } else if constexpr (std::is_same_v<T, float>) {
    put(slot, lane, std::bit_cast<u32>(value), mask);
  } else {
    slot->word[lane] = (static_cast<u32>(value) & mask) | (slot->word[lane] & ~mask);
  }
}

/// The set bits of a mask, as a range.
struct LanesOf {
  u32 mask;

  LanesOf begin() const { return *this; }
  static LanesOf end() { return {0}; }
  u32 operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LanesOf&) const = default;
};

inline constexpr Lanes lane_bits = [] {
  Lanes bits{};
  for (u32 lane = 0; lane < warp_size; ++lane) bits.word[lane] = 1U << lane;
  return bits;
}();

/// The lanes in which a slot is not zero.
inline u32 true_lanes(const Lanes* slot) {
  u32 mask = 0;
  for (u32 lane = 0; lane < warp_size; ++lane) mask |= lane_bits.word[lane] & -u32{slot->word[lane] != 0};
  return mask;
}

using Shape = std::array<u32, 3>;

struct Traffic {
  u64 requests = 0;      ///< instructions of a warp
  u64 transactions = 0;  ///< sectors of 32 bytes in global memory, or passes over the banks of shared memory
  u64 fewest = 0;        ///< transactions, had the same bytes been laid out perfectly
};

/// What the threads of a launch share. Its blocks run one at a time.
struct Launch {
  const Program& program;
  int device;
  Shape grid, block;
  u32 dynamic_shared_bytes;
  std::vector<std::byte> parameters;
  MemoryMap memory = MemoryMap::current();

  u32 poison = 0;
  u64 block_index = 0;
  std::vector<std::byte> shared = {};
  ByteHistory* shared_history = nullptr;
  u32 barrier_threads = 0, barrier_votes = 0;   ///< that met at the latest barrier, and voted true
  u64 began_at = 0, block_met_at = 0, now = 0;  ///< on the clock of hazards.hpp

  bool profile_memory = false;
  Traffic global_traffic = {}, shared_traffic = {}, local_traffic = {};

  u32 block_threads() const { return block[0] * block[1] * block[2]; }
};

struct Warp {
  Lanes enabled;  ///< all ones in the active lanes
  Lanes* slots;
  u32 active = 0;
  u32 alive = 0;
  u32 index;
  u64 met_at = 0;
  std::byte* local;  ///< each lane's frame in turn
  Launch* launch;

  Lanes* operator[](Slot slot) const { return slots + slot; }

  void activate(u32 lanes) {
    if (lanes == active) return;
    active = lanes;
    for (u32 lane = 0; lane < warp_size; ++lane) enabled.word[lane] = -u32{(lanes & lane_bits.word[lane]) != 0};
  }
};

/// A message with its kernel, thread, instruction and source line.
std::string in_context(const Warp& warp, const Instruction& instruction, u32 lane, const std::string& message);

[[noreturn]] void fault(const Warp& warp, const Instruction& instruction, u32 lane, const std::string& message);

}  // namespace ptxrun
