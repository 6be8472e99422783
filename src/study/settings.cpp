#include "cogens/settings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/files.hpp"
#include "io/reject.hpp"
#include "study/memo.hpp"
#include "study/phases.hpp"
#include "study/population.hpp"

namespace cogens {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// The part after the last dot counts double, since a right name in the wrong table is the commonest slip.
const Key& nearest(const std::vector<Key>& keys, std::string_view name) {
  const auto leaf = [](std::string_view key) { return key.substr(key.rfind('.') + 1); };
  return *std::ranges::min_element(keys, {}, [&](const Key& key) {
    return edit_distance(key.name, name) + 3 * edit_distance(leaf(key.name), leaf(name));
  });
}

bool in_range(const Key& key, double x) {
  const bool whole = key.type == Key::Type::integer || key.type == Key::Type::integers;
  return x >= key.min && x <= key.max && (!whole || x == std::floor(x));
}

std::optional<Value> accepted_number(const Key& key, const Value& value) {
  const auto* integer = std::get_if<std::int64_t>(&value);
  const auto* real = std::get_if<double>(&value);
  if (value == Value("inf")) return accepted_number(key, std::numeric_limits<double>::infinity());  // as in JSON
  if (integer == nullptr && real == nullptr) return std::nullopt;
  const double x = real != nullptr ? *real : static_cast<double>(*integer);
  if (!in_range(key, x)) return std::nullopt;
  return key.type == Key::Type::integer ? Value(static_cast<std::int64_t>(x)) : Value(x);
}

std::optional<Value> accepted_flag(const Value& value) {
  if (value == Value(true) || value == Value(1)) return true;
  if (value == Value(false) || value == Value(0)) return false;
  return std::nullopt;
}

/// Numbers are taken as their text.
std::optional<Value> accepted_names(const Value& value) {
  if (std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value))
    return std::vector{to_toml(value)};
  if (const auto* numbers = std::get_if<std::vector<double>>(&value)) {
    std::vector<std::string> names(numbers->size());
    std::ranges::transform(*numbers, names.begin(), [](double number) { return fmt::to_string(number); });
    return names;
  }
  if (std::holds_alternative<std::vector<std::string>>(value)) return value;
  if (const auto* name = std::get_if<std::string>(&value)) return std::vector{*name};
  return std::nullopt;
}

/// The value in the key's own type, if the key accepts it.
std::optional<Value> accepted(const Key& key, const Study::Setting& setting) {
  const Value& value = setting.value;
  const auto* text = std::get_if<std::string>(&value);
  const auto* numbers = std::get_if<std::vector<double>>(&value);
  const auto value_if = [&](bool acceptable) { return acceptable ? std::optional(value) : std::nullopt; };
  switch (key.type) {
    case Key::Type::flag:
      return accepted_flag(value);
    case Key::Type::integer:
    case Key::Type::real:
      return accepted_number(key, value);
    case Key::Type::choice:
      return value_if(key.offers(value));
    case Key::Type::text:
      if (text == nullptr) return setting.bare_word;
      return value;
    case Key::Type::path:
      if (key.offers(value)) return value;
      if (text == nullptr || text->empty()) return std::nullopt;
      return setting.path(*text);
    case Key::Type::integers:
    case Key::Type::reals:
      return value_if(numbers != nullptr && std::ranges::all_of(*numbers, [&](double x) { return in_range(key, x); }));
    case Key::Type::names:
      return accepted_names(value);
  }
  return std::nullopt;
}

