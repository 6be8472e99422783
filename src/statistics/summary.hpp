#pragma once

#include "statistics/cell_ledger.hpp"

namespace cogens {

/// The agents that converged, but on none of the `right` outcomes. `counts` are by outcome.
Share share_astray(const Schema& schema, const std::map<u32, u64>& counts, const std::vector<u32>& right, u64 agents);
std::map<u32, u64> final_counts(const Tally& tally);

/// The times at which agents can converge, as far as that bears on their mean.
Interval time_range(const Schema& schema, const Tally& tally);

/// Works out only the counts, shares and means, which is quicker than a summary.
CellResult measure(const Schema& schema, const Tally& tally);

/// A cell's whole result, with its analyses. The first form is for a cell that has only plain agents.
CellResult summarise(const Cell& cell, const Tally& tally);

CellResult summarise(const Cell& cell, const CellLedger& ledger);

}  // namespace cogens
