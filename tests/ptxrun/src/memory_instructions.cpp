// Loads, stores, atomics and fences.
#include <atomic>
#include <cmath>
#include <cstring>

#include "access.hpp"
#include "instructions.hpp"

namespace ptxrun {
namespace {

template <class T>
T read(const std::byte* place, u32 index) {
  T value;
  std::memcpy(&value, place + index * sizeof value, sizeof value);
  return value;
}

template <class T, u32 Count>
void load(Warp& warp, const Instruction& instruction) {
  if (const std::byte* place = locate_uniform(warp, instruction, Count * sizeof(T))) {
    const Lanes enabled = warp.enabled;
    for (u32 i = 0; i < Count; ++i) {
      const T value = read<T>(place, i);
      Lanes* const out = warp[instruction.out[i]];
      for (u32 lane = 0; lane < warp_size; ++lane) put(out, lane, value, enabled.word[lane]);
    }
    return;
  }
  Places places;
  locate(warp, instruction, Count * sizeof(T), places);
  std::array<Lanes*, Count> out;
  for (u32 i = 0; i < Count; ++i) out[i] = warp[instruction.out[i]];
  for (const u32 lane : LanesOf{warp.active})
#pragma GCC unroll 4
    for (u32 i = 0; i < Count; ++i) put(out[i], lane, read<T>(places[lane], i));
}

template <class T, u32 Count>
void store(Warp& warp, const Instruction& instruction) {
  Places places;
  locate(warp, instruction, Count * sizeof(T), places);
  std::array<const Lanes*, Count> in;
  for (u32 i = 0; i < Count; ++i) in[i] = warp[instruction.in[i + 1]];
  for (const u32 lane : LanesOf{warp.active}) {
    T values[Count];
#pragma GCC unroll 4
    for (u32 i = 0; i < Count; ++i) values[i] = get<T>(in[i], lane);
    std::memcpy(places[lane], values, sizeof values);
  }
}

enum class Atomic : u8 { add, min, max, exchange, compare_and_swap, increment, decrement, bit_and, bit_or, bit_xor };

template <class T>
T updated(Atomic operation, T old, T b, T c) {
  if constexpr (std::is_floating_point_v<T>) {
    return canonical(old + b);
  } else {
    switch (operation) {
      case Atomic::add:
        return std::make_unsigned_t<T>(old) + b;
      case Atomic::min:
        return std::min(old, b);
      case Atomic::max:
        return std::max(old, b);
      case Atomic::exchange:
        return b;
      case Atomic::compare_and_swap:
        return old == b ? c : old;
      case Atomic::increment:
        return old >= b ? 0 : old + 1;
      case Atomic::decrement:
        return old == 0 || old > b ? b : old - 1;
      case Atomic::bit_and:
        return old & b;
      case Atomic::bit_or:
        return old | b;
      default:
        return old ^ b;
    }
  }
}

/// Atomic on the host too, since kernels of several host threads run at once.
template <class T>
void update(Warp& warp, const Instruction& instruction) {
  const auto operation = static_cast<Atomic>(std::bit_cast<Access>(instruction.mode).operation);
  Places places;
  locate(warp, instruction, sizeof(T), places);
  for (const u32 lane : LanesOf{warp.active}) {
    const T b = get<T>(warp[instruction.in[1]], lane);
    const T c = get<T>(warp[instruction.in[2]], lane);
    const std::atomic_ref<T> word(*reinterpret_cast<T*>(places[lane]));
    T old = word.load();
    while (!word.compare_exchange_weak(old, updated(operation, old, b, c))) continue;
    put(warp[instruction.out[0]], lane, old);
  }
}

template <class Make>
Handler for_transfer(Type type, u32 count, Make make) {
  const auto counted = [&]<class T>(T) {
    using std::integral_constant;
    return count == 1   ? make(T{}, integral_constant<u32, 1>{})
           : count == 2 ? make(T{}, integral_constant<u32, 2>{})
                        : make(T{}, integral_constant<u32, 4>{});
  };
  return type.bits == 8 ? counted(u8{}) : type.bits == 16 ? counted(u16{}) : for_width(type, counted);
}

/// Returns whether the access is strong. Caches and scopes make no difference to a machine that runs one warp at a
/// time.
bool take_ordering(Decoder& d) {
  d.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.take_one_of({"cta", "gpu", "sys"});
  d.ignore({"weak", "L1::", "L2::evict", "L2::64B", "L2::128B", "L2::256B"});
  const int order = d.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel"});
  if (order >= 2) d.mark_fence();
  return order >= 0;
}

void emit_access(Decoder& d, Handler handler, std::size_t address_operand, Use use, std::array<Slot, 4> out,
                 std::array<Slot, 6> in, int operation = 0) {
  const Decoder::Address address = d.address(d.operand(address_operand), d.take_space());
  in[0] = address.base;
  const Access access{address.space, use, address.narrow, static_cast<u8>(operation)};
  d.emit(handler, out, in, std::bit_cast<u32>(access)).offset = address.offset;
}

/// The one, two or four values that a load or store moves.
std::vector<Operand> elements(Decoder& d, std::size_t index) {
  const Operand& operand = d.operand(index);
  const std::vector<Operand> parts = operand.kind == Operand::Kind::list ? operand.parts : std::vector{operand};
  if (parts.size() != 1U << (d.take_one_of({"v2", "v4"}) + 1)) d.unsupported();
  return parts;
}

void decode_load(Decoder& d) {
  const Type type = d.take_type();
  const Use use = take_ordering(d) ? Use::strong_read : d.take("nc") ? Use::read_only_read : Use::read;
  if (use == Use::strong_read) d.mark_polling();
  const std::vector<Operand> parts = elements(d, 0);
  std::array<Slot, 4> out{};
  for (std::size_t i = 0; i < parts.size(); ++i) out[i] = d.target(parts[i]);
  emit_access(d, for_transfer(type, parts.size(), []<class T>(T, auto count) -> Handler { return load<T, count>; }), 1,
              use, out, {});
  for (const Slot slot : out) {
    if (slot == no_slot) continue;
    if (type.bits < 32 && type.is_signed()) d.emit(extension(type), {slot}, {slot});
    if (!type.is_wide() && d.is_wide(slot)) d.emit(extension({type.kind, 32}), {slot}, {slot});
  }
}

void decode_store(Decoder& d) {
  const Type type = d.take_type();
  const std::vector<Operand> parts = elements(d, 1);
  std::array<Slot, 6> in{};
  for (std::size_t i = 0; i < parts.size(); ++i) in[i + 1] = d.source(parts[i], type);
  emit_access(d, for_transfer(type, parts.size(), []<class T>(T, auto count) -> Handler { return store<T, count>; }), 0,
              take_ordering(d) ? Use::strong_write : Use::write, {}, in);
}

void decode_atomic(Decoder& d) {
  const std::size_t address = d.opcode() == "atom";
  const Type type = d.take_type();
  const int operation = d.take_one_of({"add", "min", "max", "exch", "cas", "inc", "dec", "and", "or", "xor"});
  if (operation < 0 || type.bits < 32 || (type.is_float() && operation != 0)) d.unsupported();
  const bool swaps = static_cast<Atomic>(operation) == Atomic::compare_and_swap;
  if (swaps || static_cast<Atomic>(operation) == Atomic::exchange) d.mark_polling();
  take_ordering(d);
  const auto make = []<class T>(T) -> Handler { return update<T>; };
  emit_access(d, type.is_float() ? for_float(type, make) : for_integer(type, make), address, Use::atomic,
              {address == 1 ? d.target() : no_slot},
              {no_slot, d.source(address + 1, type), swaps ? d.source(address + 2, type) : no_slot}, operation);
}

void fence(Warp&, const Instruction&) { std::atomic_thread_fence(std::memory_order_seq_cst); }

}  // namespace

bool decode_memory(Decoder& d) {
  const std::string_view op = d.opcode();
  if (op == "ld" || op == "ldu") {
    decode_load(d);
  } else if (op == "st") {
    decode_store(d);
  } else if (op == "atom" || op == "red") {
    decode_atomic(d);
  } else if (op == "membar" || op == "fence") {
    if (!d.take("cta")) d.mark_fence();
    d.take_one_of({"gl", "gpu", "sys"});
    d.take_one_of({"sc", "acq_rel"});
    d.emit(fence, {}, {});
  } else if (op == "nanosleep") {
    d.take_type();
    d.mark_polling();
  } else if (op == "prefetch") {  // a hint, which may name any address
    d.take_space();
    d.ignore({"L1", "L2"});
  } else {
    return false;
  }
  return true;
}

}  // namespace ptxrun
