#pragma once

#include "cogens/result.hpp"

namespace cogens::cli {

/// One of a cell's tables: each mean with its standard error, and each share with its interval.
std::string breakdown_lines(const CellResult& cell, const Breakdown& table);

}  // namespace cogens::cli
