#include "hazards.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include "settings.hpp"
#include "warp.hpp"

namespace ptxrun {
namespace {

constexpr u32 thread_mask = (1 << 24) - 1;

/// Only a warning, once for each instruction, since a program may read what it then ignores.
void warn(const Warp& warp, const Instruction& instruction, u32 lane, const char* message) {
  static std::mutex mutex;
  static auto& reported = *new std::set<const Origin*>;
  const std::scoped_lock lock(mutex);
  if (reported.insert(&warp.launch->program.origins[instruction.origin]).second)
    note("warning: " + in_context(warp, instruction, lane, message));
}

/// Whether nothing makes an earlier access happen before one of this thread.
bool concurrent(const Warp& warp, u32 thread, Touch earlier) {
  const Launch& launch = *warp.launch;
  if (earlier.time < launch.began_at || earlier.thread == thread) return false;
  const u32 other = earlier.thread;
  if (other / max_block_threads != thread / max_block_threads) return !launch.program.has_fence;
  if (earlier.time < launch.block_met_at) return false;
  return other / warp_size != thread / warp_size || earlier.time >= warp.met_at;
}

}  // namespace

bool keeps_history() { return settings().check_races || settings().check_uninitialised; }

u64 tick() {
  static std::atomic<u64> clock = written_by_host.write.time;
  return ++clock;
}

void check_hazards(const Warp& warp, const Instruction& instruction, u32 lane, Use use, ByteHistory* history,
                   u32 size) {
  const Launch& launch = *warp.launch;
  const u32 thread = (launch.block_index * max_block_threads + warp.index * warp_size + lane) & thread_mask;
  const Touch touch{launch.now, thread};
  const bool reads = use != Use::write && use != Use::strong_write;
  const bool races = settings().check_races;
  bool any_written = false;
  for (ByteHistory* byte = history; byte != history + size; ++byte) {
    any_written |= byte->write.time != 0;
    if (use == Use::strong_write || use == Use::atomic) *byte = written_by_host;
    if (use >= Use::strong_read) continue;
    if (races && concurrent(warp, thread, byte->write))
      fault(warp, instruction, lane,
            reads ? "race: read after another thread's write" : "race: write after another thread's write");
    if (races && use == Use::read_only_read && byte->write.time >= launch.began_at)
      fault(warp, instruction, lane, "race: read through the read-only cache of what this launch wrote");
    if (reads) {
      byte->reads[concurrent(warp, thread, byte->reads[0]) ? 1 : 0] = touch;
      continue;
    }
    if (races && (concurrent(warp, thread, byte->reads[0]) || concurrent(warp, thread, byte->reads[1])))
      fault(warp, instruction, lane, "race: write after another thread's read");
    *byte = {touch, {}};
  }
  if (reads && !any_written && settings().check_uninitialised)
    warn(warp, instruction, lane, "read of uninitialised memory");
}

}  // namespace ptxrun
