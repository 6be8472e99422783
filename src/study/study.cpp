// Studies from TOML files, assignments and the learners' built-in lists.
#include "cogens/study.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <optional>
#include <sstream>

#include "cogens/learner.hpp"
#include "study/files.hpp"

namespace cogens {
namespace {

template <class T>
std::optional<Value> list_of(const toml::array& array) {
  std::vector<T> items;
  for (const toml::node& node : array) {
    const std::optional<T> item = node.is_boolean() ? std::nullopt : node.value<T>();
    if (!item) return std::nullopt;
    items.push_back(*item);
  }
  return items;
}

/// Nothing for a date, a table or a mixed list, which no key takes.
std::optional<Value> value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  const toml::array* array = node.as_array();
  if (array == nullptr) return std::nullopt;
  const std::optional<Value> numbers = list_of<double>(*array);
  return numbers ? numbers : list_of<std::string>(*array);
}

std::map<std::string, Study::Setting> read_study(const std::filesystem::path& path) {
  toml::table root;
  try {
    root = toml::parse(read_file(path, 4));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: {}; a study is a TOML file in UTF-8, as `cogens show oldl` prints",
                                 path.string(), error.source().begin.line, error.description()));
  }
  std::map<std::string, Study::Setting> settings;
  std::vector<std::pair<std::string, const toml::table*>> tables{{"", &root}};
  while (!tables.empty()) {
    const auto [prefix, table] = tables.back();
    tables.pop_back();
    for (const auto& [name, node] : *table) {
      const std::string key = prefix + std::string(name.str());
      if (node.is_table()) {
        tables.emplace_back(key + ".", node.as_table());
        continue;
      }
      const std::string origin = fmt::format("{}:{}", path.string(), node.source().begin.line);
      const std::optional<Value> value = value_of(node);
      if (!value) {
        throw InputError(fmt::format("{}: {} must be a number, text, true, false, or a list of one kind", origin, key));
      }
      if (!settings.emplace(key, Study::Setting{*value, origin, path.parent_path()}).second) {
        throw InputError(fmt::format("{}: {} is set twice; remove one", origin, key));
      }
    }
  }
  if (settings.empty())
    throw InputError(fmt::format("{} sets no key; start from what `cogens show oldl` prints", path.string()));
  return settings;
}

struct TomlText {
  std::string operator()(const std::string& text) const {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
    return out.str();
  }

  template <class T>
  std::string operator()(const std::vector<T>& items) const {
    std::string text;
    for (const T& item : items) text += (text.empty() ? "" : ", ") + (*this)(item);
    return "[" + text + "]";
  }

  template <class T>
  std::string operator()(const T& scalar) const {
    return fmt::to_string(scalar);
  }
};

}  // namespace

std::string to_toml(const Value& value) { return std::visit(TomlText{}, value); }

Study::Study(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const Learner& learner : learners()) {
    for (const BuiltInStudy& built_in : learner.studies) {
      names.push_back(built_in.name);
      if (built_in.name != name_or_path) continue;
      set("learner", learner.name);
      for (const auto& [key, value] : built_in.settings) set(key, value).settings_[key].built_in = true;
      return;
    }
  }
  if (std::error_code error; !std::filesystem::exists(name_or_path, error) && !error) {
    throw InputError(fmt::format("there is no study {}; give the path of a TOML file, or one of {}", name_or_path,
                                 fmt::join(names, ", ")));
  }
  settings_ = read_study(name_or_path);
}

Study& Study::set(const std::string& key, Value value) {
  settings_[key] = {std::move(value), "", ""};
  return *this;
}

Study& Study::assign(const std::string& assignment) {
  const auto trimmed = [](const std::string& text) {
    const std::size_t first = text.find_first_not_of(' ');
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
  };
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("{} has no value; write KEY=VALUE, as in learning.rate=1e-5", assignment));
  }
  const std::string text = trimmed(assignment.substr(equals + 1));
  std::optional<Value> value;
  try {
    // The brackets keep a '#' or a line break in the text from cutting it short.
    const toml::table parsed = toml::parse("value = [" + text + "]");
    const toml::array& items = *parsed["value"].as_array();
    if (parsed.size() == 1 && items.size() == 1) value = value_of(items[0]);
  } catch (const toml::parse_error&) {
    value = std::nullopt;
  }
  settings_[trimmed(assignment.substr(0, equals))] = {value.value_or(text), "", "", text};
  return *this;
}

}  // namespace cogens
