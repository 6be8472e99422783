// From a study's ledger to its results.
#pragma once

#include "cogens/run.hpp"
#include "results/folder.hpp"

namespace cogens {

/// Where the results go, besides the options' `take_cells`, and what they need besides the ledger.
struct Conclusion {
  /// Its checkpoint must be up to date. The result's study then names the folder's copies of its files.
  ResultsFolder* folder = nullptr;
  std::string_view agents_npy = {};  ///< without a folder, the rows through which variants are paired
  std::string choice = {};
  std::function<double()> seconds = {};  ///< of the whole run so far, if the state's are not final
};

Result conclude(const Plan& plan, const Checkpoint& state, const Options& options, const Conclusion& conclusion);

}  // namespace cogens
