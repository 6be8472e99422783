#include "layout.hpp"

#include <algorithm>

namespace ptxrun {
namespace {

constexpr u32 none = ~0U;

/// Strongly connected components by Tarjan's method, of the blocks inside one loop.
class Components {
 public:
  Components(const std::vector<BasicBlock>& blocks, const std::vector<u32>& members, u32 entry)
      : blocks_(blocks), number_(blocks.size(), none) {
    for (const u32 member : members) number_[member] = 0;
    visit(entry);
    std::ranges::reverse(sorted);
  }

  std::vector<std::vector<u32>> sorted;  ///< in topological order, each with its entry first

 private:
  u32 visit(u32 block) {
    const std::size_t depth = stack_.size();
    stack_.push_back(block);
    u32 lowest = number_[block] = ++visited_;
    for (const u32 next : blocks_[block].next)
      lowest = std::min(lowest, number_[next] == 0 ? visit(next) : number_[next]);
    if (lowest < number_[block]) return lowest;
    sorted.emplace_back(stack_.begin() + depth, stack_.end());
    for (const u32 member : sorted.back()) number_[member] = none;
    stack_.resize(depth);
    return none;
  }

  const std::vector<BasicBlock>& blocks_;
  std::vector<u32> number_;  ///< 0 until visited; `none` if outside, or done
  std::vector<u32> stack_;
  u32 visited_ = 0;
};

void append_in_order(std::vector<BasicBlock>& blocks, const std::vector<u32>& members, std::vector<u32>& order) {
  const Components components(blocks, members, members.front());
  for (const std::vector<u32>& component : components.sorted) {
    const u32 entry = component.front();
    if (component.size() == 1) {
      order.push_back(entry);
      continue;
    }
    const u32 latch = blocks.size();
    blocks.push_back({.next = {entry}});
    for (const u32 member : component) std::ranges::replace(blocks[member].next, entry, latch);
    append_in_order(blocks, component, order);
    order.push_back(latch);
  }
}

/// Calls `visit(slot, is_written, position)` for each operand, in the order of use.
template <class Visit>
void for_each_operand(BasicBlock& block, const Visit& visit) {
  u32 position = 0;
  // NOLINTBEGIN(misc-const-correctness): some visitors write
  for (Instruction& instruction : block.code) {
    for (Slot& slot : instruction.in) visit(slot, false, position);
    for (Slot& slot : instruction.out) visit(slot, true, position);
    ++position;
  }
  // NOLINTEND(misc-const-correctness)
  visit(block.selector, false, position);
}

}  // namespace

void order_blocks(Program& program) {
  std::vector<u32> all(program.blocks.size());
  std::vector<u32> order;
  for (u32 i = 0; i < all.size(); ++i) all[i] = i;
  append_in_order(program.blocks, all, order);
  std::vector<u32> place(program.blocks.size());
  for (u32 i = 0; i < order.size(); ++i) place[order[i]] = i;
  std::vector<BasicBlock> sorted;
  for (const u32 index : order) {
    sorted.push_back(std::move(program.blocks[index]));
    for (u32& next : sorted.back().next) next = place[next];
  }
  program.blocks = std::move(sorted);
}

void assign_slots(Program& program, const std::vector<bool>& is_wide) {
  struct Life {
    const BasicBlock* home = nullptr;
    bool lasting = false;
    u32 last_use = 0;
    Slot slot = none;
  };
  std::vector<Life> lives(is_wide.size());
  for (BasicBlock& block : program.blocks) {
    for_each_operand(block, [&](Slot name, bool written, u32 position) {
      Life& life = lives[name];
      life.lasting |= life.home == nullptr ? !written : life.home != &block;
      life.home = &block;
      life.last_use = position;
    });
  }
  lives[no_slot] = {.lasting = true, .slot = no_slot};
  program.slots = 2;

  std::vector<Slot> spare[2];
  const auto slot_of = [&](Slot name) {
    Life& life = lives[name];
    if (life.slot != none) return life.slot;
    std::vector<Slot>& pool = spare[is_wide[name]];
    if (life.lasting || life.home == nullptr || pool.empty()) {
      life.slot = program.slots;
      program.slots += is_wide[name] ? 2 : 1;
    } else {
      life.slot = pool.back();
      pool.pop_back();
    }
    return life.slot;
  };
  for (BasicBlock& block : program.blocks) {
    std::vector<Slot> dying;  // free once their last instruction is over
    u32 current = 0;
    const auto recycle = [&] {
      for (const Slot name : dying) spare[is_wide[name]].push_back(lives[name].slot);
      dying.clear();
    };
    for_each_operand(block, [&](Slot& operand, bool, u32 position) {
      if (position != current) recycle();
      current = position;
      const Life& life = lives[operand];
      if (!life.lasting && life.last_use == position && std::ranges::count(dying, operand) == 0)
        dying.push_back(operand);
      operand = slot_of(operand);
    });
    recycle();
  }

  std::vector<Program::Constant> halves;
  for (std::size_t i = 0; i < program.constants.size(); ++i) {
    const auto [name, value] = program.constants[i];
    const bool is_high_half = i > 0 && program.constants[i - 1].slot == name;
    halves.push_back({slot_of(name) + is_high_half, value});
  }
  program.constants = halves;
  for (Program::SpecialRegister& special : program.specials) special.slot = slot_of(special.slot);
}

}  // namespace ptxrun
