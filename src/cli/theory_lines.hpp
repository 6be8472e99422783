// Theory, the proof and the rare-event estimate, for the terminal.
#pragma once

#include "cogens/result.hpp"

namespace cogens::cli {

std::string theory_lines(const Theory& theory);
std::string proof_lines(const ProofResult& proof);
std::string rare_lines(const RareEstimate& rare);

}  // namespace cogens::cli
