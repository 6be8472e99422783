// An OL-DL study in double precision, from which both the fast tables and the reference are built.
#pragma once

#include <algorithm>

#include "learners/data_problem.hpp"
#include "learners/selection_setup.hpp"
#include "study/grid.hpp"

namespace cogens {

struct OldlProblem : DataProblem {
  Grid grid;
  std::vector<std::string> models;
  double cutoff;
  SelectionSpec selection;
  std::vector<double> stream_rewards;  ///< the candidates' mean rewards on a stream, which can only be sampled

  /// A + log g + c, whose positive part is cubed to give the reward.
  [[nodiscard]] double level(double log_g) const { return cutoff + grid.reward_offset + log_g; }

  /// The reward whose step is capped.
  [[nodiscard]] double max_reward() const { return selection.max_step / selection.rate; }

  [[nodiscard]] double capped_reward(double log_g) const {
    const double t = std::max(0.0, level(log_g));
    return std::min(t * t * t, max_reward());
  }

  /// Candidate k, from 1; candidate 0 is the uniform one.
  [[nodiscard]] const Gaussian& gaussian(std::size_t k) const {
    return k <= grid.full.size() ? grid.full[k - 1] : grid.diag[k - 1 - grid.full.size()];
  }
};

std::vector<Key> oldl_keys();

/// Throws InputError.
OldlProblem read_oldl_problem(Settings& settings);

}  // namespace cogens
