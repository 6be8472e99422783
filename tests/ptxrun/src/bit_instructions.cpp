// Logic, shifts and bit fields. A predicate is 0 or 1.
#include <algorithm>

#include "instructions.hpp"

namespace ptxrun {
namespace {

template <class T>
constexpr u32 width = 8 * sizeof(T);

template <class T>
T low_bits(u32 count) {
  return count >= width<T> ? ~T{} : (T{1} << count) - 1;
}

template <class T>
T extract_field(T a, u32 position, u32 length) {
  using U = std::make_unsigned_t<T>;
  position &= 0xff;
  length &= 0xff;
  if (length == 0) return 0;
  const u32 kept = position >= width<T> ? 0 : std::min(length, width<T> - position);
  const U field = kept == 0 ? 0 : U(a) >> position & low_bits<U>(kept);
  const bool negative = std::is_signed_v<T> && (a >> std::min(position + length - 1, width<T> - 1) & 1) != 0;
  return negative ? field | ~low_bits<U>(kept) : field;
}

template <class T>
T insert_field(T field, T base, u32 position, u32 length) {
  position &= 0xff;
  if (position >= width<T>) return base;
  const T mask = low_bits<T>(length & 0xff) << position;
  return (base & ~mask) | (field << position & mask);
}

template <class T>
T reverse_bits(T a) {
  T mask = ~T{};
  for (u32 shift = width<T> / 2; shift > 0; shift /= 2) {
    mask ^= mask << shift;
    a = (a >> shift & mask) | (a << shift & ~mask);
  }
  return a;
}

u32 permute_bytes(u32 low, u32 high, u32 selectors) {
  u32 result = 0;
#pragma GCC unroll 4
  for (u32 i = 0; i < 4; ++i) {
    const u32 selector = selectors >> 4 * i;
    const u32 byte = ((selector & 4) != 0 ? high : low) >> 8 * (selector & 3) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

u32 look_up(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
#pragma GCC unroll 8
  for (u32 i = 0; i < 8; ++i) result |= -(table >> i & 1) & (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return result;
}

Handler logic(std::string_view op, Type type) {
  return for_width(type, [&]<class T>(T) {
    return op == "and"  ? lanewise([](T a, T b) -> T { return a & b; })
           : op == "or" ? lanewise([](T a, T b) -> T { return a | b; })
                        : lanewise([](T a, T b) -> T { return a ^ b; });
  });
}

Handler shift(std::string_view op, Type type) {
  return for_width(type, [&]<class T>(T) {
    using S = std::make_signed_t<T>;
    constexpr u32 last = width<T> - 1;
    return op == "shl"        ? lanewise([](T a, u32 n) -> T { return a << (T{n} & last) & -T{n <= last}; })
           : type.is_signed() ? lanewise([](S a, u32 n) -> S { return a >> (n < last ? n : last); })
                              : lanewise([](T a, u32 n) -> T { return a >> (T{n} & last) & -T{n <= last}; });
  });
}

/// A count of bits under .clamp or .wrap.
Slot limited_count(Decoder& d, std::size_t index, bool clamp) {
  return d.compute(clamp ? lanewise([](u32 n) { return n < 32 ? n : 32; }) : lanewise([](u32 n) { return n & 31; }),
                   b32, {d.source(index, b32)});
}

}  // namespace

bool decode_bits(Decoder& d) {
  const std::string_view op = d.opcode();
  if (op == "and" || op == "or" || op == "xor") {
    const Type type = d.take_type();
    d.emit(logic(op, type), {d.target()}, {d.source(1, type), d.source(2, type)});
  } else if (op == "not") {
    const Type type = d.take_type();
    d.emit(logic("xor", type), {d.target()}, {d.source(1, type), d.constant(type.kind == 'p' ? 1 : ~u64{}, type)});
  } else if (op == "shl" || op == "shr") {
    const Type type = d.take_type();
    d.emit(shift(op, type), {d.target()}, {d.extended_source(1, type), d.source(2, b32)});
  } else if (op == "shf") {
    const bool left = d.take_one_of({"l", "r"}) == 0;
    const bool clamp = d.take_one_of({"clamp", "wrap"}) == 0;
    const Type type = d.take_type();
    d.emit(left ? lanewise([](u32 low, u32 high, u32 n) -> u32 { return (u64{high} << 32 | low) << (n & 63) >> 32; })
                : lanewise([](u32 low, u32 high, u32 n) -> u32 { return (u64{high} << 32 | low) >> (n & 63); }),
           {d.target()}, {d.source(1, type), d.source(2, type), limited_count(d, 3, clamp)});
  } else if (op == "bmsk") {
    const bool clamp = d.take_one_of({"clamp", "wrap"}) == 0;
    const Type type = d.take_type();
    d.emit(lanewise([](u32 position, u32 length) { return insert_field(~0U, 0U, position, length); }), {d.target()},
           {limited_count(d, 1, clamp), limited_count(d, 2, clamp)});
    if (type.bits != 32) d.unsupported();
  } else if (op == "bfe") {
    const Type type = d.take_type();
    d.emit(for_integer(type,
                       []<class T>(T) { return lanewise([](T a, u32 b, u32 c) { return extract_field(a, b, c); }); }),
           {d.target()}, {d.source(1, type), d.source(2, b32), d.source(3, b32)});
  } else if (op == "bfi") {
    const Type type = d.take_type();
    d.emit(
        for_width(type,
                  []<class T>(T) { return lanewise([](T a, T b, u32 c, u32 e) { return insert_field(a, b, c, e); }); }),
        {d.target()}, {d.source(1, type), d.source(2, type), d.source(3, b32), d.source(4, b32)});
  } else if (op == "bfind") {
    const Type type = d.take_type();
    d.emit(for_integer(type,
                       []<class T>(T) {
                         return lanewise([](T a, u32 as_shift) -> u32 {
                           const u32 zeros = std::countl_zero(std::make_unsigned_t<T>(std::cmp_less(a, 0) ? ~a : a));
                           return zeros == width<T> ? ~0U : as_shift != 0 ? zeros : width<T> - 1 - zeros;
                         });
                       }),
           {d.target()}, {d.source(1, type), d.constant(d.take("shiftamt"))});
  } else if (op == "popc" || op == "clz" || op == "brev") {
    const Type type = d.take_type();
    d.emit_plain(for_width(type,
                           [&]<class T>(T) {
                             return op == "popc"  ? lanewise([](T a) -> u32 { return std::popcount(a); })
                                    : op == "clz" ? lanewise([](T a) -> u32 { return std::countl_zero(a); })
                                                  : lanewise([](T a) { return reverse_bits(a); });
                           }),
                 type);
  } else if (op == "prmt") {
    d.emit_plain(lanewise([](u32 a, u32 b, u32 c) { return permute_bytes(a, b, c); }), d.take_type());
  } else if (op == "lop3") {
    d.emit_plain(lanewise([](u32 a, u32 b, u32 c, u32 table) { return look_up(a, b, c, table); }), d.take_type());
  } else {
    return false;
  }
  return true;
}

}  // namespace ptxrun