std::string shown(const Value& value) {
  constexpr std::size_t longest = 100;
  const std::string text = to_toml(value);
  return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

/// A study can widen keys, and add those of its phases and distributions. Copying them is slow, and seldom needed.
std::shared_ptr<const std::vector<Key>> as_given(std::shared_ptr<const std::vector<Key>> declared,
                                                 const Study::Table& given) {
  const auto is_widened = [&](const Key& key) { return given.contains(key.widening.first); };
  const auto adds_key = [](const auto& entry) { return is_phase_key(entry.first) || is_distribution_key(entry.first); };
  if (std::ranges::none_of(*declared, is_widened) && std::ranges::none_of(given, adds_key)) return declared;
  std::vector<Key> keys = *declared;
  for (Key& key : keys) {
    if (is_widened(key)) key.min = -(key.max = key.widening.second);
  }
  for (const auto& entry : given) {
    if (!adds_key(entry)) continue;
    const auto declare = is_phase_key(entry.first) ? declare_phase_key : declare_distribution_key;
    if (std::optional<Key> key = declare(entry.first, keys, entry.second.place())) keys.push_back(std::move(*key));
  }
  return std::make_shared<const std::vector<Key>>(std::move(keys));
}

}  // namespace

std::string Study::Setting::path(const std::string& text) const { return (directory / with_home(text)).string(); }

Settings::Settings(const Study& study, std::vector<Key> keys)
    : Settings(study, std::make_shared<const std::vector<Key>>(std::move(keys)), std::make_shared<Memo>()) {}

Settings::Settings(const Study& study, std::shared_ptr<const std::vector<Key>> keys, std::shared_ptr<Memo> memo)
    : memo_(std::move(memo)),
      keys_(as_given(std::move(keys), study.settings())),
      given_(study.settings()),
      population_(std::make_shared<Population>()) {
  std::erase_if(given_, [&](const auto& entry) {
    return entry.second.may_lapse && std::ranges::count(*keys_, entry.first, &Key::name) == 0;
  });
  for (auto& [name, setting] : given_) {
    const auto key = std::ranges::find(*keys_, name, &Key::name);
    if (key == keys_->end()) {
      const std::string start = name.substr(0, 200);
      reject("{}unknown key {}; the nearest is {}, and `cogens show --keys` lists them all", setting.place(), start,
             nearest(*keys_, is_distribution_key(name) ? start.substr(0, start.rfind('.')) : start).name);
    }
    const std::optional<Value> value = accepted(*key, setting);
    if (!value) refuse(name, "; it must be " + key->accepts());
    setting.value = *value;
  }
  *population_ = read_population(given_, *keys_, *memo_);
}

Value Settings::peek(const std::string& key) const {
  if (given(key)) return given_.at(in_force(key)).value;
  const auto declared = std::ranges::find(*keys_, key, &Key::name);
  if (declared == keys_->end()) throw std::logic_error("no key is declared as " + key);
  for (const Key::Case& each : declared->cases) {
    if (each.condition.holds(*this)) return each.value(*this);
  }
  const std::optional<Value>& value = declared->default_value;
  if (!value) throw std::logic_error("no default is declared for " + key);
  return *value;
}

Value Settings::read(const std::string& key, const std::optional<Value>& fallback) {
  Value value = fallback && !given(key) ? *fallback : peek(key);
  if (phase_ == 0 || !read_.contains(in_force(key))) read_[in_force(key)] = value;
  return value;
}

void Settings::refuse(const std::string& key, const std::string& explanation) const {
  std::string name = in_force(key);
  if (is_individual(key)) name = population_->members.lower_bound(key)->second.key;
  const Study::Setting setting = given_.contains(name) ? given_.at(name) : Study::Setting{read_.at(name), "", ""};
  reject("{}{} is {}{}", setting.place(), name, shown(setting.value), explanation);
}

KeyValues Settings::resolved() const {
  for (const auto& [name, member] : population_->members) {
    if (member.key == population_file && !population_->used_names.contains(name))
      refuse(member.key, fmt::format(", whose column {} has no effect in this study; remove that", name));
  }
  KeyValues values;
  for (const Key& key : *keys_) {
    if (const auto value = read_.find(key.name); value != read_.end()) {
      values.emplace_back(*value);
    } else if (given(key.name) && !given_.at(key.name).may_lapse) {
      refuse(key.name, fmt::format(", but it has no effect in this study{}; remove it",
                                   key.remark.empty() ? "" : " (" + key.remark + ")"));
    }
  }
  return values;
}

}  // namespace cogens
