// Which model describes a user's data, if any does.
#pragma once

#include "study/cell.hpp"

namespace cogens {

/// Names a model only if the agents chose it, the likelihood agrees, and it describes the data. Otherwise it gives the
/// reason, and what to try next. The result must have its outcomes.
void add_answer(const Cell& cell, const Evidence& evidence, CellResult& result);

}  // namespace cogens
