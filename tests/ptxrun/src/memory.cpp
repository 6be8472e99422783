#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <mutex>

#include "hazards.hpp"
#include "settings.hpp"

namespace ptxrun {
namespace {

constexpr u64 gap = 1 << 20;
constexpr u64 alignment = 256;  // all that cudaMalloc promises, and so all that it gets

u64 arena_begin = 0, arena_size = 0;
struct sigaction earlier_action;

/// Returning repeats the access, under the handler that the program had before.
void explain_segfault(int, siginfo_t* info, void*) {
  constexpr std::string_view message = "ptxrun: error: the host dereferenced a device pointer\n";
  if (is_device_address(reinterpret_cast<u64>(info->si_addr))) (void)!write(2, message.data(), message.size());
  sigaction(SIGSEGV, &earlier_action, nullptr);
}

void reserve_arena() {
  for (u64 size = u64{1} << 42; size >= u64{1} << 30; size /= 2) {
    const void* begin = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (begin == MAP_FAILED) continue;
    arena_begin = reinterpret_cast<u64>(begin);
    arena_size = size;
    struct sigaction action{};
    action.sa_sigaction = explain_segfault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &earlier_action);
    return;
  }
  fatal("cannot reserve addresses for device memory");
}

struct Usage {
  u64 used = 0, peak = 0, local = 0;

  bool take(u64 size) {
    if (used + size > settings().card.memory - settings().taken_memory) return false;
    peak = std::max(peak, used += size);
    return true;
  }
};

struct Heap {
  std::mutex mutex;
  std::shared_ptr<const MemoryMap::List> list = std::make_shared<MemoryMap::List>();
  std::vector<Usage> usage = std::vector<Usage>(settings().devices);
  u64 next_offset = gap;
};

/// Never destroyed, since a program may free memory while it exits.
Heap& heap() {
  static Heap& instance = *new Heap;
  return instance;
}

auto first_above(const MemoryMap::List& list, u64 address) {
  return std::ranges::upper_bound(list, address, {}, &Allocation::address);
}

void destroy(const Allocation* allocation) {
  std::free(allocation->data);
  std::free(allocation->history);
  delete allocation;
}

}  // namespace

void Allocation::mark_written(u64 from, u64 bytes) const {
  if (history != nullptr) std::fill_n(history + (from - address), bytes, written_by_host);
}

MemoryMap MemoryMap::current() {
  const std::scoped_lock lock(heap().mutex);
  return MemoryMap(heap().list);
}

const Allocation* MemoryMap::find(u64 address) const {
  const auto above = first_above(*list_, address);
  return above != list_->begin() && above[-1]->holds(address, 1) ? above[-1].get() : nullptr;
}

std::string MemoryMap::describe(u64 address) const {
  const auto above = first_above(*list_, address + gap / 2);
  if (above != list_->begin()) {
    const Allocation& near = *above[-1];
    if (address < near.address + near.size + (is_device_address(address) ? gap / 2 : 1)) {
      return format("offset %ld of an allocation of %lu bytes on device %d", static_cast<s64>(address - near.address),
                    near.size, near.device);
    }
  }
  return format("%#lx, %s", address,
                is_device_address(address) ? "which is freed or unallocated device memory"
                : address < 4096           ? "a null pointer"
                                           : "a host pointer or a wild one");
}

const Allocation* allocate(Allocation::Kind kind, int device, u64 size) {
  const bool on_host = kind == Allocation::Kind::pinned || kind == Allocation::Kind::managed;
  const std::scoped_lock lock(heap().mutex);
  if (kind == Allocation::Kind::device && !heap().usage[device].take(size)) return nullptr;
  auto* data = static_cast<std::byte*>(std::aligned_alloc(alignment, round_up(size + 1, alignment)));
  if (data == nullptr) fatal(format("the host has no room for an allocation of %lu bytes", size));
  std::memset(data, settings().poison, size);
  u64 address = reinterpret_cast<u64>(data);
  ByteHistory* history = nullptr;
  if (!on_host) {
    if (arena_size == 0) reserve_arena();
    address = arena_begin + heap().next_offset + alignment;
    heap().next_offset += round_up(size, gap) + 2 * gap;
    if (heap().next_offset > arena_size) fatal("device addresses have run out");
    if (keeps_history()) history = static_cast<ByteHistory*>(std::calloc(size + 1, sizeof(ByteHistory)));
  }
  const auto* allocation = new Allocation{address, size, kind, on_host ? any_device : device, data, history};
  auto list = std::make_shared<MemoryMap::List>(*heap().list);
  list->emplace(first_above(*list, address), allocation, destroy);
  heap().list = list;
  return allocation;
}

void release(const Allocation& allocation) {
  const std::scoped_lock lock(heap().mutex);
  if (allocation.kind == Allocation::Kind::device) heap().usage[allocation.device].used -= allocation.size;
  auto list = std::make_shared<MemoryMap::List>(*heap().list);
  std::erase_if(*list, [&](const auto& item) { return item.get() == &allocation; });
  heap().list = list;
}

bool reserve_local_memory(int device, u64 size) {
  const std::scoped_lock lock(heap().mutex);
  Usage& usage = heap().usage[device];
  if (size > usage.local && !usage.take(size - usage.local)) return false;
  usage.local = std::max(usage.local, size);
  return true;
}

u64 free_memory(int device) {
  const std::scoped_lock lock(heap().mutex);
  return settings().card.memory - heap().usage[device].used;
}

u64 peak_memory(int device) {
  const std::scoped_lock lock(heap().mutex);
  return heap().usage[device].peak;
}

bool is_device_address(u64 address) { return address - arena_begin < arena_size; }

}  // namespace ptxrun
