#pragma once

#include "cogens/run.hpp"
#include "study/cell.hpp"

namespace cogens {

/// verify() for a cell, whose model a test may have tampered with.
std::vector<Check> verify_cell(const Cell& cell, const Options& options);

}  // namespace cogens
