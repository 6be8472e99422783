// OL-DL's parameters, and the reward of a candidate density.
#pragma once

#include "cogens/learners/box.hpp"
#include "cogens/learners/proof.hpp"

namespace cogens {

/// A candidate's *level* is A + log g(x) + c, where c is the grid's reward offset. The tables start with a record for
/// each candidate: its level at 0, then the lower triangle of W / √2 by rows, where W'W is the inverse covariance.
struct OldlParams {
  SelectionParams selection;
  ProofParams proof;
  DataParams data;
  BoxParams box;        ///< its base level is A + c
  u32 mean_rewards_at;  ///< table row: a pair of words for each candidate, of which the first is its mean reward
  float rate;           ///< ε
  float max_reward;     ///< the reward whose step is capped
  float reward_scale;   ///< of the reward curve

  COGENS_INLINE u32 rows_per_candidate() const { return (data.dimensions * (data.dimensions + 1) / 2 + 4) / 4; }
};

/// θ, eq. 17.
template <class F>
COGENS_INLINE F reward_of(const F& level) {
  const F t = max(level, 0.F);
  return t * t * t;
}

/// The level of Gaussian `k`, which is a word for each lane or one for them all.
template <class L, int D, class Index>
COGENS_INLINE typename L::F gaussian_level(const OldlParams& params, const Row* candidates, const Index& k,
                                           const Point<L, D>& x) {
  using F = typename L::F;
  const Index first_row = D == 2 ? k : k * params.rows_per_candidate();
  auto words = load_row(candidates, first_row);
  F level = from_bits(words[0]);
  COGENS_UNROLL_IF_SHORT
  for (int i = 0; i < D; ++i) {
    if (!params.data.uses(i)) break;
    F z = 0.F;
    COGENS_UNROLL_IF_SHORT
    for (int j = 0; j <= i; ++j) {
      const int word = 1 + i * (i + 1) / 2 + j;
      if (word % 4 == 0) words = load_row(candidates + word / 4, first_row);
      const F w = from_bits(words[word % 4]);
      z = j == 0 ? w * x[0] : fma(w, x[j], z);
    }
    level = fma(-z, z, level);
  }
  return level;
}

}  // namespace cogens
