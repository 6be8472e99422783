// The output of `cogens reproduce`.
#pragma once

#include "cogens/reproduce.hpp"

namespace cogens::cli {

std::string claim_lines(const std::vector<Claim>& claims);
std::string claims_json(const std::vector<Claim>& claims);

}  // namespace cogens::cli
