#include "study/cell.hpp"

#include <algorithm>

#include "cogens/numerics/float_environment.hpp"

namespace cogens {
namespace {

using Type = Key::Type;
constexpr double largest_exact = 0x1p53 - 1;  // what JSON readers keep exactly
constexpr u64 most_agents_with_rows = 1'000'000;

Key learner_key() {
  std::vector<std::string> names;
  for (const Learner& learner : learners()) names.push_back(learner.name);
  return {
      .name = "learner", .type = Type::choice, .usual = names.front(), .help = "The learning rule.", .choices = names};
}

/// The first 50 marks are evenly spaced; after that the spacing doubles whenever the step count has.
std::vector<u32> curve_marks(u64 spacing, u32 horizon) {
  std::vector<u32> marks;
  for (u64 step = 0; step < horizon; step += spacing) {
    marks.push_back(static_cast<u32>(step));
    if (step == 50 * spacing) spacing *= 2;
  }
  marks.push_back(horizon);
  return marks;
}

std::vector<u32> read_marks(Settings& settings, const Model& model) {
  const bool enabled = settings.get("curves.enabled", !model.curves.empty());
  if (model.curves.empty()) {
    if (enabled) settings.refuse("curves.enabled", ", but this learner has no curves; remove it");
    return {};
  }
  const auto spacing = static_cast<u64>(settings.get<std::int64_t>("curves.every", model.usual_mark_spacing));
  return enabled ? curve_marks(spacing, model.horizon) : std::vector<u32>{};
}

/// A key of another learner most likely means that `learner` was forgotten.
void check_owners(const Study& study, const Learner& learner) {
  const auto owns = [](const Learner& owner, const std::string& key) {
    return std::ranges::count(owner.keys, key, &Key::name) > 0;
  };
  if (study.settings().contains("learner")) return;
  for (const auto& [key, setting] : study.settings()) {
    for (const Learner& other : learners()) {
      if (owns(learner, key) || !owns(other, key)) continue;
      throw InputError(setting.place() + key + " is not a key of " + learner.name + "; add learner = \"" + other.name +
                       "\"");
    }
  }
}

}  // namespace

std::vector<Key> general_keys() {
  return {
      learner_key(),
      {"agents",
       Type::integer,
       100'000,
       "Independent agents to run.",
       1,
       1e15,
       {},
       "2000 with data.file; 10000 for dynamic logic and 1000 for a mixture; 20000 for artas"},
      {"seed", Type::integer, 1, "Keys every random number.", 0, largest_exact},
      {"first_agent", Type::integer, 0, "The number of the first agent; the others follow it.", 0, 8e15},
      {"curves.enabled", Type::flag, true, "Whether to measure curves over time.", 0, 0, {}, "artas has none"},
      {"curves.every",
       Type::integer,
       std::nullopt,
       "Steps between the first 50 marks of a curve. After those, the spacing doubles whenever the step count has.",
       1,
       4e9,
       {},
       "oldl: 400; sequential-dl: 20, or 400 for a mixture; batch-dl: N; operant: 1 / learning.rate; not for artas"},
      {"output.agents",
       Type::choice,
       "npy",
       "A row for each agent in the results folder; \"csv\" writes both formats.",
       0,
       0,
       {"none", "npy", "csv"},
       "\"none\" above 1000000 agents"},
  };
}

std::vector<Key> keys_of(const Learner& learner) {
  std::vector<Key> keys = general_keys();
  keys.insert(keys.end(), learner.keys.begin(), learner.keys.end());
  return keys;
}

const Learner& learner_of(const Study& study) {
  const auto given = study.settings().find("learner");
  if (given == study.settings().end()) return learners().front();
  const auto* name = std::get_if<std::string>(&given->second.value);
  const auto learner = std::ranges::find(learners(), name != nullptr ? *name : "", &Learner::name);
  if (learner != learners().end()) return *learner;
  throw InputError(given->second.place() + "learner is " + to_toml(given->second.value) + "; it must be " +
                   learner_key().accepts());
}

Cell resolve(const Study& study) {
  const DefaultFloatEnvironment environment;
  const Learner& learner = learner_of(study);
  check_owners(study, learner);
  Settings settings(study, keys_of(learner));
  settings.get<std::string>("learner");

  Cell cell{};
  cell.seed = static_cast<u64>(settings.get<std::int64_t>("seed"));
  cell.model = learner.prepare(settings, cell.seed);
  cell.agents = static_cast<u64>(settings.get("agents", static_cast<std::int64_t>(cell.model.usual_agents)));
  cell.first_agent = static_cast<u64>(settings.get<std::int64_t>("first_agent"));
  cell.marks = read_marks(settings, cell.model);
  cell.curves = !cell.marks.empty();
  if (cell.model.proof) {
    std::vector<u32> marks;
    std::ranges::set_union(cell.marks, cell.model.proof->marks, std::back_inserter(marks));
    cell.marks = std::move(marks);
  }
  const auto rows = settings.get<std::string>("output.agents", cell.agents <= most_agents_with_rows ? "npy" : "none");
  cell.rows = rows == "none" ? AgentRows::none : rows == "npy" ? AgentRows::npy : AgentRows::csv;
  cell.keys = settings.resolved();
  return cell;
}

Cell split_cell(const Cell& cell, const RarePlan& plan) {
  Cell split = cell;
  split.first_agent += u64{1} << 62;  // beyond all plain agents, so that the two estimates are independent
  split.agents = plan.agents;
  split.group = plan.group;
  split.marks = plan.stages;
  split.model.params = plan.params;
  split.model.stops = true;
  return split;
}

}  // namespace cogens
