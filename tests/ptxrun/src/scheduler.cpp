#include "scheduler.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>

#include "hazards.hpp"
#include "settings.hpp"

namespace ptxrun {
namespace {

constexpr u32 polls_in_a_turn = 256;
constexpr u64 most_turns = 100'000;

Shape coordinates(u64 index, const Shape& shape) {
  return {static_cast<u32>(index % shape[0]), static_cast<u32>(index / shape[0] % shape[1]),
          static_cast<u32>(index / shape[0] / shape[1])};
}

/// Lanes of a warp that are about to run the same basic block.
struct Group {
  u32 block, lanes;
  bool waiting = false;
};

/// Of the groups that are free to run, the one at the lowest block does, which lets the others be caught up with.
class WarpScheduler {
 public:
  WarpScheduler(const Warp& state, std::vector<Visits>& visits)
      : warp(state), blocks_(state.launch->program.blocks), visits_(visits) {}

  Warp warp;
  std::vector<Group> groups;  ///< by block

  void start(u32 lanes) {
    warp.alive = lanes;
    groups = {{0, lanes}};
  }

  /// Runs until every lane has ended or waits at a gate, and returns true, or until it has polled for long.
  bool run() {
    polls_left_ = polls_in_a_turn;
    // After a turn of polling, other groups go first, in case it is one of them that is awaited.
    std::size_t first = starved_ ? ++rotation_ % groups.size() : 0;
    starved_ = false;
    while (polls_left_ > 0) {
      auto group = std::find_if(groups.begin() + std::min(first, groups.size()), groups.end(),
                                [](const Group& g) { return !g.waiting; });
      if (group != groups.end()) {
        const Group chosen = *group;
        groups.erase(group);
        advance(chosen.block, chosen.lanes);
      } else if (first > 0) {
        first = 0;
      } else if (!open_warp_barriers()) {
        return true;
      }
    }
    starved_ = !groups.empty();
    return !starved_;
  }

  /// Lets a waiting group through its barrier.
  void pass(Group group) {
    std::erase_if(groups, [&](const Group& other) { return other.block == group.block; });
    run_code(group.block, group.lanes);
    join(blocks_[group.block].next[0], group.lanes);
  }

 private:
  void join(u32 block, u32 lanes, bool waiting = false) {
    if (lanes == 0) return;
    const auto place = std::ranges::find_if(groups, [&](const Group& g) { return g.block >= block; });
    if (place != groups.end() && place->block == block)
      *place = {block, place->lanes | lanes, waiting};
    else
      groups.insert(place, {block, lanes, waiting});
  }

  /// The living lanes that these name in their masks.
  u32 awaited(const BasicBlock& block, u32 lanes) const {
    const Lanes& masks = *warp[block.code[0].in[members_operand]];
    u32 all = 0;
    u32 absent = 0;
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const u32 own = lanes & lane_bits.word[lane];
      all |= masks.word[lane] & -u32{own != 0};
      absent |= own & ~masks.word[lane];
    }
    if (absent != 0) fault(warp, block.code[0], *LanesOf{absent}, "a thread is not in its own member mask");
    return all & warp.alive;
  }

  /// Lanes may meet at different warp barriers.
  bool open_warp_barriers() {
    std::vector<Group> ready;
    u32 arrived = 0;
    for (const Group& group : groups) {
      if (blocks_[group.block].gate != Gate::warp_barrier) continue;
      ready.push_back(group);
      arrived |= group.lanes;
    }
    std::erase_if(ready,
                  [&](const Group& group) { return (awaited(blocks_[group.block], group.lanes) & ~arrived) != 0; });
    for (const Group& group : ready) pass(group);
    return !ready.empty();
  }

  void run_code(u32 index, u32 lanes) {
    warp.activate(lanes);
    for (const Instruction& instruction : blocks_[index].code) instruction.run(warp, instruction);
    ++visits_[index].warps;
    visits_[index].threads += std::popcount(lanes);
  }

