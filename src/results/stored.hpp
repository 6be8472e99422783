// Reading a results folder.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "study/cell.hpp"

namespace cogens {

class StoredRun {
 public:
  /// Throws InputError for a folder that is missing, damaged or of a newer format.
  explicit StoredRun(std::filesystem::path folder);

  /// As it ran, reading its files from the folder's own copies.
  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] const std::string& backend() const { return backend_; }
  /// That ran, which is fewer than the study's if it was interrupted.
  [[nodiscard]] u64 agents() const { return agents_; }

  /// From the agent's row or, for an example, from the summary. `cell` is the study's.
  [[nodiscard]] std::optional<u64> agent_digest(const Cell& cell, u64 agent) const;

 private:
  void use_kept_files();
  std::filesystem::path folder_;
  Study study_;
  std::string backend_;
  u64 agents_ = 0;
  std::map<u64, u64> examples_;
};

}  // namespace cogens
