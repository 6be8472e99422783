// The host's half of cogens/learners/selection.hpp, which OL-DL and operant learning share.
#pragma once

#include "cogens/learner.hpp"
#include "cogens/learners/selection.hpp"
#include "learners/table_builder.hpp"
#include "study/hierarchy.hpp"

namespace cogens {

/// The faulty updates that the paper prints, as negative controls for the proof's test.
enum class Control : std::uint8_t {
  none,
  typo7,  ///< eq. 7 takes a p_h from every other p
  stale,  ///< eq. 24 divides by the old p_h
};

/// What decides a selection learner's steps and stopping, in double precision.
struct SelectionSpec {
  std::vector<double> priors;   ///< of the candidates; they sum to 1
  std::vector<u32> group_ends;  ///< one past the last candidate of each outcome
  double rate, max_step, threshold;
  u32 horizon;
  bool by_candidate, stops;
  u32 windows = 0;  ///< of the proof, if there is one
  double alpha = 0;
  Control control = Control::none;
  /// From the top, down to the one that decides an agent's time, if there are several to report.
  std::vector<Level> levels = {};

  /// A bandit can have thousands of arms, and a curve for each would swamp the results.
  [[nodiscard]] bool reports_groups() const { return group_ends.size() <= 32; }

  /// How many levels have their nodes' shares as columns. Those of the outcomes need none.
  [[nodiscard]] u32 tallied_levels() const;
};

/// `learning.max_step`, `stop.threshold`, and the keys of the proof and of rare events.
std::vector<Key> selection_keys();

/// The first of `keys` is a flag, which setting any of the others turns on.
bool is_enabled(Settings& settings, const std::vector<Key>& keys);

/// The power of two that takes rewards up to `largest` to within 2^30.
double reward_scale_for(double largest);

struct RewardSizes {
  double typical;  ///< of a rewarded step, for the urn's envelope
  double large;    ///< rarely exceeded, for the halving schedule
  double scale;    ///< of the reward curve's fixed point
};

/// Declares the outcomes, columns and horizon in a `model` whose time is named, checks the urn's envelope, and adds its
/// tables.
SelectionParams set_up_selection(const SelectionSpec& spec, const std::vector<std::string>& groups,
                                 const RewardSizes& rewards, TableBuilder& tables, Model& model);

}  // namespace cogens
