// What theory says of linear reward-inaction on independent draws. docs/proof.md has the formulae.
#pragma once

#include "theory/rewards.hpp"

namespace cogens {

/// The candidates, the bound on `wrong`, and the replicator curves at the marks. `groups` names the outcomes.
Theory selection_theory(const SelectionSpec& spec, const std::vector<std::string>& groups, const MeanRewards& rewards,
                        const std::vector<u32>& marks);

}  // namespace cogens
