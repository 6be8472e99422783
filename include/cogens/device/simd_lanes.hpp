// The operations of lanes.hpp on Highway vectors, for the instruction set that the including file is compiled for.
#pragma once

#include <hwy/highway.h>

#include <type_traits>

#include "cogens/device/lanes.hpp"

static_assert(HWY_NATIVE_FMA, "equal bits need a fused MulAdd");

// Highway's namespace differs by target, so no two targets share a symbol.
namespace cogens::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Vectors in a pack. A step is one long chain of dependent instructions; interleaving several hides their latency.
inline constexpr int pack_vectors = 2;

using WordTag = hn::ScalableTag<u32>;
using SignedTag = hn::ScalableTag<std::int32_t>;
using FloatTag = hn::ScalableTag<float>;
using WideTag = hn::ScalableTag<u64>;
using WordVector = hn::Vec<WordTag>;
inline constexpr int vector_lanes = static_cast<int>(hn::MaxLanes(WordTag{}));

// Defines an operation on packs by its expression for vector i.
#define COGENS_EACH_VECTOR(Result, ...)                                 \
  {                                                                     \
    Result result;                                                      \
    COGENS_UNROLL                                                       \
    for (int i = 0; i < pack_vectors; ++i) result.v[i] = (__VA_ARGS__); \
    return result;                                                      \
  }

struct Mask {
  Array<hn::Mask<WordTag>, pack_vectors> v;
};

/// Scalars convert implicitly, so that a formula reads the same for every lane type.
struct Words {
  Array<WordVector, pack_vectors> v;
  Words() = default;
  COGENS_INLINE Words(u32 x) {
    COGENS_UNROLL
    for (int i = 0; i < pack_vectors; ++i) v[i] = hn::Set(WordTag{}, x);
  }
};

struct Floats {
  Array<hn::Vec<FloatTag>, pack_vectors> v;
  Floats() = default;
  COGENS_INLINE Floats(float x) {
    COGENS_UNROLL
    for (int i = 0; i < pack_vectors; ++i) v[i] = hn::Set(FloatTag{}, x);
  }
};

