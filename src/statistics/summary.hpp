#pragma once

#include "statistics/tally.hpp"
#include "study/cell.hpp"

namespace cogens {

CellResult summarise(const Cell& cell, const Tally& found);

/// From the tally of the agents that were split.
void add_rare_estimate(const RarePlan& plan, const Tally& split, CellResult& result);

}  // namespace cogens
