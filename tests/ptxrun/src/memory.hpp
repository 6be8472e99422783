// Device memory. Its addresses lie in a range that the host cannot touch, far apart, and are never used twice.
#pragma once

#include <memory>
#include <vector>

#include "common.hpp"

namespace ptxrun {

struct ByteHistory;

/// The owner of pinned and managed memory, which the host and every device can use.
inline constexpr int any_device = -1;

struct Allocation {
  enum class Kind : u8 { device, variable, constant, pinned, managed };

  u64 address, size;
  Kind kind;
  int device;
  std::byte* data;
  ByteHistory* history;  ///< null unless a check needs it

  bool holds(u64 from, u64 bytes) const { return from - address <= size && bytes <= size - (from - address); }
  std::byte* at(u64 where) const { return data + (where - address); }

  /// Records a write by the host.
  void mark_written(u64 from, u64 bytes) const;
};

/// The allocations of one moment, which it keeps alive.
class MemoryMap {
 public:
  using List = std::vector<std::shared_ptr<const Allocation>>;

  static MemoryMap current();

  const Allocation* find(u64 address) const;

  /// Says where an address is, for a message about a bad access.
  std::string describe(u64 address) const;

 private:
  explicit MemoryMap(std::shared_ptr<const List> list) : list_(std::move(list)) {}

  std::shared_ptr<const List> list_;
};

/// Filled with poison. Null if the device has too little memory left.
const Allocation* allocate(Allocation::Kind kind, int device, u64 size);

void release(const Allocation& allocation);

/// Grows the driver's own store of local memory to `size`, or returns false.
bool reserve_local_memory(int device, u64 size);

u64 free_memory(int device);
u64 peak_memory(int device);
bool is_device_address(u64 address);

}  // namespace ptxrun