namespace detail {

COGENS_INLINE auto as_signed(WordVector v) { return hn::BitCast(SignedTag{}, v); }

template <class V>
COGENS_INLINE WordVector as_words(V v) {
  return hn::BitCast(WordTag{}, v);
}

template <class M>
COGENS_INLINE auto word_mask(M mask) {
  return hn::RebindMask(WordTag{}, mask);
}

/// As floats, since g++ compares a mask again before it blends whole numbers.
COGENS_INLINE WordVector choose(hn::Mask<WordTag> mask, WordVector yes, WordVector no) {
  return as_words(
      hn::IfThenElse(hn::RebindMask(FloatTag{}, mask), hn::BitCast(FloatTag{}, yes), hn::BitCast(FloatTag{}, no)));
}

/// Highway's own form spends four more instructions on numbers that are out of range.
COGENS_INLINE WordVector nearest_word(hn::Vec<FloatTag> x) {
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  return {_mm256_cvtps_epi32(x.raw)};
#elif HWY_ARCH_X86
  return {_mm512_maskz_cvtps_epi32(0xFFFF, x.raw)};
#else
  return as_words(hn::NearestInt(x));
#endif
}

COGENS_INLINE Wide<WordVector> multiply_wide(WordVector a, WordVector b) {
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2  // one instruction fewer, with a shuffle that Highway lacks
  const auto floats = [](auto products) { return hn::BitCast(FloatTag{}, products).raw; };
  const auto lower = floats(hn::MulEven(hn::InterleaveLower(WordTag{}, a, a), hn::InterleaveLower(WordTag{}, b, b)));
  const auto upper = floats(hn::MulEven(hn::InterleaveUpper(WordTag{}, a, a), hn::InterleaveUpper(WordTag{}, b, b)));
  return {{_mm256_castps_si256(_mm256_shuffle_ps(lower, upper, 0xDD))},
          {_mm256_castps_si256(_mm256_shuffle_ps(lower, upper, 0x88))}};
#else
  const WordVector even = as_words(hn::MulEven(a, b));
  const WordVector odd = as_words(hn::MulEven(hn::Shuffle2301(a), hn::DupOdd(b)));
  return {hn::OddEven(odd, hn::Shuffle2301(even)), hn::OddEven(hn::Shuffle2301(odd), even)};
#endif
}

/// Transposes each 128-bit block of four vectors.
COGENS_INLINE Array<WordVector, 4> transpose(const Array<WordVector, 4>& in) {
  const auto a = hn::BitCast(WideTag{}, hn::InterleaveLower(WordTag{}, in[0], in[1]));
  const auto b = hn::BitCast(WideTag{}, hn::InterleaveLower(WordTag{}, in[2], in[3]));
  const auto c = hn::BitCast(WideTag{}, hn::InterleaveUpper(WordTag{}, in[0], in[1]));
  const auto d = hn::BitCast(WideTag{}, hn::InterleaveUpper(WordTag{}, in[2], in[3]));
  return {as_words(hn::InterleaveLower(WideTag{}, a, b)), as_words(hn::InterleaveUpper(WideTag{}, a, b)),
          as_words(hn::InterleaveLower(WideTag{}, c, d)), as_words(hn::InterleaveUpper(WideTag{}, c, d))};
}

/// A vector's words as scalars. Left to itself, the compiler would extract them one shuffle at a time.
class LaneWords {
 public:
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2  // taking them out in pairs is sooner done than a store and a load
  COGENS_INLINE explicit LaneWords(WordVector words) {
    const hn::Half<WideTag> half;
    const auto lower = hn::LowerHalf(half, hn::BitCast(WideTag{}, words));
    const auto upper = hn::UpperHalf(half, hn::BitCast(WideTag{}, words));
    pairs_ = {hn::GetLane(lower), hn::ExtractLane(lower, 1), hn::GetLane(upper), hn::ExtractLane(upper, 1)};
  }
  COGENS_INLINE u32 operator[](int lane) const { return static_cast<u32>(pairs_[lane / 2] >> 32 * (lane % 2)); }

 private:
  Array<u64, vector_lanes / 2> pairs_;
#else
  COGENS_INLINE explicit LaneWords(WordVector words) { hn::Store(words, WordTag{}, words_.items); }
  COGENS_INLINE u32 operator[](int lane) const { return static_cast<const volatile u32&>(words_[lane]); }

 private:
  alignas(WordVector) Array<u32, vector_lanes> words_;
#endif
};

/// Block n of the vector comes from `table` + `offsets`[`first` + 4 n] bytes.
template <class Tag>
COGENS_INLINE hn::Vec<Tag> load_blocks(Tag tag, const char* table, const LaneWords& offsets, int first) {
  constexpr int lanes = hn::MaxLanes(Tag{});
  if constexpr (lanes == 4) {
    return hn::LoadU(tag, reinterpret_cast<const u32*>(table + offsets[first]));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, table, offsets, first + lanes / 2),
                       load_blocks(half, table, offsets, first));
  }
}

template <class Tag>
COGENS_INLINE void store_blocks(Tag tag, hn::Vec<Tag> blocks, char* table, const LaneWords& offsets, int first) {
  constexpr int lanes = hn::MaxLanes(Tag{});
  if constexpr (lanes == 4) {
    hn::StoreU(blocks, tag, reinterpret_cast<u32*>(table + offsets[first]));
  } else {
    const hn::Half<Tag> half;
    store_blocks(half, hn::LowerHalf(half, blocks), table, offsets, first);
    store_blocks(half, hn::UpperHalf(half, blocks), table, offsets, first + lanes / 2);
  }
}

