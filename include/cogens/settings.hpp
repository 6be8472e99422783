// A learner's keys, and a study's values for them once checked.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cogens/parameter.hpp"
#include "cogens/study.hpp"

namespace cogens {

class Memo;
struct Population;
class Settings;

/// Something that may hold of a study's keys, with the words in which the manual says so.
struct Condition {
  std::string words;
  std::function<bool(const Settings&)> holds;

  Condition operator&&(const Condition& other) const;
};

/// That the study gives this key.
Condition with(const std::string& key);
Condition with_phases();

struct Key {
  enum class Type : std::uint8_t { flag, integer, real, choice, text, path, integers, reals, names };

  std::string name;
  Type type;
  std::optional<Value> default_value;  ///< unless one of the `cases` holds
  std::string help;
  double min = 0, max = 0;                ///< of a number, or of each in a list; inclusive
  std::vector<std::string> choices = {};  ///< for a path, the names that stand for no file
  std::string remark = {};                ///< when the key applies, or how its default depends on what a file holds
  std::string kept_as = {};               ///< for a path, what a results folder calls its copy of the file

  struct Case {
    Condition condition;
    std::string words;
    std::function<Value(const Settings&)> value;
  };
  std::vector<Case> cases = {};  ///< other defaults; the first whose condition holds is taken
  bool individual = false;       ///< a population can give each agent its own value
  bool phased = false;           ///< a phase can change it
  /// Another key and a size: in a study that gives that key, this one takes any number up to that size.
  std::pair<std::string, double> widening = {};

  static Key flag(std::string name, bool by_default, std::string help);
  static Key integer(std::string name, std::optional<std::int64_t> by_default, double min, double max,
                     std::string help);
  static Key real(std::string name, std::optional<double> by_default, double min, double max, std::string help);
  /// The first choice is the default.
  static Key choice(std::string name, std::vector<std::string> choices, std::string help);

  /// These return the key with a further case, or a further remark.
  [[nodiscard]] Key when(Condition condition, const Value& value) const;
  [[nodiscard]] Key when(Condition condition, std::string words, std::function<Value(const Settings&)> formula) const;
  [[nodiscard]] Key noting(const std::string& words) const;

  /// These return the key as one that a population, or a phase, can set.
  [[nodiscard]] Key by_agent() const;
  [[nodiscard]] Key by_phase() const;

  /// The cases and the remark, in words.
  [[nodiscard]] std::string dependence() const;
  /// Whether the value is one of the choices.
  [[nodiscard]] bool offers(const Value& value) const;

  /// What the key accepts, in words: "a number from 0 to 1".
  [[nodiscard]] std::string accepts() const;
};

/// A learner reads its keys from here. What it reads, defaults included, becomes the study as recorded in the results.
class Settings {
 public:
  /// Throws InputError for an unknown key or an unacceptable value.
  Settings(const Study& study, std::shared_ptr<const std::vector<Key>> keys, std::shared_ptr<Memo> memo);
  Settings(const Study& study, std::vector<Key> keys);

  /// Shared with the study's other cells.
  [[nodiscard]] Memo& memo() const { return *memo_; }

  [[nodiscard]] bool given(const std::string& key) const { return given_.contains(in_force(key)); }

  template <class T>
  T get(const std::string& key) {
    return std::get<T>(read(key, std::nullopt));
  }

  /// This form takes a default that depends on what a file holds, or on the prepared learner.
  template <class T>
  T get(const std::string& key, T fallback) {
    return std::get<T>(read(key, Value(std::move(fallback))));
  }

  /// The value that `get` would give. The key does not count as read.
  [[nodiscard]] Value peek(const std::string& key) const;

  /// Reads a key that a population can set. The second form is for a list of numbers.
  Parameter parameter(const std::string& key);
  std::vector<Parameter> parameters(const std::string& key);

  /// Whether the population gives this key, or an element of it, and no phase has replaced that.
  [[nodiscard]] bool is_individual(const std::string& key) const;
  [[nodiscard]] const Population& population() const { return *population_; }

  /// The first step of every phase, beginning with 0. Throws InputError unless they rise, and stay below the horizon.
  std::vector<u32> phase_starts(double horizon);

  /// From now on, keys have the values that they have in this phase.
  void enter_phase(std::size_t phase) { phase_ = phase; }

  /// Whether the present phase itself sets a key that begins so.
  [[nodiscard]] bool phase_sets(const std::string& prefix) const;

  /// Numbers that the learner has found so far, such as a file's rows, for the formulas of defaults.
  std::map<std::string, double> facts;

  /// Throws InputError with "KEY is VALUE" and the explanation, placed at the line that set the key.
  [[noreturn]] void refuse(const std::string& key, const std::string& explanation) const;

  /// The keys that were read. Throws InputError if the study set one that was not, since it would have had no effect.
  [[nodiscard]] KeyValues resolved() const;

 private:
  Value read(const std::string& key, const std::optional<Value>& fallback);

  /// The name under which the study gives a key's value in the present phase.
  [[nodiscard]] std::string in_force(const std::string& key) const;

  /// The population's parameter of this name, which now counts as read, or else one with this value.
  Parameter own_or(const std::string& name, double value);

  std::shared_ptr<Memo> memo_;
  std::shared_ptr<const std::vector<Key>> keys_;
  std::map<std::string, Study::Setting> given_;
  std::map<std::string, Value> read_;
  std::shared_ptr<Population> population_;
  std::size_t phase_ = 0;
};

}  // namespace cogens
