// A study as TOML that `cogens run` accepts.
#pragma once

#include "study/plan.hpp"

namespace cogens {

/// Those as given are relative to the working folder.
enum class Paths : std::uint8_t { as_given, of_copies };

/// The keys that were given, the sweep and the variants.
std::string study_text(const Plan& plan, Paths paths);

}  // namespace cogens
