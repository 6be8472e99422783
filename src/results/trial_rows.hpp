// trials.npy: an array of agents by steps, with a field for each recorded column. Its rows are those of agents.npy.
#pragma once

#include <span>

#include "results/ledger.hpp"
#include "study/plan.hpp"

namespace cogens {

/// Turns the words that the kernels wrote into the file's values, given the steps that each agent took. A whole number
/// is -1 after an agent's last step, and any other is NaN. Returns the sum of the words.
u64 complete_trials(const Cell& cell, std::span<const u32> steps, std::span<u32> trials);

class TrialFormat {
 public:
  /// The study must record trials.
  explicit TrialFormat(const Plan& plan);

  /// The header's length does not depend on `agents`.
  [[nodiscard]] std::string npy_header(u64 agents) const;
  [[nodiscard]] std::size_t row_bytes() const { return std::size_t{steps_} * columns_.size() * sizeof(u32); }

  /// Of the agents in a ledger.
  [[nodiscard]] TrialsInfo info(const Ledger& ledger) const;

  /// What the array will hold, and its size, in words.
  [[nodiscard]] std::string description(double agents) const;

 private:
  std::vector<Column> columns_;
  u32 steps_;
};

inline std::string_view bytes_of(std::span<const u32> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace cogens
