// Moves, selections and conversions.
#include <cmath>
#include <limits>

#include "instructions.hpp"

namespace ptxrun {
namespace {

/// Splits in[0] into parts of `mode` bits.
template <class T>
void unpack(Warp& warp, const Instruction& instruction) {
  for (const u32 lane : LanesOf{warp.active}) {
    const T whole = get<T>(warp[instruction.in[0]], lane);
    for (u32 i = 0; i * instruction.mode < 8 * sizeof(T) && i < 4; ++i)
      put<u32>(warp[instruction.out[i]], lane, whole >> i * instruction.mode);
  }
}

void decode_mov(Decoder& d) {
  const Type type = d.take_type();
  if (const auto& parts = d.operand(0).parts; !parts.empty()) {
    std::array<Slot, 4> out{};
    for (std::size_t i = 0; i < parts.size(); ++i) out.at(i) = d.target(parts[i]);
    d.emit(type.is_wide() ? unpack<u64> : unpack<u32>, out, {d.source(1, type)}, type.bits / parts.size());
  } else if (const auto& pieces = d.operand(1).parts; !pieces.empty()) {
    Type piece{'b', type.bits / static_cast<u32>(pieces.size())};
    std::vector<Slot> slots;
    slots.reserve(pieces.size());
    for (const Operand& operand : pieces) slots.push_back(d.source(operand, piece));
    for (; slots.size() > 1; slots.resize(slots.size() / 2)) {
      const Handler join = piece.bits == 32   ? lanewise([](u32 low, u32 high) { return low | u64{high} << 32; })
                           : piece.bits == 16 ? lanewise([](u32 low, u32 high) { return (low & 0xffff) | high << 16; })
                                              : lanewise([](u32 low, u32 high) { return (low & 0xff) | high << 8; });
      piece.bits *= 2;
      for (std::size_t i = 0; i < slots.size(); i += 2) slots[i / 2] = d.compute(join, piece, {slots[i], slots[i + 1]});
    }
    d.emit(copy_of(type), {d.target()}, {slots[0]});
  } else {
    d.emit(copy_of(type), {d.target()}, {d.source(1, type)});
  }
}

Handler to_whole(Type type, int rounding) {
  return for_float(type, [&]<class T>(T) {
    return rounding == 0   ? lanewise([](T a) { return canonical(std::nearbyint(a)); })
           : rounding == 1 ? lanewise([](T a) { return canonical(std::trunc(a)); })
           : rounding == 2 ? lanewise([](T a) { return canonical(std::floor(a)); })
                           : lanewise([](T a) { return canonical(std::ceil(a)); });
  });
}

template <class To, class From>
To saturated(From whole) {
  using Limits = std::numeric_limits<To>;
  constexpr To if_nan = sizeof(From) == 4 && sizeof(To) < 8 ? 0 : static_cast<To>(u64{1} << (8 * sizeof(To) - 1));
  if (whole != whole) return if_nan;
  return whole <= From(Limits::min())   ? Limits::min()
         : whole >= From(Limits::max()) ? Limits::max()
                                        : static_cast<To>(whole);
}

/// Limits an integer of 32 or 64 bits to the range of `to`.
Slot clamp(Decoder& d, Slot value, Type from, Type to) {
  const u64 to_max = ~u64{} >> (64 - to.bits + to.is_signed());
  const u64 from_max = ~u64{} >> (64 - from.bits + from.is_signed());
  const u64 low = from.is_signed() && to.is_signed() ? ~std::min(to_max, from_max) : 0;
  return d.compute(
      for_integer(from,
                  []<class T>(T) {
                    return lanewise([](T a, T least, T most) { return a < least ? least : a > most ? most : a; });
                  }),
      from, {value, d.constant(low, from), d.constant(std::min(to_max, from_max), from)});
}

/// Stores an integer, held as `from`, in a destination that may be wider than its type `to`.
void finish_integer(Decoder& d, Slot value, Type from, Type to) {
  const Slot result = d.target();
  if (to.is_wide()) {
    d.emit(from.is_wide() ? copy_of(b64) : extension({from.kind, 32}), {result}, {value});
    return;
  }
  d.emit(to.bits < 32 ? extension(to) : copy_of(b32), {result}, {value});
  if (d.is_wide(result)) d.emit(extension({to.kind, 32}), {result}, {result});
}

Handler integer_to_float(Type from, Type to, bool to_nearest) {
  return for_integer(from, [&]<class From>(From) {
    return for_float(to, [&]<class To>(To) {
      // A compiler's shortcuts for unsigned integers hold only when rounding to nearest.
      return to_nearest ? lanewise([](From a) { return static_cast<To>(a); }) : lanewise([](From a) {
        const volatile long double exact = a;
        return static_cast<To>(exact);
      });
    });
  });
}

void decode_cvt(Decoder& d) {
  const Type to = d.take_type();
  const Type from = d.take_type();
  const int whole = d.take_one_of({"rni", "rzi", "rmi", "rpi"});
  FloatMode mode = FloatMode::take(d);
  const bool flush = mode.flush;
  mode.flush = flush && !to.is_wide();
  if (!from.is_float()) {
    const Slot value = d.extended_source(1, from);
    if (to.is_float()) return mode.emit(d, integer_to_float(from, to, mode.rounding <= 0), to, {value});
    return finish_integer(d, mode.saturate ? clamp(d, value, from, to) : value, from, to);
  }
  Slot value = float_source(d, 1, from, flush && !from.is_wide());
  if (whole >= 0) value = d.compute(to_whole(from, whole), from, {value});
  const Type held{to.kind, std::max(to.bits, 32U)};
  const Handler convert = for_float(from, [&]<class From>(From) {
    if (to.is_float())
      return for_float(to, []<class To>(To) { return lanewise([](From a) { return canonical(static_cast<To>(a)); }); });
    return for_integer(held, []<class To>(To) { return lanewise([](From a) { return saturated<To>(a); }); });
  });
  if (to.is_float()) return mode.emit(d, convert, to, {value});
  value = d.compute(convert, held, {value});
  finish_integer(d, to.bits < 32 ? clamp(d, value, held, to) : value, held, to);
}

void decode_cvta(Decoder& d) {
  const bool to_space = d.take("to");
  const u64 window = window_of(d.take_space());
  if (!d.take_type().is_wide()) d.unsupported();
  d.emit(lanewise([](u64 a, u64 b) { return a + b; }), {d.target()},
         {d.source(1, b64), d.constant(to_space ? -window : window, b64)});
}

void decode_isspacep(Decoder& d) {
  d.emit(lanewise([](u64 a, u64 window) -> u32 { return a >> 56 == window >> 56; }), {d.target()},
         {d.source(1, b64), d.constant(window_of(d.take_space()), b64)});
}

}  // namespace

Handler copy_of(Type type) {
  return for_width(type, []<class T>(T) { return lanewise([](T a) { return a; }); });
}

Handler extension(Type from) {
  if (from.bits == 8)
    return from.is_signed() ? lanewise([](s32 a) { return a << 24 >> 24; }) : lanewise([](u32 a) { return a & 0xff; });
  if (from.bits == 16)
    return from.is_signed() ? lanewise([](s32 a) { return a << 16 >> 16; })
                            : lanewise([](u32 a) { return a & 0xffff; });
  return from.is_signed() ? lanewise([](s32 a) -> s64 { return a; }) : lanewise([](u32 a) -> u64 { return a; });
}

bool decode_move(Decoder& d) {
  const std::string_view op = d.opcode();
  if (op == "mov") {
    decode_mov(d);
  } else if (op == "cvt") {
    decode_cvt(d);
  } else if (op == "cvta") {
    decode_cvta(d);
  } else if (op == "isspacep") {
    decode_isspacep(d);
  } else if (op == "selp") {
    const Type type = d.take_type();
    d.emit(for_width(type, []<class T>(T) { return lanewise([](T a, T b, u32 c) { return c != 0 ? a : b; }); }),
           {d.target()}, {d.source(1, type), d.source(2, type), d.source(3, predicate)});
  } else {
    return false;
  }
  return true;
}

}  // namespace ptxrun
