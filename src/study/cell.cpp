#include "study/cell.hpp"

#include <algorithm>

#include "cogens/device/float_environment.hpp"
#include "io/reject.hpp"
#include "study/learner_file.hpp"
#include "study/marks.hpp"
#include "study/memo.hpp"
#include "study/population.hpp"
#include "study/trials.hpp"

namespace cogens {
namespace {

constexpr double largest_exact = 0x1p53 - 1;  // what JSON readers keep exactly

Key learner_key() {
  std::vector<std::string> names;
  for (const Learner& learner : learners()) names.push_back(learner.name);
  return {"learner",
          Key::Type::path,
          names.front(),
          "The learning rule: a built-in one, or a Python file that has your own.",
          0,
          0,
          names,
          {},
          learner_copy};
}

void read_curves(Settings& settings, u32 default_spacing, Cell& cell) {
  const std::vector<u32>& needed = cell.schema->marks;
  std::vector<u32> starts;
  starts.reserve(cell.program.later_tasks.size());
  for (const Task& task : cell.program.later_tasks) starts.push_back(task.start);
  if (cell.schema->curves.empty() || cell.program.self_paced) {
    if (settings.get("curves.enabled", !needed.empty()) && needed.empty())
      settings.refuse("curves.enabled", ", but this learner has no curves; remove it");
    cell.kept_marks = std::make_shared<const std::vector<u32>>(needed);
  } else {
    cell.kept_marks = read_marks(settings, default_spacing, cell.program.horizon, starts);
  }
  cell.curves = !cell.kept_marks->empty();
  if (!needed.empty()) {
    std::vector<u32> marks;
    std::ranges::set_union(*cell.kept_marks, needed, std::back_inserter(marks));
    cell.kept_marks = std::make_shared<const std::vector<u32>>(std::move(marks));
  }
  cell.marks = *cell.kept_marks;
}

/// Row n of population.file is agent n's.
void read_agents(Settings& settings, u64 default_agents, Cell& cell) {
  const Population& population = settings.population();
  cell.population = population.used;
  cell.first_agent = static_cast<u64>(settings.get<std::int64_t>("first_agent"));
  u64 by_default = default_agents * (cell.precision ? 1000 : 1);
  if (population.file) {
    cell.program.inputs.push_back(*population.file);
    if (cell.precision || cell.program.rare) {
      settings.refuse(
          population_file,
          fmt::format(", which lists the agents, but {} needs further ones; use distributions, or remove it",
                      cell.precision ? "precision.metric" : "rare.enabled"));
    }
    by_default = cell.most_agents =
        population.listed_agents - std::min<u64>(cell.first_agent, population.listed_agents);
  }
  cell.agents = static_cast<u64>(settings.get("agents", static_cast<std::int64_t>(by_default)));
  if (cell.agents > 0 && cell.agents <= cell.most_agents) return;
  settings.refuse(cell.most_agents == 0 ? "first_agent" : "agents",
                  fmt::format(", but population.file has rows only for agents 0 to {}; lower it, or remove it",
                              population.listed_agents - 1));
}

void read_output(Settings& settings, Cell& cell) {
  cell.trials = read_trial_plan(settings, *cell.schema, cell.program);
  const bool needed = cell.trials.steps > 0;
  const auto rows =
      settings.get<std::string>("output.agents", needed || cell.agents <= most_agents_with_rows ? "npy" : "none");
  if (needed && rows == "none")
    settings.refuse("output.agents", ", but the rows say which agent each row of trials.npy is; remove it");
  cell.rows = rows == "none" ? AgentRows::none : rows == "npy" ? AgentRows::npy : AgentRows::csv;
}

std::optional<Precision> read_precision(Settings& settings, const PreparedLearner& prepared) {
  if (!settings.given("precision.metric")) return std::nullopt;
  const auto metric = settings.get<std::string>("precision.metric");
  std::vector<std::string> shares = prepared.schema.outcomes;
  std::vector<std::string> means;
  if (!prepared.schema.best_outcomes.empty()) shares.insert(shares.begin(), "wrong");
  if (!prepared.schema.time_name.empty()) means.push_back(prepared.schema.time_name);
  for (const Column& column : prepared.schema.record) {
    if (column.type == Column::Type::flag) shares.push_back(column.name);
    if (column.type == Column::Type::fixed || column.type == Column::Type::whole) means.push_back(column.name);
  }
  const bool is_share = std::ranges::count(shares, metric) > 0;
  if (!is_share && std::ranges::count(means, metric) == 0) {
    settings.refuse("precision.metric",
                    fmt::format("; choose a share ({:.400}) or a mean ({:.400})",
                                fmt::to_string(fmt::join(shares, ", ")), fmt::to_string(fmt::join(means, ", "))));
  }
  if (metric == "wrong" && prepared.program.rare)
    settings.refuse("precision.metric", ", which rare.enabled estimates from rare.agents instead; remove one of them");
  if (!settings.given("precision.half_width"))
    settings.refuse("precision.metric", "; also set precision.half_width, to say how narrow its interval must be");
  return Precision{metric, is_share, settings.get<double>("precision.half_width"),
                   settings.get<bool>("precision.relative")};
}

/// A key of another learner most likely means that `learner` was forgotten.
void check_owners(const Study& study, const Learner& learner) {
  const auto owns = [](const Learner& owner, const std::string& key) {
    return std::ranges::count(owner.keys, key, &Key::name) > 0;
  };
  const bool chosen = study.settings().contains("learner");
  for (const auto& [key, setting] : study.settings()) {
    for (const Learner& other : learners()) {
      if (owns(learner, key) || !owns(other, key) || (chosen && setting.may_lapse)) continue;
      reject("{}{} is not a key of {}, but of {}; {} learner = \"{}\"", setting.place(), key, learner.name, other.name,
             chosen ? "remove it, or set" : "add", other.name);
    }
  }
}

}  // namespace

std::vector<Key> general_keys() {
  const std::string own = "the learner's own, which `cogens show STUDY` prints";
  const std::string with_metric = "only with precision.metric";
  // clang-format off
  std::vector<Key> keys{
      learner_key(),
      Key::integer("agents", {}, 1, 1e15, "Independent agents to run in each cell; with a precision, the most.").noting(own + "; 1000 times as many with a precision; the rows of population.file"),
      Key::integer("seed", 1, 0, largest_exact, "The seed of every random number."),
      Key::integer("first_agent", 0, 0, 8e15, "The number of the first agent; the others follow it."),
      {population_file, Key::Type::path, {}, "A table with a row of values for each agent, and a column for each key that differs between them.", 0, 0, {}, {}, "population.txt"},
      Key::choice("output.agents", {"npy", "none", "csv"}, "A row for each agent in the results folder; \"csv\" writes both formats.").noting(fmt::format("\"none\" above {} agents in all, unless output.trials is set", most_agents_with_rows)),
      {"precision.metric", Key::Type::text, {}, "Run until the 95% interval of this share or mean is narrow enough."},
      Key::real("precision.half_width", {}, 1e-12, 1e12, "Half the width that the interval may have.").noting(with_metric),
      Key::flag("precision.relative", false, "Whether that is a share of the estimate.").noting(with_metric),
  };
  // clang-format on
  for (const std::vector<Key>& more : {curve_keys(), trial_keys()}) keys.insert(keys.end(), more.begin(), more.end());
  return keys;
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
  if (given->second.graph || (name != nullptr && name->ends_with(".json"))) return learner_in_file(given->second);
  if (name != nullptr && python_file_in(*name))
    reject("{}the graph of the learner {} is missing; restore {} in its results folder", given->second.place(), *name,
           learner_copy);
  throw InputError(given->second.place() + "learner is " + to_toml(given->second.value) + "; it must be " +
                   learner_key().accepts());
}

Cell resolve(const Study& study, std::shared_ptr<Memo> memo) {
  const DefaultFloatEnvironment environment;
  const Learner& learner = learner_of(study);
  check_owners(study, learner);
  if (!memo) memo = std::make_shared<Memo>();
  Settings settings(study, memo->once(fmt::to_string(fmt::ptr(&learner)), [&] { return keys_of(learner); }), memo);
  settings.get<std::string>("learner");

  Cell cell{};
  cell.seed = static_cast<u64>(settings.get<std::int64_t>("seed"));
  PreparedLearner prepared = learner.prepare(settings, cell.seed);
  cell.precision = read_precision(settings, prepared);
  cell.schema = std::make_shared<const Schema>(std::move(prepared.schema));
  cell.program = std::move(prepared.program);
  cell.analyses = std::move(prepared.analyses);
  if (prepared.data) cell.data = std::make_shared<const DataReport>(std::move(*prepared.data));
  cell.default_verified_agents = prepared.default_verified_agents;
  read_agents(settings, prepared.default_agents, cell);
  read_curves(settings, prepared.default_mark_spacing, cell);
  read_output(settings, cell);
  cell.keys = settings.resolved();
  return cell;
}

Settings settings_of(const Study& study) { return {study, keys_of(learner_of(study))}; }

std::string candidates_text(const Study& study) {
  const DefaultFloatEnvironment environment;
  const Learner& learner = learner_of(study);
  if (learner.candidates == nullptr) reject("{} has no candidates; name a study of a learner that has", learner.name);
  Settings settings = settings_of(study);
  return learner.candidates(settings);
}

const Value* find_value(const KeyValues& values, const std::string& key) {
  const auto found = std::ranges::find(values, key, &KeyValues::value_type::first);
  return found == values.end() ? nullptr : &found->second;
}

}  // namespace cogens
