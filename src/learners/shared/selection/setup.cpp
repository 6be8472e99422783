#include "learners/shared/selection/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "learners/shared/experiment/phase_log.hpp"
#include "learners/shared/experiment/regret.hpp"
#include "learners/shared/selection/proof_check.hpp"
#include "learners/shared/selection/proof_setup.hpp"
#include "learners/shared/selection/rare.hpp"
#include "learners/shared/selection/splitting_setup.hpp"
#include "learners/shared/selection/theory.hpp"

namespace cogens {
namespace {

// The smallest quantities that the urn resolves. Its total is at least 2^29, so the smallest step is still 500 units,
// and its bias under 1e-5.
constexpr double min_step = 1e-6;
constexpr double min_prior = 1e-6;
constexpr double max_threshold = 1 - 1e-7;

std::string envelope_problem(const SelectionSpec& spec, double typical_reward, u32 end) {
  const double step = std::min(spec.rate.small * typical_reward, spec.max_step);
  if (typical_reward == 0) return "every reward is 0, so nothing can be learned; raise learning.cutoff";
  if (spec.rate.trait.high > 0 && step < min_step) {
    return fmt::format(
        "learning.rate is {}{}, so a typical step is {:.3g}, and below {} the integer weights would round steps with a "
        "bias; raise it to {:.2g} or more",
        spec.rate.small, spec.rate.varies() ? " or less for one agent in a thousand" : "", step, min_step,
        typical_reward == 1 ? min_step : 1.1 * min_step / typical_reward);
  }
  if (const double longest = longest_horizon(spec, typical_reward); spec.rate.trait.high > 0 && end > longest) {
    return fmt::format(
        "with learning.decay_steps = {}, a typical step falls below {} before the horizon, and the integer weights "
        "would round it with a bias; the longest horizon that fits is {:.0f} steps{}, so lower it, or raise "
        "learning.decay_steps",
        spec.decay.steps.small, min_step, longest,
        spec.steps_per_time == 1 ? "" : fmt::format(" ({:.4g} {})", longest / spec.steps_per_time, spec.time_name));
  }
  if (spec.threshold.large > max_threshold) {
    return fmt::format("stop.threshold is {}, finer than the integer weights resolve; lower it to {} or less",
                       spec.threshold.large, max_threshold);
  }
  if (std::ranges::any_of(spec.priors, [](double p) { return p > 0 && p < min_prior * (1 - 1e-9); })) {
    return fmt::format("a starting probability is finer than the integer weights resolve; make each 0 or at least {}",
                       min_prior);
  }
  return "";
}

/// The longest period in which large steps do not double the total.
u32 halving_period(double large_step) {
  u32 period = 4;
  while (period < 4096 && 2 * period * large_step / (1 - large_step) <= std::numbers::ln2) period *= 2;
  return period;
}

void declare_columns(const SelectionSpec& spec, ColumnList own, double reward_scale, Schema& schema) {
  const std::vector<std::string>& groups = spec.group_names;
  schema.time_name = spec.time_name;
  schema.steps_per_time = spec.steps_per_time;
  schema.longest_time = spec.horizon;
  schema.outcomes = groups;
  schema.outcomes.emplace_back("censored");
  schema.layout.heading_keys = {"seed", "data.source", "learning.rate"};
  constexpr double unchecked = std::numeric_limits<double>::infinity();  // rounding can tip a cap or a tie
  schema.record = std::move(own.columns);
  std::ranges::find(schema.record, "capped_steps", &Column::name)->tolerance = unchecked;
  schema.record.push_back({.name = "leader", .type = Column::Type::label, .tolerance = unchecked});
  if (spec.reports_groups()) {
    for (const std::string& group : groups) {
      schema.curves.push_back({.name = "p_" + group,
                               .type = Column::Type::fixed,
                               .unit = 1 / probability_scale,
                               .tolerance = 1e-5,
                               .range = Interval{0, 1}});
    }
  }
  schema.record.insert(schema.record.end(), schema.curves.begin(), schema.curves.end());
  schema.curves.push_back({"reward", Column::Type::fixed, 1 / reward_scale});
  schema.curves.back().range = {0, 0x1p30 / reward_scale};
  schema.curves.push_back({"entropy", Column::Type::fixed, 1 / entropy_scale});
  schema.curves.back().range = {0, std::log(static_cast<double>(spec.priors.size()))};
  schema.trace = {{"choice", Column::Type::label}, {"theta", Column::Type::real}, {"step_size", Column::Type::real}};
}

/// The columns that Selection::put_levels writes, and their tables.
void declare_levels(const SelectionSpec& spec, Schema& schema) {
  if (spec.levels.empty()) return;
  Breakdown convergence{"Convergence at each level", "", {}, {"converged", schema.time_name}};
  std::vector<Breakdown> winners;
  const u32 tallied = spec.tallied_levels();
  for (u32 depth = 1; depth <= spec.levels.size(); ++depth) {
    const std::string& level = convergence.rows.emplace_back(fmt::format("level{}", depth));
    schema.record.push_back({.name = "converged_" + level, .type = Column::Type::flag});
    schema.record.push_back({.name = schema.time_name + "_" + level,
                             .type = Column::Type::fixed,
                             .unit = 1.0 / schema.steps_per_time,
                             .among = "converged_" + level,
                             .range = Interval{0, 1.0 * spec.horizon / schema.steps_per_time}});
    schema.record.push_back({.name = "winner_" + level, .type = Column::Type::index});
    if (depth > tallied) continue;
    const std::vector<std::string>& names = spec.levels[depth - 1].names;
    for (const std::string& name : names)
      schema.record.push_back(
          {.name = fmt::format("won_{}_{}", level, name), .type = Column::Type::flag, .listed = false});
    winners.push_back({fmt::format("First to pass at level {}", depth), "path", names, {"won_" + level}});
  }
  schema.layout.tables.push_back(std::move(convergence));
  std::ranges::move(winners, std::back_inserter(schema.layout.tables));
}

void add_nodes(const std::vector<u32>& ends, TableBuilder& tables) {
  u32 first = 0;
  for (u32 node = 0; node < ends.size(); first = ends[node++]) {
    for (u32 k = first; k < ends[node]; ++k) {
      for (const u32 word : {first, ends[node], node, 0U}) tables.add(word);
    }
  }
}

/// Adds the table of nodes, and returns its levels. For a single one it pays only with many nodes, and near a threshold
/// of 1/2 it would leave no room between the total and the alarm.
u32 add_levels(const SelectionSpec& spec, TableBuilder& tables) {
  for (const Level& level : spec.levels) add_nodes(level.ends, tables);
  const bool many = spec.priors.size() > small_urn_size && (spec.by_candidate || spec.group_ends.size() > 8);
  if (!spec.levels.empty() || !many || spec.threshold.trait.low < 0.51 || spec.phased())
    return static_cast<u32>(spec.levels.size());
  add_nodes(spec.by_candidate ? Level::of_candidates(spec.priors.size()).ends : spec.group_ends, tables);
  return 1;
}

}  // namespace

u32 SelectionSpec::tallied_levels() const {
  constexpr std::size_t most_columns = 256;
  u32 tallied = 0;
  for (std::size_t columns = 0; tallied < levels.size(); ++tallied) {
    const Level& level = levels[tallied];
    columns += level.ends.size();
    const bool outcomes = tallied + 1 == levels.size() && level.ends == group_ends;
    if (outcomes || level.names.empty() || columns > most_columns) break;
  }
  return tallied;
}

double reward_scale_for(double largest) {
  int exponent = 0;
  std::frexp(std::max(largest, 1e-9), &exponent);
  return std::ldexp(1, 30 - exponent);
}

std::vector<Key> with_switch(std::vector<Key> keys) {
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), &Key::name);
  const auto any_is_given = [names](const Settings& settings) {
    return std::ranges::any_of(names, [&](const std::string& name) { return settings.given(name); });
  };
  keys.front() = keys.front().when({"if another key of its table is set", any_is_given}, true);
  return keys;
}

