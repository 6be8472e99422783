#pragma once

#include "learners/proof_setup.hpp"
#include "learners/rare_setup.hpp"

namespace cogens {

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
