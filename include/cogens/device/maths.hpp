// Single-precision functions for learners, from IEEE operations alone: the same bits on every processor.
#pragma once

#include "cogens/device/lanes.hpp"

namespace cogens::portable {

/// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class F, class... Rest>
COGENS_INLINE F polynomial(const F& x, float c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return c0;
  } else {
    return fma(polynomial(x, rest...), x, c0);
  }
}

/// `Factor` times the natural logarithm of x / 2^`Twos`, for a positive normal x and quotient, within 2 ulp. The factor
/// is a power of two of either sign, so that neither parameter costs an instruction or changes a rounding.
template <int Factor = 1, u32 Twos = 0, class F>
COGENS_INLINE F logarithm(const F& x) {
  constexpr u32 root_half = 0x3F3504F3;
  constexpr float s = 1.F / Factor;
  constexpr float ss = s * s;
  constexpr float s4 = ss * ss;
  // The quotient is 2^exponent (1 + s f), with 1 + s f in [1/√2, √2). The exponent stays in its field of the word.
  const auto exponent = (to_bits(x) - (root_half + (Twos << 23))) & 0xFF800000U;
  const F f = fma(from_bits(to_bits(x) - exponent - (Twos << 23)), float{Factor}, float{-Factor});
  // Minimax for (log(1 + f) - f) / f^2, if s is 1.
  const F tail =
      polynomial(f, -0.499999911F * s, 0.333339512F * ss, -0.250017554F * ss * s, 0.199620709F * s4,
                 -0.165705085F * s4 * s, 0.149179831F * s4 * ss, -0.143075287F * s4 * ss * s, 0.0873482376F * s4 * s4);
  return fma(to_float(exponent), Factor * 0.693147182F * 0x1p-23F, fma(f * f, tail, f));
}

/// 2^(slope x) as a number near 1 and a power of two, for |slope x| <= 125.
template <class F, class Slope>
COGENS_INLINE Array<F, 2> power_of_two_parts(const F& x, const Slope& slope) {
  constexpr float shifter = 0x1.8p23F + 127;  // a sum with it is a whole number, whose low bits are a biased exponent
  const F whole = fma(x, slope, shifter);
  const F fraction = fma(x, slope, shifter - whole);
  return {polynomial(fraction, 1.F, 0.693147004F, 0.240222424F, 0.0555073358F, 0.00967151299F,
                     0.00132647296F),  // minimax on [-1/2, 1/2]
          from_bits(to_bits(whole) << 23)};
}

/// Within 3 + |x| / 4 ulp, for |x| <= 86.
template <class F>
COGENS_INLINE F exponential(const F& x) {
  const Array<F, 2> parts = power_of_two_parts(x, 1.44269502F);
  return parts[0] * parts[1];
}

/// x^(`whole` + `fraction`), or 0 unless x is positive. The fraction is in [0, 1), and the sum is positive. Within
/// 4 + whole + 3 |log x| ulp, for x from 2^-100 and a result that is normal.
template <class F>
COGENS_INLINE F positive_power(const F& x, u32 whole, float fraction) {
  const F base = max(x, 0.F);
  F power = 1.F;
  if (fraction > 0) power = select(F(0.F) < x, exponential(logarithm(max(x, 0x1p-100F)) * fraction), 0.F);
  COGENS_GPU_UNROLL(1)
  for (u32 i = 0; i < whole; ++i) power = power * base;
  return power;
}

/// exp(x) - 1, within 4 ulp for |x| <= 1/2.
template <class F>
COGENS_INLINE F exponential_less_one(const F& x) {
  return fma(x * x, polynomial(x, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040, 1.F / 40320), x);
}

/// 1 / (1 + 2^(slope x)), within 4 ulp and never subnormal, for |slope x| <= 125.
template <class F, class Slope>
COGENS_INLINE F logistic(const F& x, const Slope& slope) {
  const Array<F, 2> parts = power_of_two_parts(x, slope);
  return reciprocal(fma(parts[0], parts[1], 1.F));
}

/// Cosine and sine of `turn` / 2^32 of a full turn, each within 3 ulp.
template <class U>
COGENS_INLINE auto unit_circle(const U& turn) {
  using F = decltype(to_float(turn));
  const U quadrant = turn + (1U << 29);        // its top two bits name the nearest axis
  const F x = to_float(turn << 2) * 0x1p-31F;  // the angle from that axis, in eighths of a turn
  const F xx = x * x;
  const F sine = x * polynomial(xx, 0.785398185F, -0.0807454288F, 0.00249000103F, -3.59503865e-05F);
  const F cosine = polynomial(xx, 1.F, -0.308425128F, 0.015854327F, -0.000325940084F, 3.53033329e-06F);
  const auto horizontal = (quadrant & (1U << 30)) == U(0U);
  const U sign = quadrant & (1U << 31);
  return Array<F, 2>{from_bits(to_bits(select(horizontal, cosine, -sine)) ^ sign),
                     from_bits(to_bits(select(horizontal, sine, cosine)) ^ sign)};
}

/// A sum whose error does not grow with the number of terms (Kahan 1965).
template <class F>
struct CompensatedSum {
  F sum = 0.F, excess = 0.F;

  COGENS_INLINE void add_product(const F& a, const F& b) {
    const F term = fma(a, b, -excess);
    const F next = sum + term;
    excess = (next - sum) - term;
    sum = next;
  }
};

/// 2^31 plus the nearest integer, which is held below 2^31 in size.
template <class F>
COGENS_INLINE auto signed_word(const F& x) {
  constexpr u32 zero = 1U << 31;
  const auto size = to_word(min(absolute(x), 0x1.fffffep30F));
  return select(x < 0.F, zero - size, zero + size);
}

/// Uniform on (-1, 1): the midpoints of 2^24 equal cells.
template <class U>
COGENS_INLINE auto symmetric_uniform(const U& word) {
  return (to_float((word >> 8) - (1U << 23)) + 0.5F) * 0x1p-23F;
}

/// Two independent standard normals from two words (Box and Muller 1958). The radius is at most 6.56.
template <class U>
COGENS_INLINE auto normal_pair(const U& radius_word, const U& angle_word) {
  using F = decltype(to_float(radius_word));
  // The logarithm is of a number in (0, 1].
  const F radius = square_root_in_range(logarithm<-2, 31>(to_float((radius_word >> 1) | 1U)));
  const Array<F, 2> direction = unit_circle(angle_word);
  return Array<F, 2>{radius * direction[0], radius * direction[1]};
}

}  // namespace cogens::portable
