// setp and set.
#include "instructions.hpp"

namespace ptxrun {
namespace {

enum class Basis : u8 { equal, less, less_or_equal, unequal, ordered };

/// A comparison as one of the few above, perhaps with its operands swapped and its result inverted.
struct Relation {
  std::string_view name;
  Basis basis;
  bool swapped, inverted;
};

constexpr Relation relations[] = {
    {"eq", Basis::equal, false, false},         {"neu", Basis::equal, false, true},
    {"ne", Basis::unequal, false, false},       {"equ", Basis::unequal, false, true},
    {"lt", Basis::less, false, false},          {"geu", Basis::less, false, true},
    {"gt", Basis::less, true, false},           {"leu", Basis::less, true, true},
    {"le", Basis::less_or_equal, false, false}, {"gtu", Basis::less_or_equal, false, true},
    {"ge", Basis::less_or_equal, true, false},  {"ltu", Basis::less_or_equal, true, true},
    {"num", Basis::ordered, false, false},      {"nan", Basis::ordered, false, true},
    {"lo", Basis::less, false, false},          {"hi", Basis::less, true, false},
    {"ls", Basis::less_or_equal, false, false}, {"hs", Basis::less_or_equal, true, false},
};

template <class T>
Handler comparison(Basis basis) {
  if (basis == Basis::equal) return lanewise([](T a, T b) -> u32 { return a == b; });
  if (basis == Basis::less) return lanewise([](T a, T b) -> u32 { return a < b; });
  if (basis == Basis::less_or_equal) return lanewise([](T a, T b) -> u32 { return a <= b; });
  if (basis == Basis::unequal) return lanewise([](T a, T b) -> u32 { return (a < b) | (a > b); });
  if constexpr (std::is_floating_point_v<T>) return lanewise([](T a, T b) -> u32 { return (a == a) & (b == b); });
  return nullptr;
}

constexpr Handler invert = lanewise([](u32 a) { return a ^ 1; });

void compare(Decoder& d, Type type, Slot result) {
  const bool flush = d.take("ftz");
  const auto source = [&](std::size_t index) {
    return type.is_float() ? float_source(d, index, type, flush) : d.extended_source(index, type);
  };
  for (const Relation& relation : relations) {
    if (!d.take(relation.name)) continue;
    const auto make = [&]<class T>(T) { return comparison<T>(relation.basis); };
    d.emit(type.is_float() ? for_float(type, make) : for_integer(type, make), {result},
           {source(relation.swapped ? 2 : 1), source(relation.swapped ? 1 : 2)});
    if (relation.inverted) d.emit(invert, {result}, {result});
    return;
  }
  d.unsupported();
}

/// The comparison and its opposite, each combined with the third source if there is one.
void compare_both_ways(Decoder& d, Type type, std::array<Slot, 2> results) {
  constexpr Handler combinations[] = {lanewise([](u32 a, u32 b) { return a & b; }),
                                      lanewise([](u32 a, u32 b) { return a | b; }),
                                      lanewise([](u32 a, u32 b) { return a ^ b; })};
  const int combination = d.take_one_of({"and", "or", "xor"});
  const Slot third = combination < 0 ? no_slot : d.compute(copy_of(b32), b32, {d.source(3, predicate)});
  compare(d, type, results[0]);
  if (results[1] != no_slot) d.emit(invert, {results[1]}, {results[0]});
  for (const Slot result : results)
    if (combination >= 0 && result != no_slot) d.emit(combinations[combination], {result}, {result, third});
}

}  // namespace

bool decode_comparison(Decoder& d) {
  if (d.opcode() == "setp") {
    compare_both_ways(d, d.take_type(), d.target_pair());
  } else if (d.opcode() == "set") {
    const Slot truth = d.constant(d.take_type().is_float() ? std::bit_cast<u32>(1.F) : ~0U);
    const Slot flag = d.temporary();
    compare_both_ways(d, d.take_type(), {flag, no_slot});
    d.emit(lanewise([](u32 a, u32 b) { return a * b; }), {d.target()}, {flag, truth});
  } else {
    return false;
  }
  return true;
}

}  // namespace ptxrun
