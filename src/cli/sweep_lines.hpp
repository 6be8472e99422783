// The terminal's table of a sweep.
#pragma once

#include "results/section.hpp"

namespace cogens::cli {

/// `all` are the sections that sections() gives.
CsvRow sweep_row(const Result& result, const CellResult& cell, std::size_t index,
                 const std::vector<const Section*>& all);

inline constexpr const char* sweep_legend =
    "  Intervals are at 95%. A time is the converged agents' mean. --json and --out give every figure with its\n"
    "  uncertainty. Cells share random numbers, so their errors are correlated.\n";

}  // namespace cogens::cli
