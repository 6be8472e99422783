// Arithmetic on floats, by the host's own IEEE operations.
#include <cfenv>
#include <cmath>
#include <limits>

#include "instructions.hpp"
#include "settings.hpp"

namespace ptxrun {
namespace {

void set_rounding(Warp&, const Instruction& instruction) {
  constexpr int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(directions[instruction.mode]);
}

Handler flushing(Type type) {
  if (type.is_wide()) return lanewise([](u64 a) { return (a & u64{0x7ff} << 52) == 0 ? a & u64{1} << 63 : a; });
  return lanewise([](u32 a) { return (a & 0xff << 23) == 0 ? a & 1U << 31 : a; });
}

/// The other operand if one is NaN, and -0 counts as less than +0.
template <bool Largest, class T>
T extreme(T a, T b) {
  using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
  const Bits x = std::bit_cast<Bits>(a);
  const Bits y = std::bit_cast<Bits>(b);
  const T if_equal = std::bit_cast<T>(Largest ? x & y : x | y);
  const T if_unequal = ((Largest ? a > b : a < b) | (b != b)) ? a : b;
  return canonical(a == b ? if_equal : if_unequal);
}

/// One of the two floats around a true value, which every `.approx` instruction is allowed to return.
float approximate(double exact, Approximation choice) {
  const auto nearest = static_cast<float>(exact);
  const float size = std::fabs(nearest);
  // Flags are integers, so that the compiler sees no branches and vectorises.
  const u32 may_fall = u32{nearest > exact} & u32{choice != Approximation::up};
  const u32 may_rise = u32{nearest < exact} & u32{choice != Approximation::down};
  const u32 normal = u32{size > std::numeric_limits<float>::min()} & u32{size < std::numeric_limits<float>::max()};
  const u32 moves = (may_fall | may_rise) & normal & u32{choice != Approximation::nearest};
  const u32 step = size < std::fabs(exact) ? 1 : -1;
  return canonical(std::bit_cast<float>(std::bit_cast<u32>(nearest) + moves * step));
}

template <class F>
constexpr Handler approximation(F) {
  return lanewise([](float a, float b, Approximation choice) { return approximate(F{}(a, b), choice); });
}

Handler approximate_single(std::string_view op) {
  if (op == "rcp") return approximation([](double a, double) { return 1 / a; });
  if (op == "div") return approximation([](double a, double b) { return a / b; });
  if (op == "sqrt") return approximation([](double a, double) { return std::sqrt(a); });
  if (op == "rsqrt") return approximation([](double a, double) { return 1 / std::sqrt(a); });
  if (op == "ex2") return approximation([](double a, double) { return std::exp2(a); });
  if (op == "lg2") return approximation([](double a, double) { return std::log2(a); });
  if (op == "sin") return approximation([](double a, double) { return std::sin(a); });
  if (op == "cos") return approximation([](double a, double) { return std::cos(a); });
  if (op == "tanh") return approximation([](double a, double) { return std::tanh(a); });
  return nullptr;
}

/// The seeds of double precision read and write only the high word.
double high_word(double x) { return std::bit_cast<double>(std::bit_cast<u64>(x) >> 32 << 32); }

Handler approximate_double(std::string_view op, bool flush) {
  if (op == "rcp") return lanewise([](double a) { return high_word(1 / high_word(a)); });
  if (op != "rsqrt") return nullptr;
  return flush ? lanewise([](double a) { return high_word(1 / std::sqrt(high_word(a))); })
               : lanewise([](double a) { return 1 / std::sqrt(a); });
}

template <class T>
Handler exact(std::string_view op) {
  if (op == "add") return lanewise([](T a, T b) { return canonical(a + b); });
  if (op == "sub") return lanewise([](T a, T b) { return canonical(a - b); });
  if (op == "mul") return lanewise([](T a, T b) { return canonical(a * b); });
  if (op == "div") return lanewise([](T a, T b) { return canonical(a / b); });
  if (op == "fma" || op == "mad") return lanewise([](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
  if (op == "rcp") return lanewise([](T a) { return canonical(1 / a); });
  if (op == "sqrt") return lanewise([](T a) { return canonical(std::sqrt(a)); });
  if (op == "abs") return lanewise([](T a) { return canonical(std::fabs(a)); });
  if (op == "neg") return lanewise([](T a) { return canonical(-a); });
  if (op == "copysign") return lanewise([](T a, T b) { return std::copysign(b, a); });
  if (op == "min") return lanewise([](T a, T b) { return extreme<false>(a, b); });
  if (op == "max") return lanewise([](T a, T b) { return extreme<true>(a, b); });
  return nullptr;
}

}  // namespace

Slot float_source(Decoder& d, std::size_t index, Type type, bool flush) {
  const Slot slot = d.source(index, type);
  return flush ? d.compute(flushing(type), type, {slot}) : slot;
}

FloatMode FloatMode::take(Decoder& d) {
  return {d.take_one_of({"rn", "rz", "rm", "rp"}), d.take("ftz"), d.take("sat")};
}

void FloatMode::emit(Decoder& d, Handler handler, Type type, const std::array<Slot, 6>& in) const {
  const Slot result = d.target();
  if (rounding > 0) d.emit(set_rounding, {}, {}, rounding);
  d.emit(handler, {result}, in);
  if (rounding > 0) d.emit(set_rounding, {}, {}, 0);
  if (flush) d.emit(flushing(type), {result}, {result});
  if (!saturate) return;
  d.emit(for_float(type, []<class T>(T) { return lanewise([](T a) -> T { return a > 0 ? a < 1 ? a : 1 : 0; }); }),
         {result}, {result});
}

bool decode_float(Decoder& d) {
  const int width = d.take_one_of({"f32", "f64"});
  if (width < 0) return false;
  const Type type{'f', width == 0 ? 32U : 64U};
  const FloatMode mode = FloatMode::take(d);
  const bool approximated = d.take_one_of({"approx", "full"}) >= 0;
  const Handler handler = !approximated    ? for_float(type, [&]<class T>(T) { return exact<T>(d.opcode()); })
                          : type.is_wide() ? approximate_double(d.opcode(), mode.flush)
                                           : approximate_single(d.opcode());
  if (handler == nullptr) d.unsupported("the instruction " + std::string(d.opcode()) + " on floats");
  if (d.operand_count() > (d.opcode() == "fma" || d.opcode() == "mad" ? 4 : 3)) d.unsupported();
  std::array<Slot, 6> in{};
  for (std::size_t i = 1; i < d.operand_count(); ++i) in[i - 1] = float_source(d, i, type, mode.flush);
  if (approximated) in[2] = d.constant(static_cast<u32>(settings().approximation));
  mode.emit(d, handler, type, in);
  return true;
}

}  // namespace ptxrun
