// The points that an agent sees: their source, and the order in which they come.
#pragma once

#include "cogens/device/maths.hpp"
#include "cogens/device/shuffle.hpp"

namespace cogens {

inline constexpr int max_dimensions = 16;

enum class DataMode : std::uint8_t { own, shared, stream };
enum class DataOrder : std::uint8_t { shuffle, replace };

/// A Gaussian of a mixture: x = mean + (a z_0, b z_0 + c z_1).
struct SourcePart {
  u32 first_word;  ///< it is drawn by the words from this one up, unless a later part is
  float mean_x, mean_y, a, b, c;
};

/// x_i = carry x_(i-1) + scale_i z_i, with z standard normal, or uniform on (-1, 1). The three sources are all of this
/// form: correlations of ρ^|i-j| are those of a first-order autoregression.
struct Source {
  Array<float, max_dimensions> scale;
  float carry;
  bool uniform;
  bool mixture;  ///< instead, in two dimensions: these three Gaussians, and else uniform with those scales
  Array<SourcePart, 3> part;
};

struct DataParams {
  Source source;
  ShuffleGrid grid;  ///< its size is the number of points
  u32 dimensions;
  u32 points_at;   ///< table row of the shared points, each of `words_per_point` floats
  u32 first_part;  ///< of its points' random positions, so that a later phase's data set is a new one
  DataMode mode;
  DataOrder order;

  /// Whether a loop over coordinates must reach this one. The first two always count, so that d = 2 has no tests.
  COGENS_INLINE bool uses(int coordinate) const { return coordinate < 2 || static_cast<u32>(coordinate) < dimensions; }

  COGENS_INLINE u32 words_per_point() const { return dimensions <= 2 ? 2 : (dimensions + 3) / 4 * 4; }
};

/// A point of up to D dimensions. Unused coordinates are 0.
template <class L, int D>
using Point = Array<typename L::F, D>;

template <class L, int D>
COGENS_INLINE Point<L, D> mixture_point(const Source& source, const Array<typename L::U, 4>& words) {
  Point<L, D> x{};
  const auto z = portable::normal_pair(words[0], words[1]);
  x[0] = portable::symmetric_uniform(words[0]) * source.scale[0];
  x[1] = portable::symmetric_uniform(words[1]) * source.scale[1];
  COGENS_UNROLL
  for (int k = 0; k < 3; ++k) {
    const SourcePart& part = source.part[k];
    const auto earlier = words[2] < typename L::U(part.first_word);
    x[0] = select(earlier, x[0], fma(z[0], part.a, part.mean_x));
    x[1] = select(earlier, x[1], fma(z[1], part.c, fma(z[0], part.b, part.mean_y)));
  }
  return x;
}

/// Two of a source's z, from two random words.
template <class U>
COGENS_INLINE auto deviates(bool uniform, const U& first, const U& second) {
  using Pair = decltype(portable::normal_pair(first, second));
  return uniform ? Pair{portable::symmetric_uniform(first), portable::symmetric_uniform(second)}
                 : portable::normal_pair(first, second);
}

/// Sets coordinate i from its z, and from the one before it.
template <class F, int D>
COGENS_INLINE void set_coordinate(const Source& source, int i, const F& z, Array<F, D>& x) {
  x[i] = i == 0 ? z * source.scale[0] : fma(x[i > 0 ? i - 1 : 0], source.carry, z * source.scale[i]);
}

/// Point `index` of a sequence, made again from its address each time that it is needed.
template <class L, int D, bool MayBeMixture = false, class Stream>
COGENS_INLINE Point<L, D> generate_point(const DataParams& data, const Stream& random, Purpose purpose,
                                         const typename L::U& index) {
  using F = typename L::F;
  if (MayBeMixture && data.source.mixture) return mixture_point<L, D>(data.source, random(purpose, {index}));
  Point<L, D> x{};
  Array<typename L::U, 4> words{};
  COGENS_UNROLL_IF_SHORT
  for (int i = 0; i < D; i += 2) {
    if (!data.uses(i)) break;
    if (i % 4 == 0) words = random(purpose, {index, data.first_part + static_cast<u32>(i / 4)});
    const Array<F, 2> z = deviates(data.source.uniform, words[i % 4], words[i % 4 + 1]);
    set_coordinate(data.source, i, z[0], x);
    if (static_cast<u32>(i + 1) < data.dimensions) set_coordinate(data.source, i + 1, z[1], x);
  }
  return x;
}

/// Does the same as generate_point, but is not inlined on a CPU. It is for use outside an agent's steps.
template <class L, int D, bool MayBeMixture = false, class Stream>
COGENS_CALLED Point<L, D> generate_point_apart(const DataParams& data, const Stream& random, Purpose purpose,
                                               const typename L::U& index) {
  return generate_point<L, D, MayBeMixture>(data, random, purpose, index);
}

/// Loads a point from a list. `index` is a word for each lane, or one for them all.
template <class L, int D, class Index>
COGENS_INLINE Point<L, D> listed_point(const DataParams& data, const Row* list, const Index& index) {
  Point<L, D> x{};
  if (D == 2 || data.dimensions <= 2) {
    const auto words = load_pair(list, index);
    x[0] = from_bits(words[0]);
    x[1] = from_bits(words[1]);
  } else {
    const u32 rows = data.words_per_point() / 4;
    COGENS_UNROLL_IF_SHORT
    for (int row = 0; row < D / 4; ++row) {
      if (static_cast<u32>(row) >= rows) break;
      const auto words = load_row(list + row, index * rows);
      COGENS_UNROLL
      for (int i = 0; i < 4; ++i) x[4 * row + i] = from_bits(words[i]);
    }
  }
  return x;
}

/// One of the shared points.
template <class L, int D, class Index>
COGENS_INLINE Point<L, D> load_point(const DataParams& data, const Row* tables, const Index& index) {
  return listed_point<L, D>(data, tables + data.points_at, index);
}

/// Any mode and order.
template <class L, int D, bool MayBeMixture = false>
class AnyFeed {
  using U = typename L::U;

