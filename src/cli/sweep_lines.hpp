#pragma once

#include "cogens/result.hpp"

namespace cogens::cli {

/// A table with a row for each cell.
std::string sweep_lines(const Result& result);

/// "±0.0012", or "±1.2%" of the estimate.
std::string half_width_text(double half_width, bool relative);

}  // namespace cogens::cli
