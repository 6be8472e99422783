// The candidates' mean rewards m_k, which say which model is the best and how large a typical step is.
#pragma once

#include <functional>

#include "learners/oldl_problem.hpp"

namespace cogens {

struct MeanRewards {
  std::vector<double> by_candidate;  ///< after the cap on steps
  std::vector<u32> best_models;      ///< more than one if their best candidates cannot be told apart
};

/// Exact, for points that all agents share.
MeanRewards mean_rewards(const OldlProblem& problem, const Points& points);

/// Estimated on points from the source, until the best model is clear. `draw(first, count)` supplies them. The uniform
/// model has the given box, or else that of each set of N points.
MeanRewards survey_rewards(const OldlProblem& problem, const std::function<Points(u32, u32)>& draw,
                           const std::optional<Bounds>& box);

}  // namespace cogens
