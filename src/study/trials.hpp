// What a study records of every agent's steps.
#pragma once

#include "cogens/learner.hpp"

namespace cogens {

inline constexpr u32 max_trial_words = 1 << 22;  ///< of one agent

std::vector<Key> trial_keys();

/// A learner must then run kernels that can record them.
inline bool wants_trials(const Settings& settings) { return settings.given("output.trials"); }

/// Throws InputError.
TrialPlan read_trial_plan(Settings& settings, const Schema& schema, const Program& program);

/// In the order of their words.
std::vector<Column> trial_columns(const Schema& schema, const TrialPlan& plan);

}  // namespace cogens
