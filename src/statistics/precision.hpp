// Stopping at a precision, in two stages after Stein (1945), but with a pilot that is in no estimate. The number of
// plain agents is then independent of them, so every interval of the study keeps its level.
#pragma once

#include "statistics/tally.hpp"
#include "study/cell.hpp"

namespace cogens {

/// The size that the pilot must reach next, or the size that it has if that is enough.
u64 pilot_agents(const Cell& cell, const Precision& precision, const Tally& pilot);

/// The plain agents to run, given a finished pilot and the plain ones so far, all of which are below `end`.
u64 plain_agents(const Cell& cell, const Precision& precision, const Tally& pilot, const Tally& plain, u64 end);

PrecisionResult precision_reached(const Precision& precision, const CellResult& result, u64 pilot_size);

}  // namespace cogens
