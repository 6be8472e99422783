#pragma once

#include <set>

#include "results/tables.hpp"

namespace cogens::cli {

/// A result as tables for the terminal. It takes the cells as they come.
class Report {
 public:
  void add(const SomeCells& some);
  std::string take_text(const Result& result);

 private:
  [[nodiscard]] std::string heading(const Result& result) const;
  [[nodiscard]] std::string run_lines(const Result& result) const;

  std::uint64_t cells_ = 0, agents_ = 0, steps_ = 0;
  std::vector<std::string> heading_keys_;
  std::set<std::string> told_;  ///< of data files
  std::string data_lines_, findings_;
  TextTable sweep_;
};

}  // namespace cogens::cli
