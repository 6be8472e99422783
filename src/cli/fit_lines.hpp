#pragma once

#include "cogens/result.hpp"

namespace cogens::cli {

/// A mixture's optima, and the best agent's components.
std::string fit_lines(const Fit& fit);

/// The fits that BIC chose in a sweep over the components, if it is one.
std::string chosen_fit_lines(const Result& result);

}  // namespace cogens::cli