 public:
  static constexpr bool unroll = false, may_be_own = true;
  static u32 hot_table_rows(const DataParams& data) { return data.points_at; }

  COGENS_INLINE AnyFeed(const DataParams& data, u32 first_step) : shuffle_(data.grid, first_step) {}

  template <class Site>
  COGENS_INLINE void begin_block(const DataParams& data, const Site& site, u32 block) {
    if (data.order == DataOrder::replace) rows_ = site.random(Purpose::row, {block});
  }

  template <class Site>
  COGENS_INLINE Point<L, D> next(const DataParams& data, const Site& site, u32 step, u32 word) {
    return point(data, site, next_index(data, site, step, word));
  }

  template <class Site>
  COGENS_INLINE U next_index(const DataParams& data, const Site& site, u32 step, u32 word) {
    return data.mode == DataMode::stream      ? U(step)
           : data.order == DataOrder::replace ? multiply_high(element(rows_, word), data.grid.size)
                                              : shuffle_.next(data.grid, site.lineage, step);
  }

  template <class Site>
  COGENS_INLINE static Point<L, D> point(const DataParams& data, const Site& site, const U& index) {
    if (data.mode == DataMode::shared) return load_point<L, D>(data, site.tables, index);
    auto source = site.random;
    if (data.mode == DataMode::own) source = site.lineage;
    return generate_point<L, D, MayBeMixture>(data, source, Purpose::point, index);
  }

 private:
  Shuffle<L> shuffle_;
  Array<U, 4> rows_{};
};

/// An agent's own points, shuffled, as in the paper's experiment. Making a point takes longer than learning from it, so
/// a block's four are made together, stage by stage.
template <class L, int D = 2>
class OwnFeed {
  using U = typename L::U;

 public:
  static constexpr bool unroll = true, may_be_own = true;
  static u32 hot_table_rows(const DataParams& data) { return data.points_at; }
  static bool serves(const DataParams& data) {
    return data.mode == DataMode::own && data.order == DataOrder::shuffle && data.dimensions >= 2 &&
           data.dimensions <= D;
  }

  COGENS_INLINE OwnFeed(const DataParams& data, u32 first_step) : shuffle_(data.grid, first_step / 4 * 4) {}

  template <class Site>
  COGENS_INLINE void begin_block(const DataParams& data, const Site& site, u32 block) {
    const Array<U, 4> rows = shuffle_.next_four(data.grid, site.lineage, 4 * block);
    Array<Array<U, 4>, 4> words;
    COGENS_UNROLL_IF_SHORT
    for (int i = 0; i < D; i += 2) {
      if (!data.uses(i)) break;
      COGENS_GPU_UNROLL(4)
      for (int n = 0; n < 4 && i % 4 == 0; ++n)
        words[n] = site.lineage(Purpose::point, {rows[n], data.first_part + static_cast<u32>(i / 4)});
      const auto make = [&](bool uniform) {
        COGENS_GPU_UNROLL(4)
        for (int n = 0; n < 4; ++n) {
          const auto z = deviates(uniform, words[n][i % 4], words[n][i % 4 + 1]);
          set_coordinate(data.source, i, z[0], points_[n]);
          if (data.uses(i + 1)) set_coordinate(data.source, i + 1, z[1], points_[n]);
        }
      };
      data.source.uniform ? make(true) : make(false);
    }
  }

  template <class Site>
  COGENS_INLINE decltype(auto) next(const DataParams& /*data*/, const Site& /*site*/, u32 /*step*/, u32 word) const {
    if constexpr (in_gpu_code) {
      return element(points_, word);
    } else {
      return points_[static_cast<int>(word)];  // a reference, since a copy in 16 dimensions is slow
    }
  }

 private:
  Shuffle<L> shuffle_;
  Array<Point<L, D>, 4> points_{};
};

/// Shared points drawn with replacement, few enough for a GPU's shared memory. This step is so short that AnyFeed's
/// branches would show.
template <class L, int D>
class ResampledFeed {
 public:
  static constexpr bool unroll = true, may_be_own = false;
  static u32 hot_table_rows(const DataParams& data) {
    return data.points_at + (data.grid.size * data.words_per_point() + 3) / 4;
  }
  static bool serves(const DataParams& data) {
    return data.mode == DataMode::shared && data.order == DataOrder::replace &&
           data.grid.size * data.words_per_point() <= 2048;
  }

  COGENS_INLINE ResampledFeed(const DataParams& /*data*/, u32 /*first_step*/) {}

  template <class Site>
  COGENS_INLINE void begin_block(const DataParams& data, const Site& site, u32 block) {
    const Array<typename L::U, 4> words = site.random(Purpose::row, {block});
    COGENS_GPU_UNROLL(4)
    for (int i = 0; i < 4; ++i)
      points_[i] = load_point<L, D>(data, site.hot_tables, multiply_high(words[i], data.grid.size));
  }

  template <class Site>
  COGENS_INLINE Point<L, D> next(const DataParams& /*data*/, const Site& /*site*/, u32 /*step*/, u32 word) {
    return element(points_, word);
  }

 private:
  Array<Point<L, D>, 4> points_;
};

}  // namespace cogens
