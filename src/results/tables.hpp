// The CSV tables of a results folder. Their text all comes from the learner's declaration, whose names never need
// quoting.
#pragma once

#include "cogens/result.hpp"

namespace cogens {

/// The shortest text that reads back exactly; empty if undefined.
std::string csv_number(double value);

std::string cells_csv(const Result& result);
std::string curves_csv(const Result& result);

/// These are empty if no cell has such results.
std::string candidates_csv(const Result& result);
std::string proof_csv(const Result& result);

}  // namespace cogens
