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

const Share& share(const CellResult& cell, const std::string& outcome);
const CurvePoint& curve(const CellResult& cell, const std::string& quantity, std::uint64_t step);

/// summary.json without its `run` block, and the curves: all that must not depend on how a study is run.
std::string findings(Result result);

/// Whether `action` throws an InputError whose message has every one of `words`.
testing::AssertionResult refuses(const std::function<void()>& action, const std::vector<std::string>& words);

/// A file of outside data, from the folder in COGENS_TEST_DATA; empty if that is not set.
std::filesystem::path outside_data(const std::string& name);

#define SKIP_WITHOUT_OUTSIDE_DATA() \
  if (cogens::test::outside_data("").empty()) GTEST_SKIP() << "set COGENS_TEST_DATA to a folder of outside data"

std::string read_text(const std::filesystem::path& path);
std::vector<std::string> split(const std::string& text, char separator);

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
