// Barriers, and instructions that cross lanes. The scheduler has gathered their members by the time they run.
#include "hazards.hpp"
#include "instructions.hpp"

namespace ptxrun {
namespace {

u32 members_of(const Warp& warp, const Instruction& instruction, u32 lane) {
  return get<u32>(warp[instruction.in[members_operand]], lane) & warp.active;
}

/// A lane that is not taking part gives an undefined value, and so poison.
void shuffle(Warp& warp, const Instruction& instruction) {
  enum : u8 { up, down, butterfly, indexed };
  const Lanes values = *warp[instruction.in[0]];
  for (const u32 lane : LanesOf{warp.active}) {
    const s32 self = lane;
    const s32 b = get<u32>(warp[instruction.in[1]], lane) & 31;
    const s32 c = get<u32>(warp[instruction.in[2]], lane);
    const s32 segment = c >> 8 & 31;
    const s32 first = self & segment;
    const s32 bound = first | (c & 31 & ~segment);
    const u32 mode = instruction.mode;
    const s32 from = mode == up          ? self - b
                     : mode == down      ? self + b
                     : mode == butterfly ? self ^ b
                                         : first | (b & ~segment);
    const bool in_range = mode == up ? from >= bound : from <= bound;
    const u32 source = in_range ? from : self;
    const bool present = (members_of(warp, instruction, lane) >> source & 1) != 0;
    put(warp[instruction.out[0]], lane, present ? values.word[source] : warp.launch->poison);
    put<u32>(warp[instruction.out[1]], lane, in_range);
  }
}

void vote(Warp& warp, const Instruction& instruction) {
  enum : u8 { all, any, uniform, ballot };
  const u32 ayes = true_lanes(warp[instruction.in[0]]);
  const u32 mode = instruction.mode;
  for (const u32 lane : LanesOf{warp.active}) {
    const u32 members = members_of(warp, instruction, lane);
    const u32 bits = ayes & members;
    put<u32>(warp[instruction.out[0]], lane,
             mode == ballot ? bits
             : mode == any  ? bits != 0
                            : bits == members || (mode == uniform && bits == 0));
  }
}

template <class T>
void match(Warp& warp, const Instruction& instruction) {
  const bool all = instruction.mode != 0;
  T values[warp_size];
  for (const u32 lane : LanesOf{warp.active}) values[lane] = get<T>(warp[instruction.in[0]], lane);
  for (const u32 lane : LanesOf{warp.active}) {
    const u32 members = members_of(warp, instruction, lane);
    u32 same = 0;
    for (const u32 other : LanesOf{members}) same |= u32{values[other] == values[lane]} << other;
    put(warp[instruction.out[0]], lane, all && same != members ? 0 : same);
    put<u32>(warp[instruction.out[1]], lane, same == members);
  }
}

template <class T>
void reduce(Warp& warp, const Instruction& instruction) {
  enum : u8 { add, min, max, bit_and, bit_or, bit_xor };
  const Lanes values = *warp[instruction.in[0]];
  const u32 mode = instruction.mode;
  u32 reduced = 0;
  T total = 0;
  for (const u32 lane : LanesOf{warp.active}) {
    if (const u32 members = members_of(warp, instruction, lane); members != reduced) {
      reduced = members;
      total = get<T>(&values, *LanesOf{members});
      for (const u32 other : LanesOf{members & (members - 1)}) {
        const T x = get<T>(&values, other);
        total = mode == add       ? u32(total) + x
                : mode == min     ? std::min(total, x)
                : mode == max     ? std::max(total, x)
                : mode == bit_and ? total & x
                : mode == bit_or  ? total | x
                                  : total ^ x;
      }
    }
    put(warp[instruction.out[0]], lane, total);
  }
}

void active_mask(Warp& warp, const Instruction& instruction) {
  for (const u32 lane : LanesOf{warp.active}) put(warp[instruction.out[0]], lane, warp.active);
}

void leave_warp_barrier(Warp& warp, const Instruction&) {
  if (warp.launch->shared_history != nullptr) warp.met_at = warp.launch->now = tick();
}

void leave_block_barrier(Warp& warp, const Instruction& instruction) {
  enum : u8 { count, all, any };
  const u32 votes = warp.launch->barrier_votes;
  const u32 mode = instruction.mode;
  const u32 result = mode == count ? votes : mode == all ? votes == warp.launch->barrier_threads : votes != 0;
  for (const u32 lane : LanesOf{warp.active}) put(warp[instruction.out[0]], lane, result);
}

void trap(Warp& warp, const Instruction& instruction) { fault(warp, instruction, *LanesOf{warp.active}, "trap"); }

void decode_barrier(Decoder& d) {
  if (d.take("warp")) {
    d.take("sync");
    return d.emit_gated(Gate::warp_barrier, leave_warp_barrier, {}, {no_slot, no_slot, no_slot, d.source(0, b32)});
  }
  d.take("cta");
  d.take("aligned");
  const int kind = d.take_one_of({"sync", "red"});
  if (kind < 0 || d.operand_count() != (kind == 0 ? 1 : 3)) d.unsupported("barriers for part of a block");
  if (kind == 0) return d.emit_gated(Gate::block_barrier, leave_block_barrier, {}, {d.constant(0)});
  d.take_type();
  d.emit_gated(Gate::block_barrier, leave_block_barrier, {d.target()}, {d.source(2, predicate)},
               d.take_one_of({"popc", "and", "or"}));
}

}  // namespace

bool decode_collective(Decoder& d) {
  const std::string_view op = d.opcode();
  const auto emit = [&](Handler handler, Type type, int mode) {
    if (!d.take("sync") || mode < 0) d.unsupported();
    const std::size_t last = d.operand_count() - 1;
    std::array<Slot, 6> in{d.source(1, type)};
    for (std::size_t i = 2; i < last; ++i) in.at(i - 1) = d.source(i, b32);
    in[members_operand] = d.source(last, b32);
    const auto [result, flag] = d.target_pair();
    d.emit_gated(Gate::collective, handler, {result, flag}, in, mode);
  };
  if (op == "bar" || op == "barrier") {
    decode_barrier(d);
  } else if (op == "shfl") {
    emit(shuffle, d.take_type(), d.take_one_of({"up", "down", "bfly", "idx"}));
  } else if (op == "vote") {
    d.take_type();
    emit(vote, predicate, d.take_one_of({"all", "any", "uni", "ballot"}));
  } else if (op == "match") {
    const Type type = d.take_type();
    emit(type.is_wide() ? match<u64> : match<u32>, type, d.take_one_of({"any", "all"}));
  } else if (op == "redux") {
    const Type type = d.take_type();
    if (type.is_float()) d.unsupported();
    emit(type.is_signed() ? reduce<s32> : reduce<u32>, type, d.take_one_of({"add", "min", "max", "and", "or", "xor"}));
  } else if (op == "activemask") {
    d.take_type();
    d.emit(active_mask, {d.target()}, {});
  } else if (op == "trap") {
    d.emit(trap, {}, {});
  } else if (op == "griddepcontrol") {  // the earlier kernel has always finished
    d.take_one_of({"wait", "launch_dependents"});
  } else {
    return false;
  }
  return true;
}

}  // namespace ptxrun
