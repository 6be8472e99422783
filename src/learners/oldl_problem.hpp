// An OL-DL study in double precision, from which both the fast tables and the reference are built.
#pragma once

#include <algorithm>

#include "cogens/learners/data.hpp"
#include "learners/selection_setup.hpp"
#include "study/grid.hpp"

namespace cogens {

inline constexpr const char* data_copy = "data.txt";  ///< what a results folder calls data.file

enum class SourceKind : std::uint8_t { uniform, full, diag, file };

struct OldlProblem {
  SourceKind source;
  DataMode mode;
  DataOrder order;
  u32 points;
  std::vector<double> sds;  ///< of each column of the data, as the learner sees them
  double correlation;       ///< of the full source
  std::optional<DataSet> user_data;
  std::string data_file;  ///< the bytes that `user_data` came from

  Grid grid;
  std::vector<std::string> models;
  bool running_box;
  double cutoff;
  SelectionSpec selection;
  std::vector<double> stream_rewards;  ///< the candidates' mean rewards on a stream, which can only be sampled

  [[nodiscard]] std::size_t dimensions() const { return sds.size(); }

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