std::vector<const Section*> selection_sections() { return {theory_section(), rare_section(), proof_section()}; }

std::vector<Key> selection_keys(const std::string& until_help) {
  std::vector<Key> keys{
      Key::choice("stop.until", {"model", "candidate", "horizon"}, until_help)
          .when(with_the_proof(), "horizon")
          .when(with_phases(), "horizon"),
      Key::real("learning.max_step", 0.5, min_step, 0.5, "The cap on a step a. Capped steps are counted."),
      Key::real("stop.threshold", 0.99, 0.5, 0.999999999999,
                "An agent has converged when a probability first exceeds this.")
          .by_agent(),
      Key::flag("output.regret", false,
                "Report regret: the sum, over an agent's steps, of the best mean reward less that of its choice."),
  };
  std::ranges::copy(decay_keys(), std::back_inserter(keys));
  std::ranges::copy(proof_keys(), std::back_inserter(keys));
  std::ranges::copy(rare_keys(), std::back_inserter(keys));
  return keys;
}

void read_rate(Settings& settings, SelectionSpec& spec) {
  spec.rate = settings.parameter("learning.rate");
  if (spec.rate.trait.high == 0 && !with_phases().holds(settings))
    settings.refuse("learning.rate", ", so nothing can be learned; raise it");
  spec.decay = Decay::read(settings);
  spec.max_step = settings.get<double>("learning.max_step");
}

