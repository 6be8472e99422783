// A results folder opened to go on from, and the checks that it is what it seems.
#pragma once

#include "results/checkpoint.hpp"
#include "results/stored.hpp"
#include "study/plan.hpp"

namespace cogens {

/// Every function throws InputError.
struct SavedStudy {
  std::filesystem::path folder;
  std::optional<StoredRun> summary;  ///< none if its run was killed
  Checkpoint state;

  explicit SavedStudy(std::filesystem::path path);

  /// Checks the checkpoint and the summary against the checkpoint's study, resolved.
  void check(const Plan& plan) const;
};

/// Whether `resume` may change the key.
bool may_change(const std::string& key);

/// The first thing in which the studies differ, in words, leaving out the keys that `ignored` names.
std::optional<std::string> difference(const Plan& a, const Plan& b, bool (*ignored)(const std::string& key));

}  // namespace cogens