  /// Runs a group for as long as it is the only one.
  void advance(u32 index, u32 lanes) {
    do {
      const BasicBlock& block = blocks_[index];
      if (block.gate == Gate::block_barrier || (block.gate != Gate::none && (awaited(block, lanes) & ~lanes) != 0))
        return join(index, lanes, true);
      run_code(index, lanes);
      polls_left_ -= block.polls;
      if (block.next.empty()) return end(lanes);
      if (block.selector == no_slot) {
        index = block.next[0];
      } else if (block.next.size() != 2) {
        return follow_table(block, lanes);
      } else {
        const u32 taken = true_lanes(warp[block.selector]) & lanes;
        if (taken != 0 && taken != lanes) return join(block.next[0], lanes & ~taken), join(block.next[1], taken);
        index = block.next[taken != 0];
      }
    } while (groups.empty() && polls_left_ > 0);
    join(index, lanes);
  }

  void follow_table(const BasicBlock& block, u32 lanes) {
    for (const u32 lane : LanesOf{lanes}) {
      const u32 choice = get<u32>(warp[block.selector], lane);
      if (choice >= block.next.size())
        fault(warp, {.origin = block.statements.back()}, lane, "a jump beyond its table");
      join(block.next[choice], 1U << lane);
    }
  }

  /// Nobody waits for a thread that has ended.
  void end(u32 lanes) {
    warp.alive &= ~lanes;
    for (Group& group : groups) group.waiting = false;
  }

  const std::vector<BasicBlock>& blocks_;
  std::vector<Visits>& visits_;
  u32 polls_left_ = 0, rotation_ = 0;
  bool starved_ = false;
};

u32 value_of(const Program::SpecialRegister& special, const Warp& warp, u32 lane) {
  const Launch& launch = *warp.launch;
  const u32 own = 1U << lane;
  const u32 variant = special.variant;
  switch (special.kind) {
    case Special::tid:
      return coordinates(warp.index * warp_size + lane, launch.block)[variant];
    case Special::ntid:
      return launch.block[variant];
    case Special::nctaid:
      return launch.grid[variant];
    case Special::laneid:
      return lane;
    case Special::warpid:
      return warp.index;
    case Special::lanemask:
      return (variant & 1 ? own - 1 : 0) | (variant & 2 ? own : 0) | (variant & 4 ? ~(own | (own - 1)) : 0);
    case Special::dynamic_shared_base:
      return launch.program.dynamic_shared_base;
    case Special::dynamic_shared_size:
      return launch.dynamic_shared_bytes;
    default:
      return 0;
  }
}

void fill(Lanes* slot, u32 value) { std::ranges::fill(slot->word, value); }

class BlockScheduler {
 public:
  BlockScheduler(Launch& launch, std::vector<Visits>& visits) : launch_(launch) {
    const Program& program = launch.program;
    const u32 count = (launch.block_threads() + warp_size - 1) / warp_size;
    slots_.resize(u64{count} * program.slots);
    local_.resize(u64{count} * warp_size * program.local_bytes);
    std::memset(slots_.data(), settings().poison, slots_.size() * sizeof(Lanes));
    launch.shared.resize(program.shared_bytes + launch.dynamic_shared_bytes);
    if (keeps_history()) history_.resize(launch.shared.size() + 1);
    launch.shared_history = keeps_history() ? history_.data() : nullptr;
    for (u32 i = 0; i < count; ++i) {
      const u32 index = settings().reverse_warps ? count - 1 - i : i;
      const Warp warp{.enabled = {},
                      .slots = &slots_[u64{i} * program.slots],
                      .index = index,
                      .local = local_.data() + u64{i} * warp_size * program.local_bytes,
                      .launch = &launch};
      for (const auto& [slot, value] : program.constants) fill(warp[slot], value);
      for (const auto& special : program.specials) {
        for (u32 lane = 0; lane < warp_size; ++lane) put(warp[special.slot], lane, value_of(special, warp, lane));
        if (special.kind == Special::dynamic_shared_base) fill(warp[special.slot + 1], 0);
      }
      warps_.emplace_back(warp, visits);
    }
  }

