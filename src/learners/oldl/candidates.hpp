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

/// The level of candidate `k` at x from its mean. `k` is a word for each lane, or one for them all.
template <class L, int D, class Index>
COGENS_INLINE typename L::F centred_level(const OldlParams& params, const Row* candidates, const Index& k,
                                          const Point<L, D>& x) {
  using F = typename L::F;
  const Index first_row = D == 2 ? k : k * params.rows_per_candidate();
  F level = 0.F;
  F z = 0.F;
  int i = 0;
  int j = 0;
  COGENS_UNROLL_IF_SHORT
  for (int row = 0; row < (D * (D + 1) / 2 + 4) / 4; ++row) {
    const auto words = load_row(candidates + row, first_row);
    COGENS_UNROLL
    for (int word = 0; word < 4; ++word) {
      const F w = from_bits(words[word]);
      if (row == 0 && word == 0) {
        level = w;
        continue;
      }
      z = fma(w, x[j], z);
      if (j++ < i) continue;
      level = fma(-z, z, level);
      z = 0.F;
      j = 0;
      if (++i == D || !params.data.uses(i)) return level;
    }
  }
  return level;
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
