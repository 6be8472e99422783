#pragma once

#include "learners/proof_setup.hpp"
#include "learners/rare_setup.hpp"

namespace cogens {

/// Judges `wrong` against these outcomes, and notes it if the learner's own reward prefers others.
inline void set_best_outcomes(std::vector<u32> best, const MeanRewards& rewards, Model& model) {
  if (!best.empty() && best != rewards.best_models) model.preferred_outcomes = rewards.best_models;
  model.best_outcomes = std::move(best);
}

/// Completes the parameters and the tables of a learner that is built on Selection, with the proof and the rare-event
/// estimate if the study asks for them, and hands them to the model.
template <FastLearner Learner>
void use_selection_kernels(Settings& settings, const SelectionSpec& spec, const MeanRewards& means,
                           const RewardRange& range, typename Learner::Params& params, TableBuilder& tables,
                           Model& model) {
  if (std::optional<Splitting> splitting = set_up_rare(settings, spec, means, params.selection, tables)) {
    typename Learner::Params split = params;
    split.selection = splitting->params;
    model.rare.emplace(std::move(splitting->plan)).params = std::make_shared<const typename Learner::Params>(split);
  }
  params.proof = set_up_proof(spec, range, model);
  model.use_kernels<Learner>(params);
  model.tables = tables.rows();
}

}  // namespace cogens
