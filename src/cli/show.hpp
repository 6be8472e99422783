// What `cogens show` prints, all from the learners' declarations.
#pragma once

#include "cogens/study.hpp"

namespace cogens::cli {

std::string list_studies();

/// A study as commented TOML that runs as the study does. Throws InputError.
std::string show_study(const Study& study);

/// Every key, as Markdown tables.
std::string key_tables();

}  // namespace cogens::cli
