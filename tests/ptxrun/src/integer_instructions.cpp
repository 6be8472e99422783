// Integer arithmetic.
#include <limits>

#include "instructions.hpp"

namespace ptxrun {
namespace {

template <class T>
using Twice = std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, s64, u64>,
                                 std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>>;

Handler addition(Type type) {
  return for_width(type, []<class T>(T) { return lanewise([](T a, T b) -> T { return a + b; }); });
}

/// The part of the product that .lo, .hi or .wide asks for. `type` becomes that of the result.
Handler multiplication(Decoder& d, Type& type) {
  const int part = d.take_one_of({"lo", "hi", "wide"});
  const Type factors = type;
  if (part == 2) type.bits *= 2;
  if (part == 0 || (part == 2 && factors.bits == 16))
    return for_width(factors, []<class T>(T) { return lanewise([](T a, T b) -> T { return a * b; }); });
  if (part == 1 && factors.bits == 16) return lanewise([](u32 a, u32 b) { return a * b >> 16; });
  if (part == 1) {
    return for_integer(
        factors, []<class T>(T) { return lanewise([](T a, T b) -> T { return Twice<T>{a} * b >> 8 * sizeof(T); }); });
  }
  if (part != 2 || factors.is_wide()) d.unsupported();
  return factors.is_signed() ? lanewise([](s32 a, s32 b) { return s64{a} * b; })
                             : lanewise([](u32 a, u32 b) { return u64{a} * b; });
}

/// out[0] = in[0] + in[1] + in[2], or the same with minus signs if `mode`; out[1] is the carry or borrow.
template <class T>
void add_with_carry(Warp& warp, const Instruction& instruction) {
  for (const u32 lane : LanesOf{warp.active}) {
    const Twice<T> a = get<T>(warp[instruction.in[0]], lane);
    const Twice<T> b = Twice<T>{get<T>(warp[instruction.in[1]], lane)} + get<u32>(warp[instruction.in[2]], lane);
    const Twice<T> sum = instruction.mode != 0 ? a - b : a + b;
    put<T>(warp[instruction.out[0]], lane, sum);
    put<u32>(warp[instruction.out[1]], lane, sum >> 8 * sizeof(T) != 0);
  }
}

void emit_sum(Decoder& d, Type type, Slot a, Slot b, bool subtract) {
  const bool carry_in = d.opcode().ends_with('c');
  const bool carry_out = d.take("cc");
  if (carry_in || carry_out) {
    d.emit(type.is_wide() ? add_with_carry<u64> : add_with_carry<u32>,
           {d.target(), carry_out ? d.carry_flag() : no_slot}, {a, b, carry_in ? d.carry_flag() : d.constant(0)},
           subtract);
  } else if (subtract) {
    d.emit(for_width(type, []<class T>(T) { return lanewise([](T x, T y) -> T { return x - y; }); }), {d.target()},
           {a, b});
  } else {
    d.emit(addition(type), {d.target()}, {a, b});
  }
}

/// A GPU does not trap on division by zero, and the result is unspecified.
template <class T>
Handler division(bool remainder) {
  using U = std::make_unsigned_t<T>;
  constexpr bool is_signed = std::is_signed_v<T>;
  if (remainder) return lanewise([](T a, T b) -> T { return b == 0 ? ~T{} : is_signed && b == T(-1) ? 0 : a % b; });
  return lanewise([](T a, T b) -> T { return b == 0 ? ~T{} : is_signed && b == T(-1) ? -U(a) : a / b; });
}

}  // namespace

bool decode_integer(Decoder& d) {
  const std::string_view op = d.opcode();
  Type type = d.take_type();
  if (type.is_float()) return false;
  if (op == "add" || op == "addc" || op == "sub" || op == "subc") {
    emit_sum(d, type, d.source(1, type), d.source(2, type), op.starts_with("sub"));
  } else if (op == "mul") {
    const Type factors = type;
    d.emit_plain(multiplication(d, type), factors);
  } else if (op == "mad" || op == "madc") {
    const Slot a = d.extended_source(1, type);
    const Slot b = d.extended_source(2, type);
    const Handler multiply = multiplication(d, type);
    emit_sum(d, type, d.compute(multiply, type, {a, b}), d.source(3, type), false);
  } else if (op == "div" || op == "rem") {
    d.emit_plain(for_integer(type, [&]<class T>(T) { return division<T>(op == "rem"); }), type);
  } else if (op == "neg") {
    emit_sum(d, type, d.constant(0, type), d.source(1, type), true);
  } else if (op == "abs") {
    d.emit_plain(
        for_width(type,
                  []<class T>(T) { return lanewise([](T a) -> T { return std::make_signed_t<T>(a) < 0 ? -a : a; }); }),
        type);
  } else if (op == "min") {
    d.emit_plain(for_integer(type, []<class T>(T) { return lanewise([](T a, T b) { return a < b ? a : b; }); }), type);
  } else if (op == "max") {
    d.emit_plain(for_integer(type, []<class T>(T) { return lanewise([](T a, T b) { return a > b ? a : b; }); }), type);
  } else {
    return false;
  }
  return true;
}

}  // namespace ptxrun
