#pragma once

#include "statistics/tally.hpp"
#include "study/cell.hpp"

namespace cogens {

/// The windows and the verdicts, of at least one agent. `theory` has its curves at all the cell's marks.
ProofResult test_proof(const Cell& cell, const ProofTest& test, const Tally& tally, const Theory& theory);

}  // namespace cogens