  void run(u64 block_index) {
    start(block_index);
    for (u64 turns = 0;;) {
      const WarpScheduler* polling = nullptr;
      for (WarpScheduler& scheduler : warps_)
        if (!scheduler.run()) polling = &scheduler;
      if (polling == nullptr && !open_barrier()) return;
      if (polling != nullptr && ++turns > most_turns)
        fail(*polling, polling->groups[0],
             "a block polls without end; it cannot wait for a later block, or for the host");
    }
  }

 private:
  void start(u64 block_index) {
    launch_.block_index = block_index;
    launch_.block_met_at = launch_.now = tick();
    std::ranges::fill(launch_.shared, std::byte{settings().poison});
    std::ranges::fill(local_, std::byte{settings().poison});
    std::ranges::fill(history_, ByteHistory{});
    const Shape position = coordinates(block_index, launch_.grid);
    for (WarpScheduler& scheduler : warps_) {
      for (const auto& special : launch_.program.specials)
        if (special.kind == Special::ctaid) fill(scheduler.warp[special.slot], position[special.variant]);
      scheduler.start(~0U >>
                      (warp_size - std::min(warp_size, launch_.block_threads() - scheduler.warp.index * warp_size)));
    }
  }

  /// Nothing can run, so all living threads must be at one barrier. Returns false if there are none.
  bool open_barrier() {
    const BasicBlock* barrier = nullptr;
    launch_.barrier_threads = launch_.barrier_votes = 0;
    for (const WarpScheduler& scheduler : warps_) {
      for (const Group& group : scheduler.groups) {
        const BasicBlock& block = launch_.program.blocks[group.block];
        if (block.gate != Gate::block_barrier)
          fail(scheduler, group, "deadlock: threads in the member mask do not come here");
        if (barrier != nullptr && barrier != &block)
          fail(scheduler, group, "barrier divergence: others wait at another barrier");
        barrier = &block;
        launch_.barrier_threads += std::popcount(group.lanes);
        launch_.barrier_votes += std::popcount(true_lanes(scheduler.warp[block.code[0].in[0]]) & group.lanes);
      }
    }
    launch_.block_met_at = launch_.now = tick();
    for (WarpScheduler& scheduler : warps_)
      if (!scheduler.groups.empty()) scheduler.pass(scheduler.groups[0]);
    return barrier != nullptr;
  }

  [[noreturn]] void fail(const WarpScheduler& scheduler, const Group& group, const char* message) const {
    const BasicBlock* block = &launch_.program.blocks[group.block];
    while (block->code.empty() && !block->next.empty()) block = &launch_.program.blocks[block->next[0]];
    fault(scheduler.warp, block->code.empty() ? Instruction{} : block->code[0], *LanesOf{group.lanes}, message);
  }

  Launch& launch_;
  std::vector<Lanes> slots_;
  std::vector<std::byte> local_;
  std::vector<ByteHistory> history_;
  std::vector<WarpScheduler> warps_;
};

}  // namespace

std::vector<Visits> execute(Launch& launch) {
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  launch.poison = settings().poison * 0x01010101U;
  launch.began_at = tick();
  std::vector<Visits> visits(launch.program.blocks.size());
  BlockScheduler scheduler(launch, visits);
  for (u64 block = 0; block < u64{launch.grid[0]} * launch.grid[1] * launch.grid[2]; ++block) scheduler.run(block);
  std::fesetenv(&callers);
  return visits;
}

std::string in_context(const Warp& warp, const Instruction& instruction, u32 lane, const std::string& message) {
  const Launch& launch = *warp.launch;
  const Origin& origin = launch.program.origins[instruction.origin];
  const Shape thread = coordinates(warp.index * warp_size + lane, launch.block);
  const Shape block = coordinates(launch.block_index, launch.grid);
  std::string text =
      format("%s\n  in %.300s\n  thread (%u, %u, %u) of block (%u, %u, %u), on device %d\n  ", message.c_str(),
             launch.program.name.c_str(), thread[0], thread[1], thread[2], block[0], block[1], block[2], launch.device);
  text += origin.text;
  if (!origin.file.empty()) text += "\n  " + std::string(origin.file) + format(":%u", origin.line);
  return text;
}

void fault(const Warp& warp, const Instruction& instruction, u32 lane, const std::string& message) {
  fatal(in_context(warp, instruction, lane, message));
}

}  // namespace ptxrun
