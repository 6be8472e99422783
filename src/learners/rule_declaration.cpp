#include "cogens/rule_declaration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "study/cell.hpp"

namespace cogens {
namespace {

/// Names become keys of TOML and JSON, and columns of CSV and NPY files.
class Names {
 public:
  explicit Names(std::string kind) : kind_(std::move(kind)) {}

  void add(const std::string& name) {
    constexpr auto allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    if (name.empty() || name.find_first_not_of(allowed) != std::string::npos) {
      throw std::logic_error(
          fmt::format("a rule's {} is called \"{}\"; use letters, digits, underscores and dots", kind_, name));
    }
    if (!taken_.insert(name).second)
      throw std::logic_error(fmt::format("a rule's {} is called {}, which is taken; rename it", kind_, name));
  }

 private:
  std::string kind_;
  std::set<std::string> taken_;
};

void check_names(const Model& model) {
  Names outcomes("outcome");
  for (const std::string& name : model.outcomes) outcomes.add(name);
  Names columns("curve");
  for (const char* name : {"step", "running"}) columns.add(name);
  for (const Column& column : model.trace) columns.add(column.name);
  for (const Column& column : model.curves) columns.add(column.name);
}

}  // namespace

template <class T>
T RuleKeys::read(Key key, const T& usual) {
  key.usual = usual;
  keys_.push_back(key);
  if (settings_ == nullptr) return usual;
  Names names("key");  // only now, since the general keys name the learners
  for (const Key& general : general_keys()) names.add(general.name);
  names.add(key.name);
  return settings_->get<T>(key.name);
}

void RuleKeys::operator()(bool& member, const char* name, bool usual, const char* help) {
  member = read({name, Key::Type::flag, {}, help}, usual);
}

void RuleKeys::operator()(u32& member, const char* name, u32 usual, u32 min, u32 max, const char* help) {
  member = static_cast<u32>(read({name, Key::Type::integer, {}, help, 1.0 * min, 1.0 * max}, std::int64_t{usual}));
}

void RuleKeys::operator()(float& member, const char* name, double usual, double min, double max, const char* help) {
  member = static_cast<float>(read({name, Key::Type::real, {}, help, min, max}, usual));
}

void RuleKeys::read_list(std::span<float> member, const Key& key, const std::vector<double>& usual) {
  const std::vector<double> values = read(key, usual);
  if (values.size() != member.size()) {
    if (settings_ != nullptr) settings_->refuse(key.name, fmt::format("; give {} numbers", member.size()));
    throw std::logic_error(fmt::format("the default of a rule's {} must have {} numbers", key.name, member.size()));
  }
  std::ranges::transform(values, member.begin(), [](double x) { return static_cast<float>(x); });
}

std::vector<Key> RuleKeys::all(u32 horizon) const {
  std::vector<Key> keys = keys_;
  keys.push_back({.name = "stop.until",
                  .type = Key::Type::choice,
                  .usual = "outcome",
                  .help = "Stop at the first outcome, or go on to the horizon and take the outcome that holds there.",
                  .choices = {"outcome", "horizon"}});
  keys.push_back({"stop.max_steps", Key::Type::integer, horizon,
                  "The horizon. An agent that has reached no outcome by then is censored.", 1, max_horizon});
  Names names("key");
  Study defaults;
  for (const Key& key : keys) {
    names.add(key.name);
    defaults.set(key.name, key.usual.value_or(Value{}));
  }
  try {
    const Settings checked(defaults, keys);
  } catch (const InputError& error) {
    throw std::logic_error(fmt::format("a rule's default for {}", error.what()));
  }
  return keys;
}

void RuleOutputs::operator()(const char* outcome, bool /*reached*/, bool right) {
  if (right) model_.best_outcomes.push_back(outcomes());
  model_.outcomes.emplace_back(outcome);
}

void RuleOutputs::operator()(const char* curve, float /*value*/, float low, float high) {
  const float scale = CurveRange{low, high}.scale();
  if (!std::isnormal(scale) || scale < 0) {
    throw InputError(fmt::format(
        "the curve {} runs from {} to {} with these keys; it needs a finite range, low to high", curve, low, high));
  }
  model_.curves.push_back({curve, Column::Type::fixed, 1.0 / scale, low});
  model_.curves.back().range = {low, high};
}

Model RuleOutputs::model(Settings& settings, int draws) const {
  Model model = model_;
  for (int draw = 1; draw <= draws; ++draw) model.trace.push_back({fmt::format("draw_{}", draw), Column::Type::real});
  model.outcomes.insert(model.outcomes.end(), {"out_of_range", "censored"});
  model.failures = 2;
  model.trace.push_back({.name = "outcome", .type = Column::Type::label, .labels = model.outcomes});
  model.trace.back().labels.back().clear();  // until the horizon, it is only undecided
  check_names(model);

  Breakdown endings{.title = "at each agent's end", .row_title = {}, .rows = {}, .quantities = {}};
  for (Column column : model.curves) {
    column.name.insert(0, "final_");
    endings.quantities.push_back(column.name);
    model.record.push_back(std::move(column));
  }
  if (!model.curves.empty()) model.layout.tables = {endings};
  model.layout.heading_keys = {"seed"};
  model.layout.best_remark = "right";

  model.time_name = "steps";
  model.horizon = static_cast<u32>(settings.get<std::int64_t>("stop.max_steps"));
  model.stops = settings.get<std::string>("stop.until") == "outcome";
  if (!model.stops) model.judge_at_end();
  model.usual_mark_spacing = 10;
  model.tables = {Row{}};
  return model;
}

}  // namespace cogens