/// Four words a lane, from each lane's byte offset. Plain loads and a transposition beat four gathers severalfold.
COGENS_INLINE Array<Words, 4> load_four(const Row* table, const Words& byte_offsets) {
  Array<Words, 4> result;
  COGENS_UNROLL
  for (int i = 0; i < pack_vectors; ++i) {
    const LaneWords offsets(byte_offsets.v[i]);
    Array<WordVector, 4> blocks;
    COGENS_UNROLL
    for (int j = 0; j < 4; ++j) blocks[j] = load_blocks(WordTag{}, reinterpret_cast<const char*>(table), offsets, j);
    blocks = transpose(blocks);
    COGENS_UNROLL
    for (int j = 0; j < 4; ++j) result[j].v[i] = blocks[j];
  }
  return result;
}

}  // namespace detail

// clang-format off
COGENS_INLINE Mask operator!(const Mask& a) COGENS_EACH_VECTOR(Mask, hn::Not(a.v[i]))
COGENS_INLINE Mask both(const Mask& a, const Mask& b) COGENS_EACH_VECTOR(Mask, hn::And(a.v[i], b.v[i]))
COGENS_INLINE Mask either(const Mask& a, const Mask& b) COGENS_EACH_VECTOR(Mask, hn::Or(a.v[i], b.v[i]))

COGENS_INLINE Words operator+(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::Add(a.v[i], b.v[i]))
COGENS_INLINE Words operator-(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::Sub(a.v[i], b.v[i]))
COGENS_INLINE Words operator*(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::Mul(a.v[i], b.v[i]))
COGENS_INLINE Words operator&(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::And(a.v[i], b.v[i]))
COGENS_INLINE Words operator|(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::Or(a.v[i], b.v[i]))
COGENS_INLINE Words operator^(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::Xor(a.v[i], b.v[i]))
COGENS_INLINE Words operator<<(const Words& a, int bits) COGENS_EACH_VECTOR(Words, hn::ShiftLeftSame(a.v[i], bits))
COGENS_INLINE Words operator>>(const Words& a, int bits) COGENS_EACH_VECTOR(Words, hn::ShiftRightSame(a.v[i], bits))
COGENS_INLINE Words min(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::Min(a.v[i], b.v[i]))
COGENS_INLINE Words max(const Words& a, const Words& b) COGENS_EACH_VECTOR(Words, hn::Max(a.v[i], b.v[i]))
COGENS_INLINE Words count_bits(const Words& a) COGENS_EACH_VECTOR(Words, hn::PopulationCount(a.v[i]))
COGENS_INLINE Mask operator==(const Words& a, const Words& b) COGENS_EACH_VECTOR(Mask, hn::Eq(a.v[i], b.v[i]))
COGENS_INLINE Mask operator<(const Words& a, const Words& b) COGENS_EACH_VECTOR(Mask, hn::Lt(a.v[i], b.v[i]))
COGENS_INLINE Mask less31(const Words& a, const Words& b)
    COGENS_EACH_VECTOR(Mask, detail::word_mask(hn::Lt(detail::as_signed(a.v[i]), detail::as_signed(b.v[i]))))
COGENS_INLINE Words select(const Mask& mask, const Words& yes, const Words& no)
    COGENS_EACH_VECTOR(Words, detail::choose(mask.v[i], yes.v[i], no.v[i]))
COGENS_INLINE Words add_if_less(const Words& sum, const Words& weight, const Words& ticket)
    COGENS_EACH_VECTOR(Words, hn::Add(sum.v[i], hn::IfThenElseZero(detail::word_mask(hn::Lt(detail::as_signed(ticket.v[i]), detail::as_signed(sum.v[i]))), weight.v[i])))

