#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "cogens/run.hpp"

namespace cogens::test {

using Assignments = std::vector<std::string>;

Study study(const std::string& name, const Assignments& assignments = {});

/// Runs on the `cpu` backend.
CellResult run_cell(const std::string& name, const Assignments& assignments);

inline const Share& share(const CellResult& cell, const std::string& name) { return cell.share(name); }
inline const Estimate& metric(const CellResult& cell, const std::string& name) { return cell.metric(name); }
const CurvePoint& curve(const CellResult& cell, const std::string& quantity, std::uint64_t step);

/// Within four combined standard errors of an independent figure. That of a share is taken at the pooled share, so that
/// a figure of 100% still has one. A mean was rounded to a multiple of `digit`, which adds a uniform error.
void expect_share(const Share& ours, double theirs, double their_agents);
void expect_mean(const Estimate& ours, double theirs, double their_count, double digit);

/// summary.json without its `run` block, and the curves: all that must not depend on how a study is run.
std::string findings(Result result);

/// The same of a results folder, with its other tables and its rows.
std::string findings_in(const std::filesystem::path& folder);

/// Whether `action` throws an InputError whose message has every one of `words`.
testing::AssertionResult refuses(const std::function<void()>& action, const std::vector<std::string>& words);

/// A file of outside data, from the folder in COGENS_TEST_DATA; empty if that is not set.
std::filesystem::path outside_data(const std::string& name);

#define SKIP_WITHOUT_OUTSIDE_DATA() \
  if (cogens::test::outside_data("").empty()) GTEST_SKIP() << "set COGENS_TEST_DATA to a folder of outside data"

std::string read_text(const std::filesystem::path& path);
std::vector<std::string> split(const std::string& text, char separator);

/// CSV without quotes, under a header.
class Table {
 public:
  explicit Table(const std::string& csv);
  [[nodiscard]] std::size_t size() const { return rows_.size() - 1; }
  [[nodiscard]] const std::string& text(std::size_t row, const std::string& column) const;
  double operator()(std::size_t row, const std::string& column) const { return std::stod(text(row, column)); }

 private:
  std::vector<std::vector<std::string>> rows_;
};

/// A temporary folder.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string operator/(const std::string& name) const { return (path_ / name).string(); }
  std::string write(const std::string& name, const std::string& text) const;  // NOLINT(modernize-use-nodiscard)

 private:
  std::filesystem::path path_;
};

}  // namespace cogens::test