void read_selection(Settings& settings, SelectionSpec& spec) {
  spec.threshold = settings.parameter("stop.threshold");
  spec.phase_starts = settings.phase_starts(spec.horizon);
  spec.stops = stops_unless_phased(settings);
  spec.regret = settings.get<bool>("output.regret");
  if (spec.regret) check_regret_horizon(settings, spec.horizon);
  read_proof(settings, spec);
}

double longest_horizon(const SelectionSpec& spec, double typical_reward) {
  return spec.decay.steps_above(min_step / std::max(spec.rate.small * typical_reward, min_step));
}

void declare_selection(const SelectionSpec& spec, ColumnList own_columns, double reward_scale,
                       PreparedLearner& prepared) {
  declare_columns(spec, std::move(own_columns), reward_scale, prepared.schema);
  declare_levels(spec, prepared.schema);
  prepared.program.horizon = spec.horizon;
  prepared.program.stops = spec.stops;
  // At each step, a draw has a chance of about 1e-8 of falling between the two backends' copies of each boundary.
  prepared.program.comparable_steps =
      static_cast<u32>(std::min<std::size_t>(10'000, 640'000 / (spec.priors.size() - 1)));
}

SelectionParams selection_params(const SelectionSpec& spec, const RewardSizes& rewards, u32 end, TableBuilder& tables,
                                 Program& program) {
  if (program.outside_envelope.empty()) program.outside_envelope = envelope_problem(spec, rewards.typical, end);

  const u32 group_ends_at = tables.size();
  for (const u32 group_end : spec.group_ends) tables.add(group_end);
  const u32 priors_at = tables.size();
  double below = 0;
  tables.add(0U);
  for (const double prior : spec.priors) {
    below += prior;
    tables.add(static_cast<u32>(std::llround(below * 0x1p30)));
  }
  tables.finish_row();
  const u32 nodes_at = tables.size() / 4;
  const u32 levels = add_levels(spec, tables);
  const auto group_count = static_cast<u32>(spec.group_ends.size());
  return {
      .candidates = static_cast<u32>(spec.priors.size()),
      .groups = group_count,
      .reported_groups = spec.reports_groups() ? group_count : 0,
      .group_ends_at = group_ends_at,
      .priors_at = priors_at,
      .scores_at = 0,
      .levels = levels,
      .tallied_levels = spec.tallied_levels(),
      .nodes_at = nodes_at,
      .halving_period = halving_period(std::min(spec.rate.large * rewards.large, spec.max_step)),
      .max_step = static_cast<float>(spec.max_step),
      .pass_factor = static_cast<float>(1 / (1 - spec.threshold.typical)),
      .by_candidate = spec.by_candidate,
      .stops = spec.stops,
      .judged_at_end = !spec.stops,
      .regret = spec.regret,
      .decay = spec.decay.params(),
      .horizon = spec.horizon,
  };
}

}  // namespace cogens
