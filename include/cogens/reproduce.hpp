// Both papers' figures and claims, beside what the simulation gives.
#pragma once

#include "cogens/run.hpp"

namespace cogens {

struct Claim {
  std::string paper, claim;
  std::string theirs;
  std::string ours;  ///< with its standard error or 95% interval
  std::uint64_t agents;
  /// "reproduced"; "calibrated", if we tuned a constant to it; "not reproduced"; or "compatible", if a sample is too
  /// small to tell.
  std::string verdict;
};

/// Sizes its ensembles to take about this long. Of the options, it uses `backend`, `threads` and `progress`.
std::vector<Claim> reproduce(double seconds = 60, std::uint64_t seed = 1, const Options& options = {});

}  // namespace cogens
