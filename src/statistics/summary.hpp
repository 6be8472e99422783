#pragma once

#include "statistics/tally.hpp"
#include "study/cell.hpp"

namespace cogens {

CellResult summarise(const Cell& cell, const Tally& found);

}  // namespace cogens
