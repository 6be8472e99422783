#include "learners/shared/selection/prepare.hpp"

#include <algorithm>

#include "learners/shared/experiment/phase_log.hpp"
#include "learners/shared/experiment/regret.hpp"
#include "learners/shared/selection/rare.hpp"
#include "study/trials.hpp"

namespace cogens {
namespace {

/// The record's last columns, as Selection::finish writes them.
void declare_judgement(const std::vector<SelectionTask>& tasks, Schema& schema) {
  const SelectionSpec& last = *tasks.back().spec;
  const bool has_first_passage = !last.stops && !last.phased();
  schema.best_outcomes = last.best;
  schema.own_best = tasks.back().own_arms && last.best.empty();
  if (!last.best.empty() && last.best != tasks.back().rewards.best_models)
    schema.preferred_outcomes = tasks.back().rewards.best_models;
  if (schema.own_best) schema.record.push_back({.name = "wrong", .type = Column::Type::flag, .hashed = false});
  if (schema.own_best && has_first_passage)
    schema.record.push_back({.name = "wrong_at_first_passage", .type = Column::Type::flag, .hashed = false});
  if (has_first_passage) schema.judge_at_end();
  if (!last.phased()) return;
  std::vector<std::vector<u32>> best;
  best.reserve(tasks.size());
  for (const SelectionTask& task : tasks) best.push_back(task.spec->best);
  declare_phases(last.phase_starts, best, schema);
}

void add_standings(const SelectionSpec& spec, double largest_gap, TableBuilder& tables) {
  const double highest = std::ranges::max(spec.means);
  for (u32 k = 0, group = 0; k < spec.means.size(); ++k) {
    if (k == spec.group_ends[group]) ++group;
    const auto gap = static_cast<u32>(std::llround((highest - spec.means[k]) / largest_gap * gap_units));
    tables.add(gap | (std::ranges::binary_search(spec.best, group) ? 0 : not_best));
  }
}

/// The proof and splitting are about one task, whose mean rewards they must know.
void check_analyses(Settings& settings, const std::vector<SelectionTask>& tasks) {
  const SelectionTask& task = tasks.front();
  for (const char* key : {"proof.enabled", "rare.enabled"}) {
    if (!settings.get<bool>(key)) continue;
    if (tasks.size() > 1)
      settings.refuse(key, ", but that is for a task that does not change; remove it, or the phases");
    if (task.own_arms || std::ranges::any_of(task.traits, &Parameter::individual))
      settings.refuse(key,
                      ", but that needs mean rewards which all agents share; remove it, or that key of the population");
  }
  if (wants_proof(settings) && !task.has_fixed_rewards())
    settings.refuse(
        "proof.enabled",
        ", but steps reach learning.max_step, so the mean rewards would follow the rate; lower learning.rate");
}

}  // namespace

bool SelectionTask::has_fixed_rewards() const {
  return std::ranges::none_of(traits, &Parameter::varies) && !spec->cap_moves(range.largest);
}

SelectionSetup set_up_tasks(Settings& settings, const std::vector<SelectionTask>& tasks, std::span<TableBuilder> tables,
                            PreparedLearner& prepared) {
  check_analyses(settings, tasks);
  const SelectionSpec& first = *tasks.front().spec;
  SelectionSetup setup{};
  setup.largest_gap = std::max(std::ranges::max(tasks, {}, &SelectionTask::largest_gap).largest_gap, 1e-30);
  if (first.regret) declare_regret(setup.largest_gap, first.stops, prepared.schema);
  declare_judgement(tasks, prepared.schema);

  const bool individual = !settings.population().used.empty();
  const bool has_extra_rows = individual || first.regret || first.phased();
  const bool varied = first.regret || first.decay.falls() || wants_trials(settings) ||
                      first.max_step < largest_plain_step ||
                      std::ranges::any_of(tasks.front().traits, &Parameter::individual);
  const auto arms_row = static_cast<u32>(first_phase_row + tasks.size() - 1);
  const u32 arm_rows = tasks.front().own_arms ? static_cast<u32>(first.priors.size()) : 0;
  for (std::size_t phase = 0; phase < tasks.size(); ++phase) {
    const SelectionTask& task = tasks[phase];
    const SelectionSpec& spec = *task.spec;
    const u32 end = phase + 1 < tasks.size() ? spec.phase_starts[phase + 1] : spec.horizon;
    SelectionParams& params =
        setup.selections.emplace_back(selection_params(spec, task.sizes, end, tables[phase], prepared.program));
    params.varied = varied;
    params.individual = individual;
    params.own_best = prepared.schema.own_best;
    params.phase = phase_params(spec.phase_starts, phase, first_phase_row);
    params.arms_row = task.own_arms ? arms_row : 0;
    params.extra_rows = has_extra_rows ? arms_row + arm_rows : 0;
    params.standings_at = tables[phase].size();
    if (spec.regret || spec.phased()) add_standings(spec, setup.largest_gap, tables[phase]);
    std::vector<Parameter> traits{spec.rate, spec.threshold, spec.decay.steps, spec.decay.power};
    traits.insert(traits.end(), task.traits.begin(), task.traits.end());
    setup.populations.push_back(add_traits(settings, traits, tables[phase]));
  }
  setup.splitting = set_up_rare(settings, first, tasks.front().rewards, setup.selections.front(), tables.front());
  if (setup.splitting) prepared.analyses.push_back(rare_analysis());
  setup.proof = set_up_proof(first, tasks.front().range, prepared);
  return setup;
}

}  // namespace cogens
