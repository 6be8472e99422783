// The host's half of cogens/learners/proof.hpp.
#pragma once

#include "cogens/learners/proof.hpp"
#include "learners/selection_setup.hpp"

namespace cogens {

const std::vector<Key>& proof_keys();

/// Whether the study asks for the proof, which changes the defaults of its stopping.
inline bool wants_proof(Settings& settings) { return is_enabled(settings, proof_keys()); }

/// `stop.until`, which a proof needs to be "horizon".
std::string read_until(Settings& settings);

/// Adds the proof to a spec whose horizon is set, if the study asks for it.
void read_proof(Settings& settings, SelectionSpec& spec);

/// What bounds the estimators.
struct RewardRange {
  double largest;  ///< of any reward, after the cap on steps
  double spread;   ///< of the mean rewards
  bool moves;      ///< a mean reward can change
};

/// Declares the proof's columns and its test in a model that `set_up_selection` has seen.
ProofParams set_up_proof(const SelectionSpec& spec, const RewardRange& rewards, Model& model);

}  // namespace cogens
