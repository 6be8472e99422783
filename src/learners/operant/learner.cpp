// The `operant` learner's declaration.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cogens/device/table_maths.hpp"
#include "cogens/key_binder.hpp"
#include "learners/operant/kernels.hpp"
#include "learners/operant/lock_in.hpp"
#include "learners/operant/reference.hpp"
#include "learners/shared/selection/prepare.hpp"
#include "learners/shared/selection/theory.hpp"

namespace cogens {
namespace {

using namespace operant;

/// The arms' mean rewards, with each reward capped at `most`. A capped step is that of a smaller reward.
MeanRewards mean_rewards(const Bandit& bandit, double most) {
  MeanRewards rewards;
  rewards.largest = std::min(bandit.largest, most);
  for (const std::vector<Payoff>& arm : bandit.arms) {
    double& mean = rewards.by_candidate.emplace_back();
    double& mean_square = rewards.mean_squares.emplace_back();
    for (const Payoff& payoff : arm) {
      const double reward = std::min(payoff.reward, rewards.largest);
      mean += payoff.probability * reward;
      mean_square += payoff.probability * reward * reward;
    }
  }
  // A table's means are sums, in which rounding must not break a tie.
  const double least_best = std::ranges::max(rewards.by_candidate) * (bandit.bernoulli ? 1 : 1 - 1e-12);
  for (u32 arm = 0; arm < bandit.arms.size(); ++arm) {
    if (rewards.by_candidate[arm] >= least_best) rewards.best_models.push_back(arm);
  }
  return rewards;
}

/// Whether every step that is taken has the same size, as the exact chance of lock-in assumes.
bool has_one_step_size(const Bandit& bandit, double largest) {
  return std::ranges::all_of(bandit.arms, [&](const std::vector<Payoff>& arm) {
    return std::ranges::all_of(arm,
                               [&](const Payoff& payoff) { return payoff.reward == 0 || payoff.reward >= largest; });
  });
}

Theory bandit_theory(const Bandit& bandit, const std::vector<u32>& marks) {
  const SelectionSpec& spec = bandit.spec;
  const MeanRewards rewards = mean_rewards(bandit, bandit.max_reward());
  const bool simple =
      bandit.arms.size() == 2 && rewards.best_models.size() == 1 && has_one_step_size(bandit, rewards.largest);
  Theory theory = selection_theory(spec, rewards, marks, simple);
  if (simple && spec.has_one_rate()) {
    const std::size_t best = theory.best_by_reward;
    theory.lock_in = lock_in({paying_chance(bandit.arms[best]), paying_chance(bandit.arms[1 - best]),
                              std::min(spec.rate.typical * bandit.largest, spec.max_step), spec.priors[best]});
  }
  return theory;
}

/// Agents are slowest when no arm is better than another, and all pay as little as the worst. Chance alone then moves
/// them. The first term is the diffusion's time to lose all entropy, and the second that to pass the threshold.
double slowest_steps(const SelectionSpec& spec, const MeanRewards& rewards) {
  const auto arms = static_cast<double>(spec.priors.size());
  const double rate = spec.rate.small;
  return 2 * (table::log(arms) + 1) / (rate * rate * std::ranges::min(rewards.mean_squares)) +
         table::log(arms / (1 - spec.threshold.large)) / (rate * std::ranges::min(rewards.by_candidate));
}

void add_arms(const Bandit& bandit, const MeanRewards& rewards, OperantParams& params, TableBuilder& tables) {
  params.capped_share = bandit.bernoulli ? params.max_reward : 1;
  for (std::size_t h = 0; h < bandit.arms.size(); ++h) {
    const double chance = paying_chance(bandit.arms[h]);
    tables.add(chance_word(chance));
    tables.add(bandit.bernoulli ? chance : rewards.by_candidate[h]);
  }
  if (bandit.bernoulli) return;
  tables.finish_row();
  params.payoffs_at = tables.size() / 4;
  params.payoffs = add_payoffs(bandit, tables);
}

SelectionTask task_of(Bandit& bandit) {
  bandit.spec.best = bandit.best();
  bandit.spec.means = bandit.means();
  SelectionTask task{&bandit.spec,
                     mean_rewards(bandit, bandit.max_reward()),
                     {bandit.typical, bandit.largest},
                     {},
                     bandit.own_means,
                     !bandit.own_means.empty()};
  task.range = {task.rewards.largest,
                std::ranges::max(task.rewards.by_candidate) - std::ranges::min(task.rewards.by_candidate), false};
  const auto [lowest, highest] = bandit.range_of_means();
  task.largest_gap = highest - lowest;
  return task;
}

PreparedLearner prepare_operant(Settings& settings, u64 seed) {
  const auto bandits = std::make_shared<std::vector<Bandit>>(read_bandits(settings));
  const Bandit& first = bandits->front();
  std::vector<SelectionTask> tasks;
  double largest = 0;
  double largest_step = 0;
  for (Bandit& bandit : *bandits) {
    largest = std::max(largest, tasks.emplace_back(task_of(bandit)).rewards.largest);
    largest_step = std::max(largest_step, bandit.spec.rate.typical * bandit.typical);
  }
  const double scale = first.bernoulli ? probability_scale : reward_scale_for(largest);

  PreparedLearner prepared;
  std::vector<OperantParams> params(tasks.size());
  std::vector<TableBuilder> tables(tasks.size());
  for (std::size_t phase = 0; phase < tasks.size(); ++phase) {
    settings.enter_phase(phase);
    KeyBinder reader(&settings);
    params[phase].keys(reader);
    params[phase].max_reward = static_cast<float>(tasks[phase].rewards.largest);
    params[phase].reward_scale = static_cast<float>(scale);
    add_arms((*bandits)[phase], tasks[phase].rewards, params[phase], tables[phase]);
  }
  settings.enter_phase(0);
  for (const Bandit& bandit : *bandits) check_resolution(bandit, prepared.program);
  ColumnList own_columns;
  OperantAgent<ScalarLanes, PairUrn>{}.columns(params.front(), own_columns);
  declare_selection(first.spec, own_columns, scale, prepared);
  const bool has_theory = tasks.size() == 1 && tasks.front().has_fixed_rewards();
  if (has_theory) {
    prepared.analyses.push_back(
        theory_analysis([bandits](const std::vector<u32>& marks) { return bandit_theory(bandits->front(), marks); }));
  }
  const SelectionSetup setup = set_up_tasks(settings, tasks, tables, prepared);
  for (OperantParams& own : params) own.gap_scale = static_cast<float>(gap_units * 0x1p-31 / setup.largest_gap);
  use_selection_kernels<Operant>(settings, setup, params, tables, first.spec.phase_starts, prepared.program);

  if (has_theory && !first.spec.decay.falls())
    prepared.schema.slowest_steps = slowest_steps(first.spec, tasks.front().rewards);
  prepared.schema.layout.best_remark = "highest mean reward";
  prepared.default_mark_spacing = static_cast<u32>(std::clamp(std::round(1 / largest_step), 1.0, max_horizon));
  prepared.program.reference = [bandits, seed, proof = setup.proof](u64 agent) {
    return std::make_unique<reference::OperantAgent>(bandits, reference::Random(seed, agent), proof);
  };
  return prepared;
}

/// Each arm pays 0, 0.3 or 2, the last less and less often.
std::string descending_table(int arms) {
  std::vector<double> chances;
  for (int arm = 0; arm < arms; ++arm) chances.insert(chances.end(), {0.5 * arm / arms, 0.5, 0.5 - 0.5 * arm / arms});
  return fmt::format("bandit.probabilities=[{:.8f}]", fmt::join(chances, ","));
}

std::string descending_means(int arms) {
  std::vector<double> means;
  means.reserve(static_cast<std::size_t>(arms));
  for (int arm = 0; arm < arms; ++arm) means.push_back(0.9 - 0.8 * arm / arms);
  return fmt::format("bandit.means=[{:.3f}]", fmt::join(means, ","));
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the built-in list calls it
std::vector<Learner> operant_learners() {
  return {{
      .name = "operant",
      .keys = operant_keys(),
      .studies = {{"operant",
                   "Operant learning on a two-armed Bernoulli bandit",
                   {},
                   {0x6cfbe0ab557a588d, 0x6ce52f9bb783a625, 0x653e20cb11462123, 0xdc236d29744d7c1e, 0x128566b41d711566,
                    0x585ff31eb2e96bfd, 0xc2afe647cea441da, 0xc9ee8bb30fa50cbd, 0x86e9a1691969bb0d}}},
      .checks = {{},
                 {"learning.rate=0.7", "stop.until=horizon", "stop.max_steps=50"},
                 {"learning.rate=0.012", "learning.max_step=0.01", "stop.max_steps=50"},
                 {descending_means(7), "learning.rate=0.01"},
                 {descending_means(130), "learning.rate=0.03"},
                 {"bandit.rewards=[0,0.3,2]", descending_table(2), "learning.rate=0.3", "proof.windows=3",
                  "rare.group=64"},
                 {"bandit.rewards=[0,0.3,2]", descending_table(70), "learning.rate=0.03"},
                 {"proof.enabled=true", "rare.group=256", "learning.rate=0.02"},
                 {"proof.windows=3", descending_means(7), "learning.rate=0.7", "stop.max_steps=10"},
                 {"proof.windows=4", descending_means(130), "rare.group=64", "stop.max_steps=300"},
                 {"learning.rate=0.25", "learning.decay_steps=20", "learning.decay_power=0.5", "proof.windows=3",
                  "rare.group=64"},
                 {"population.learning.rate.log_uniform=[0.02,0.4]", "population.stop.threshold.normal=[0.9,0.1]",
                  "population.bandit.means.uniform=[0.1,1]", "output.regret=true", "stop.max_steps=300"},
                 {descending_means(7), "population.bandit.means.3.uniform=[0.5,1]",
                  "population.learning.decay_steps.log_normal=[50,1]",
                  "population.learning.decay_power.uniform=[0.5,1]",
                  R"(phases=[{at=30,learning.rate=0},{at=41,learning.rate=0.3}])", "stop.max_steps=150",
                  "output.regret=true", R"(output.trials=["choice","reward"])"}},
      .prepare = prepare_operant,
      .sections = selection_sections(),
  }};
}

}  // namespace cogens
