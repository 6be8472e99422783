// OL-DL's parameters, and the reward of a candidate density.
#pragma once

#include "learners/shared/points/box.hpp"
#include "learners/shared/selection/proof.hpp"

namespace cogens {

/// A candidate's *level* is A + log g(x) + c, where c is the grid's reward offset. The tables start with a record for
/// each candidate: its level at 0, then the lower triangle of W / √2 by rows, where W'W is the inverse covariance.
/// If any candidate needs them, lists of points follow: their means, and the two corners of the boxes outside which
/// they earn nothing. A uniform density has a W of 0, and a Gaussian a box that holds everything.
struct OldlParams {
  SelectionParams selection;
  ProofParams proof;
  PopulationParams population;
  DataParams data;
  BoxParams box;        ///< its base level is A + c
  u32 mean_rewards_at;  ///< table row: a pair of words for each candidate, of which the first is its mean reward
  u32 means_at;         ///< table row, or 0 if every mean is 0
  u32 corners_at;       ///< table row, or 0 if no candidate has a box of its own
  u32 box_candidate;    ///< the one that is uniform on the agent's box; if there is none, the number of candidates
  u32 whole_power;      ///< of the reward
  float power_fraction;
  float rate;          ///< ε
  float max_reward;    ///< the reward whose step is capped
  float reward_scale;  ///< of the reward curve
  bool own_cutoff;     ///< each agent has its own A
  double cutoff;       ///< the A in the tables

  COGENS_INLINE u32 rows_per_candidate() const { return (data.dimensions * (data.dimensions + 1) / 2 + 4) / 4; }

  /// Whether the study goes beyond the paper's form, which is all that the fastest kernels are compiled for.
  [[nodiscard]] bool general() const {
    return selection.levels > 0 || means_at != 0 || corners_at != 0 || box_candidate != 0 || whole_power != 3 ||
           power_fraction > 0;
  }
};

/// The cutoff is the trait after the selection's. An agent keeps its difference from the tables' own.
struct OldlTraits {
  COGENS_INLINE static void derive(const OldlParams& params, const Individual& own, Row* extra) {
    derive_selection_traits(own, extra);
    store_row(extra, cutoff_row, {float_word(own[selection_traits] - params.cutoff), 0U, 0U, 0U});
  }
};

/// The level of a point that a candidate rules out. It earns nothing, whatever an agent's own cutoff adds.
inline constexpr float ruled_out = -1e30F;

/// Takes from `level` the squares of the coordinates of W x / √2, from number `I` on. `words` is the latest row loaded.
template <class L, int D, int I, class Index, class Words>
COGENS_INLINE typename L::F less_squares(const DataParams& data, const Row* candidates, const Index& first_row,
                                         Words words, const Point<L, D>& x, const typename L::F& level) {
  using F = typename L::F;
  F z = 0.F;
  COGENS_UNROLL
  for (int j = 0; j <= I; ++j) {
    const int word = 1 + I * (I + 1) / 2 + j;
    if (word % 4 == 0) words = load_row(candidates + word / 4, first_row);
    const F w = from_bits(words[word % 4]);
    z = j == 0 ? w * x[0] : fma(w, x[j], z);
  }
  if constexpr (I + 1 < D) {
    if (data.uses(I + 1)) return less_squares<L, D, I + 1>(data, candidates, first_row, words, x, fma(-z, z, level));
  }
  return fma(-z, z, level);
}

/// The level of the candidate whose record starts at this row, at x from its mean.
template <class L, int D, class Index>
COGENS_INLINE typename L::F level_at_row(const DataParams& data, const Row* candidates, const Index& first_row,
                                         const Point<L, D>& x) {
  const auto words = load_row(candidates, first_row);
  return less_squares<L, D, 0>(data, candidates, first_row, words, x, typename L::F(from_bits(words[0])));
}

/// The same. In many dimensions it is long code, of which a CPU has one copy.
template <class L, int D, class Index>
COGENS_CALLED typename L::F level_at_row_apart(const DataParams& data, const Row* candidates, const Index& first_row,
                                               const Point<L, D>& x) {
  return level_at_row<L, D>(data, candidates, first_row, x);
}

/// `k` is a word for each lane, or one for them all.
template <class L, int D, class Index>
COGENS_INLINE typename L::F centred_level(const OldlParams& params, const Row* candidates, const Index& k,
                                          const Point<L, D>& x) {
  if constexpr (D > 4) {
    return level_at_row_apart<L, D>(params.data, candidates, Index(k * params.rows_per_candidate()), x);
  } else {
    return level_at_row<L, D>(params.data, candidates, Index(D == 2 ? k : k * params.rows_per_candidate()), x);
  }
}

/// The candidates as an agent's class sees them.
template <class L, int D, bool General>
struct OldlCandidates {
  using F = typename L::F;

  COGENS_INLINE static u32 box_candidate(const OldlParams& params) { return General ? params.box_candidate : 0; }

  /// θ, eq. 17.
  COGENS_INLINE static F reward(const OldlParams& params, const F& level) {
    if constexpr (General) {
      if (params.whole_power != 3 || params.power_fraction > 0)
        return portable::positive_power(level, params.whole_power, params.power_fraction);
    }
    const F t = max(level, 0.F);
    return t * t * t;
  }

  COGENS_INLINE static F capped_reward(const OldlParams& params, const F& level) {
    return min(reward(params, level), params.max_reward);
  }

  /// The level A + log g(x) of a candidate. It does not serve the box candidate.
  template <class Index>
  COGENS_INLINE static F level(const OldlParams& params, const Row* tables, const Index& k, const Point<L, D>& x) {
    if constexpr (General) {
      const DataParams& data = params.data;
      Point<L, D> centred = x;
      if (params.means_at != 0) {
        const Point<L, D> mean = listed_point<L, D>(data, tables + params.means_at, k);
        COGENS_UNROLL_IF_SHORT
        for (int i = 0; i < D; ++i) centred[i] = x[i] - mean[i];
      }
      const F inside = centred_level<L, D>(params, tables, k, centred);
      if (params.corners_at == 0) return inside;
      const Point<L, D> low = listed_point<L, D>(data, tables + params.corners_at, k + k);
      const Point<L, D> high = listed_point<L, D>(data, tables + params.corners_at, k + k + 1U);
      return select(is_outside<L, D>(data, low, high, x), ruled_out, inside);
    } else {
      return centred_level<L, D>(params, tables, k, x);
    }
  }
};

}  // namespace cogens
