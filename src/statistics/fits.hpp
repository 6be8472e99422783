// The best of a mixture's agents, and the optima that they reach. Agents are ranked, never averaged.
#pragma once

#include "cogens/learner.hpp"
#include "statistics/tally.hpp"

namespace cogens {

/// Takes in an agent's record.
void add_fit(const Model& model, const FitPlan& plan, u64 agent, std::vector<u32> record, FitTally& tally);

/// Nothing if every agent diverged.
std::optional<Fit> best_fit(const FitPlan& plan, const Tally& tally);

/// The outcome in a record, unless it says `collapsed` of an agent whose narrow components all hold real clusters.
u32 judged_outcome(const FitPlan& plan, u64 agent, const std::vector<u32>& record);

/// In a sweep over the components, marks the fits with the lowest BIC.
void choose_among_fits(Result& result);

}  // namespace cogens
