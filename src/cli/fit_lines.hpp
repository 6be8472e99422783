#pragma once

#include "cogens/result.hpp"

namespace cogens::cli {

/// A mixture's optima, and the best agent's components.
std::string fit_lines(const Fit& fit);

}  // namespace cogens::cli
