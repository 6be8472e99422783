#pragma once

#include "cogens/result.hpp"

namespace cogens::cli {

/// A result as tables for the terminal.
std::string report(const Result& result);

}  // namespace cogens::cli
