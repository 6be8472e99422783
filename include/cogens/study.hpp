// A study: the keys that its user chose. All others take their defaults when it is run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cogens/error.hpp"

namespace cogens {

using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<double>, std::vector<std::string>>;

/// Keys with their values, in the order of the learner's declaration.
using KeyValues = std::vector<std::pair<std::string, Value>>;

/// The value as TOML.
std::string to_toml(const Value& value);

class Study {
 public:
  struct Setting {
    Value value;
    std::string origin;                         ///< "file:line", if it came from a file
    std::filesystem::path directory;            ///< what a relative path is relative to
    std::optional<std::string> bare_word = {};  ///< as it was assigned, for a key that takes text and a word such as 42

    bool built_in = false;  ///< then it lapses if changes to the study leave it without effect

    /// The start of a message about it.
    [[nodiscard]] std::string place() const { return origin.empty() ? "" : origin + ": "; }
  };

  Study() = default;

  /// A built-in study by name, or else a TOML file.
  explicit Study(const std::string& name_or_path);

  /// Sets a dotted key such as "learning.rate". Keys and values are checked when the study is run.
  Study& set(const std::string& key, Value value);

  /// Applies "KEY=VALUE", where VALUE is TOML or a bare word.
  Study& assign(const std::string& assignment);

  [[nodiscard]] const std::map<std::string, Setting>& settings() const { return settings_; }

 private:
  std::map<std::string, Setting> settings_;
};

}  // namespace cogens