COGENS_INLINE Floats operator-(const Floats& a) COGENS_EACH_VECTOR(Floats, hn::Vec<FloatTag>{-a.v[i].raw})
COGENS_INLINE Floats operator+(const Floats& a, const Floats& b) COGENS_EACH_VECTOR(Floats, hn::Add(a.v[i], b.v[i]))
COGENS_INLINE Floats operator-(const Floats& a, const Floats& b) COGENS_EACH_VECTOR(Floats, hn::Sub(a.v[i], b.v[i]))
COGENS_INLINE Floats operator*(const Floats& a, const Floats& b) COGENS_EACH_VECTOR(Floats, hn::Mul(a.v[i], b.v[i]))
COGENS_INLINE Floats operator/(const Floats& a, const Floats& b) COGENS_EACH_VECTOR(Floats, hn::Div(a.v[i], b.v[i]))
COGENS_INLINE Floats square_root(const Floats& a) COGENS_EACH_VECTOR(Floats, hn::Sqrt(a.v[i]))
COGENS_INLINE Floats absolute(const Floats& a) COGENS_EACH_VECTOR(Floats, hn::Abs(a.v[i]))
COGENS_INLINE Floats fma(const Floats& a, const Floats& b, const Floats& c)
    COGENS_EACH_VECTOR(Floats, hn::MulAdd(a.v[i], b.v[i], c.v[i]))
COGENS_INLINE Mask operator<(const Floats& a, const Floats& b)
    COGENS_EACH_VECTOR(Mask, detail::word_mask(hn::Lt(a.v[i], b.v[i])))
COGENS_INLINE Mask operator<=(const Floats& a, const Floats& b)
    COGENS_EACH_VECTOR(Mask, detail::word_mask(hn::Le(a.v[i], b.v[i])))
COGENS_INLINE Mask operator==(const Floats& a, const Floats& b)
    COGENS_EACH_VECTOR(Mask, detail::word_mask(hn::Eq(a.v[i], b.v[i])))
COGENS_INLINE Floats select(const Mask& mask, const Floats& yes, const Floats& no)
    COGENS_EACH_VECTOR(Floats, hn::IfThenElse(hn::RebindMask(FloatTag{}, mask.v[i]), yes.v[i], no.v[i]))

#if HWY_ARCH_X86  // whose instructions are defined as compare-and-select; NEON's treat NaN and -0 otherwise
COGENS_INLINE Floats min(const Floats& a, const Floats& b) COGENS_EACH_VECTOR(Floats, hn::Min(a.v[i], b.v[i]))
COGENS_INLINE Floats max(const Floats& a, const Floats& b) COGENS_EACH_VECTOR(Floats, hn::Max(a.v[i], b.v[i]))
#else
COGENS_INLINE Floats min(const Floats& a, const Floats& b) { return select(a < b, a, b); }
COGENS_INLINE Floats max(const Floats& a, const Floats& b) { return select(b < a, a, b); }
#endif

COGENS_INLINE Floats to_float(const Words& a)
    COGENS_EACH_VECTOR(Floats, hn::ConvertTo(FloatTag{}, detail::as_signed(a.v[i])))
COGENS_INLINE Words to_word(const Floats& a) COGENS_EACH_VECTOR(Words, detail::nearest_word(a.v[i]))
COGENS_INLINE Floats from_bits(const Words& a) COGENS_EACH_VECTOR(Floats, hn::BitCast(FloatTag{}, a.v[i]))
COGENS_INLINE Words to_bits(const Floats& a) COGENS_EACH_VECTOR(Words, detail::as_words(a.v[i]))
#undef COGENS_EACH_VECTOR

COGENS_INLINE Mask known_to_be_any(const Mask& mask) { return mask; }
COGENS_INLINE Floats larger_magnitude(const Floats& a, const Floats& b) { return max(absolute(a), absolute(b)); }
COGENS_INLINE Floats clamp_magnitude(const Floats& x, const Floats& limit) { return min(max(x, -limit), limit); }
COGENS_INLINE Floats square_root_in_range(const Floats& x) { return square_root(x); }
COGENS_INLINE Floats reciprocal(const Floats& x) { return 1.F / x; }
// clang-format on

