#include "results/study_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cogens {
namespace {

using Files = std::map<std::string, std::string>;

std::string value_text(const std::string& key, const Study::Setting& setting, const Files& copies) {
  const auto* text = std::get_if<std::string>(&setting.value);
  if (text == nullptr || !is_file_key(key)) return to_toml(setting.value);
  const std::string path = setting.path(*text);
  const auto copy = copies.find(path);
  return to_toml(copy == copies.end() ? *text : copy->second);
}

std::string sweep_text(const Study& study, const Files& copies) {
  std::string text = study.axes().empty() ? "" : "\n[sweep]\n";
  for (const Study::Axis& axis : study.axes()) {
    std::vector<std::string> values;
    values.reserve(axis.values.size());
    for (const Study::Setting& setting : axis.values) values.push_back(value_text(axis.key, setting, copies));
    text += fmt::format("{} = [{}]\n", to_toml(axis.key), fmt::join(values, ", "));
  }
  if (!study.variants().empty()) text += "\n[variants]\n";
  for (const Study::Variant& variant : study.variants()) {
    std::vector<std::string> changes;
    changes.reserve(variant.changes.size());
    for (const auto& [key, setting] : variant.changes)
      changes.push_back(fmt::format(" {} = {}", to_toml(key), value_text(key, setting, copies)));
    text += fmt::format("{} = {{{} }}\n", to_toml(variant.name), fmt::join(changes, ","));
  }
  return text;
}

}  // namespace

std::string study_text(const Plan& plan, Paths paths) {
  Files copies = plan.files();
  for (auto& [path, name] : copies) name = paths == Paths::of_copies ? name : path;
  std::string text;
  for (auto [key, setting] : plan.study().settings()) {
    const Value* resolved = nullptr;
    for (std::size_t index = 0; index < plan.size() && resolved == nullptr; ++index)
      resolved = plan.keys(index).find(key);
    if (resolved == nullptr) continue;  // it lapsed
    if (std::holds_alternative<std::string>(*resolved) && !std::holds_alternative<std::string>(setting.value))
      setting.value = setting.bare_word.value_or("");
    text += fmt::format("{} = {}\n", key, value_text(key, setting, copies));
  }
  return text + sweep_text(plan.study(), copies);
}

}  // namespace cogens
