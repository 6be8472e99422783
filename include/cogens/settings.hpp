// A learner's keys, and a study's values for them once checked.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cogens/study.hpp"

namespace cogens {

struct Key {
  enum class Type : std::uint8_t { flag, integer, real, choice, text, path, integers, reals, names };

  std::string name;
  Type type;
  std::optional<Value> usual;  ///< the default, unless `follows` says otherwise
  std::string help;
  double min = 0, max = 0;                ///< of a number, or of each in a list; inclusive
  std::vector<std::string> choices = {};  ///< for a path, the names that stand for no file
  std::string follows = {};  ///< in words, how the default, or whether the key applies, depends on other keys
  std::string kept_as = {};  ///< for a path, what a results folder calls its copy of the file

  /// Whether the value is one of the choices.
  [[nodiscard]] bool offers(const Value& value) const;

  /// What the key accepts, in words: "a number from 0 to 1".
  [[nodiscard]] std::string accepts() const;
};

/// A learner reads its keys from here. What it reads, defaults included, becomes the study as recorded in the results.
class Memo;

class Settings {
 public:
  /// Throws InputError for an unknown key or an unacceptable value.
  Settings(const Study& study, std::vector<Key> keys, std::shared_ptr<Memo> memo = nullptr);

  /// Shared with the study's other cells.
  [[nodiscard]] Memo& memo() const { return *memo_; }

  [[nodiscard]] bool given(const std::string& key) const { return given_.contains(key); }

  template <class T>
  T get(const std::string& key) {
    return std::get<T>(read(key, std::nullopt));
  }

  /// With a default that follows other keys.
  template <class T>
  T get(const std::string& key, T fallback) {
    return std::get<T>(read(key, Value(std::move(fallback))));
  }

  /// Throws InputError with "KEY is VALUE" and the explanation, placed at the line that set the key.
  [[noreturn]] void refuse(const std::string& key, const std::string& explanation) const;

  /// The keys that were read. Throws InputError if the study set one that was not, since it would have had no effect.
  [[nodiscard]] KeyValues resolved() const;

 private:
  const Value& read(const std::string& key, const std::optional<Value>& fallback);

  std::shared_ptr<Memo> memo_;
  std::vector<Key> keys_;
  std::map<std::string, Study::Setting> given_;
  std::map<std::string, Value> read_;
};

}  // namespace cogens
