// The best of a mixture's agents, and the optima that they reach. Agents are ranked, never averaged.
#pragma once

#include "cogens/learner.hpp"
#include "statistics/tally.hpp"

namespace cogens {

/// Takes in an agent's record.
void add_fit(const Model& model, const FitPlan& plan, u64 agent, std::vector<u32> record, FitTally& tally);

/// Nothing if every agent diverged.
std::optional<Fit> best_fit(const FitPlan& plan, const Tally& tally);

}  // namespace cogens