COGENS_INLINE u32 largest_lane(const Words& lanes) {
  WordVector merged = lanes.v[0];
  COGENS_UNROLL
  for (int i = 1; i < pack_vectors; ++i) merged = hn::Max(merged, lanes.v[i]);
  return hn::GetLane(hn::MaxOfLanes(WordTag{}, merged));
}

COGENS_INLINE u32 lane_bits(const Mask& mask) {
  u32 bits = 0;
  COGENS_UNROLL
  for (int i = 0; i < pack_vectors; ++i) {
    u64 stored = 0;
    hn::StoreMaskBits(WordTag{}, mask.v[i], reinterpret_cast<std::uint8_t*>(&stored));
    bits |= static_cast<u32>(stored) << i * vector_lanes;
  }
  return bits;
}

COGENS_INLINE bool any(const Mask& mask) {
  auto merged = mask.v[0];
  COGENS_UNROLL
  for (int i = 1; i < pack_vectors; ++i) merged = hn::Or(merged, mask.v[i]);
  return !hn::AllFalse(WordTag{}, merged);
}

COGENS_INLINE Wide<Words> multiply_wide(const Words& a, const Words& b) {
  Wide<Words> result;
  COGENS_UNROLL
  for (int i = 0; i < pack_vectors; ++i) {
    const auto product = detail::multiply_wide(a.v[i], b.v[i]);
    result.high.v[i] = product.high;
    result.low.v[i] = product.low;
  }
  return result;
}

COGENS_INLINE Words multiply_high(const Words& a, const Words& b) { return multiply_wide(a, b).high; }

/// The table must be smaller than 4 GiB.
COGENS_INLINE Array<Words, 4> load_row(const Row* table, const Words& index) {
  return detail::load_four(table, index << 4);
}

COGENS_INLINE Words load_word(const Row* table, const Words& index) {
  Words words;
  COGENS_UNROLL
  for (int i = 0; i < pack_vectors; ++i)
    words.v[i] = hn::GatherIndex(WordTag{}, reinterpret_cast<const u32*>(table), detail::as_signed(index.v[i]));
  return words;
}

COGENS_INLINE Array<Words, 2> load_pair(const Row* table, const Words& index) {
  const auto words = detail::load_four(table, index << 3);
  return {words[0], words[1]};
}

COGENS_INLINE void store_row(Row* table, const Words& index, const Array<Words, 4>& words) {
  const Words byte_offsets = index << 4;
  COGENS_UNROLL
  for (int i = 0; i < pack_vectors; ++i) {
    const detail::LaneWords offsets(byte_offsets.v[i]);
    const auto blocks = detail::transpose({words[0].v[i], words[1].v[i], words[2].v[i], words[3].v[i]});
    COGENS_UNROLL
    for (int j = 0; j < 4; ++j) detail::store_blocks(WordTag{}, blocks[j], reinterpret_cast<char*>(table), offsets, j);
  }
}

COGENS_INLINE void load_lanes(const u32* from, Words& lanes) {
  COGENS_UNROLL
  for (int i = 0; i < pack_vectors; ++i, from += vector_lanes) lanes.v[i] = hn::LoadU(WordTag{}, from);
}

COGENS_INLINE void store_lanes(u32* to, const Words& lanes) {
  COGENS_UNROLL
  for (int i = 0; i < pack_vectors; ++i, to += vector_lanes) hn::StoreU(lanes.v[i], WordTag{}, to);
}

struct SimdLanes {
  using U = Words;
  using F = Floats;
  using M = Mask;
  static constexpr u32 count = pack_vectors * vector_lanes;

  COGENS_INLINE static U lane_numbers() {
    U numbers;
    COGENS_UNROLL
    for (int i = 0; i < pack_vectors; ++i) numbers.v[i] = hn::Iota(WordTag{}, static_cast<u32>(i * vector_lanes));
    return numbers;
  }
};

}  // namespace cogens::HWY_NAMESPACE
