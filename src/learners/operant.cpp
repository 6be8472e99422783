// The `operant` learner's declaration.
#include "cogens/learners/operant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learners/registry.hpp"
#include "learners/selection_kernels.hpp"
#include "reference/operant.hpp"
#include "theory/lock_in.hpp"
#include "theory/selection_theory.hpp"

namespace cogens {
namespace {

std::vector<Key> keys() {
  using Type = Key::Type;
  std::vector<Key> keys{
      {"bandit.means", Type::reals, std::vector{0.8, 0.6}, "Each arm's chance of a reward of 1; 2 to 65536 arms.", 0,
       1},
      {"bandit.initial",
       Type::reals,
       std::vector{0.5, 0.5},
       "Each arm's starting probability; they sum to 1.",
       0,
       1,
       {},
       "equal for any number of arms"},
      {"learning.rate", Type::real, 0.05, "The learning rate ε.", 1e-15, 1},
      {"stop.until",
       Type::choice,
       "model",
       "Stop when an arm passes the threshold (\"model\" and \"candidate\" mean the same here), or go on to the "
       "horizon.",
       0,
       0,
       {"model", "candidate", "horizon"},
       "\"horizon\" with the proof"},
      {"stop.max_steps",
       Type::integer,
       1'000'000,
       "The horizon. An agent that has not converged by then is censored.",
       1,
       max_horizon,
       {},
       "with the proof, 20 / learning.rate, up to 8000"},
  };
  std::ranges::move(selection_keys(), std::back_inserter(keys));
  return keys;
}

std::vector<double> read_priors(Settings& settings, std::size_t arms) {
  auto priors = settings.get("bandit.initial", std::vector(arms, 1 / static_cast<double>(arms)));
  if (priors.size() != arms) {
    settings.refuse("bandit.initial",
                    fmt::format("; give one probability for each of the {} arms, or remove it", arms));
  }
  const double sum = std::accumulate(priors.begin(), priors.end(), 0.0);
  if (std::abs(sum - 1) > 1e-5) {
    settings.refuse("bandit.initial", fmt::format(", which sums to {:.6g}; make it sum to 1", sum));
  }
  for (double& prior : priors) prior /= sum;
  return priors;
}

u32 read_horizon(Settings& settings) {
  const auto for_proof =
      static_cast<std::int64_t>(std::min(8000.0, std::round(20 / settings.get<double>("learning.rate"))));
  return static_cast<u32>(wants_proof(settings) ? settings.get("stop.max_steps", for_proof)
                                                : settings.get<std::int64_t>("stop.max_steps"));
}

/// A capped step is that of a smaller reward.
MeanRewards mean_rewards(const SelectionSpec& spec, const std::vector<double>& means) {
  MeanRewards rewards;
  rewards.largest = std::min(1.0, spec.max_step / spec.rate);
  const double best = std::ranges::max(means);
  for (u32 arm = 0; arm < means.size(); ++arm) {
    rewards.by_candidate.push_back(means[arm] * rewards.largest);
    rewards.mean_squares.push_back(means[arm] * rewards.largest * rewards.largest);
    if (means[arm] == best) rewards.best_models.push_back(arm);
  }
  return rewards;
}

Theory bandit_theory(const reference::Bandit& bandit, const std::vector<std::string>& arms,
                     const std::vector<u32>& marks) {
  const SelectionSpec& spec = bandit.spec;
  const std::vector<double>& m = bandit.means;
  Theory theory = selection_theory(spec, arms, mean_rewards(spec, m), marks);
  if (m.size() == 2 && m[0] != m[1]) {
    const std::size_t best = theory.best_by_reward;
    theory.lock_in = lock_in({m[best], m[1 - best], std::min(spec.rate, spec.max_step), spec.priors[best]});
  }
  return theory;
}

Model prepare(Settings& settings, u64 seed) {
  const auto means = settings.get<std::vector<double>>("bandit.means");
  if (means.size() < 2 || means.size() > max_urn_size) {
    settings.refuse("bandit.means", fmt::format("; give from 2 to {} arms", max_urn_size));
  }
  SelectionSpec spec{
      .priors = read_priors(settings, means.size()),
      .group_ends = {},
      .rate = settings.get<double>("learning.rate"),
      .max_step = settings.get<double>("learning.max_step"),
      .threshold = settings.get<double>("stop.threshold"),
      .horizon = read_horizon(settings),
      .by_candidate = true,
      .stops = read_until(settings) != "horizon",
  };
  read_proof(settings, spec);
  if (spec.control == Control::stale) {
    settings.refuse("proof.control",
                    ", which is a fault in OL-DL's second stage, and a bandit has none; choose \"typo7\"");
  }

  Model model;
  TableBuilder tables;
  std::vector<std::string> arms;
  for (u32 arm = 0; arm < means.size(); ++arm) {
    arms.push_back(std::to_string(arm));
    spec.group_ends.push_back(arm + 1);
    tables.add(static_cast<u32>(std::llround(means[arm] * 0x1p31)));
    tables.add(means[arm]);
  }
  const MeanRewards rewards = mean_rewards(spec, means);
  const auto [lowest, highest] = std::ranges::minmax(rewards.by_candidate);
  OperantParams params{
      set_up_selection(spec, arms, {.typical = 1, .large = 1, .scale = probability_scale}, tables, model),
      {},
      static_cast<float>(spec.rate),
      static_cast<float>(rewards.largest)};
  use_selection_kernels<Operant>(settings, spec, rewards, {rewards.largest, highest - lowest, false}, params, tables,
                                 model);
  model.best_outcomes = rewards.best_models;
  model.time_name = "steps";
  model.usual_mark_spacing = static_cast<u32>(std::clamp(std::round(1 / spec.rate), 1.0, max_horizon));
  const auto bandit = std::make_shared<const reference::Bandit>(spec, means);
  model.theory = [bandit, arms](const std::vector<u32>& marks) { return bandit_theory(*bandit, arms, marks); };
  model.reference = [bandit, seed, proof = params.proof](u64 agent) {
    return std::make_unique<reference::OperantAgent>(bandit, reference::Random(seed, agent), proof);
  };
  return model;
}

std::string descending_means(int arms) {
  std::vector<double> means;
  means.reserve(static_cast<std::size_t>(arms));
  for (int arm = 0; arm < arms; ++arm) means.push_back(0.9 - 0.8 * arm / arms);
  return fmt::format("bandit.means=[{:.3f}]", fmt::join(means, ","));
}

}  // namespace

std::vector<Learner> operant_learners() {
  return {{
      .name = "operant",
      .keys = keys(),
      .studies = {{"operant", "Operant learning on a two-armed Bernoulli bandit"}},
      .checks = {{},
                 {"learning.rate=0.7", "stop.until=horizon", "stop.max_steps=50"},
                 {descending_means(7), "learning.rate=0.01"},
                 {descending_means(130), "learning.rate=0.03"},
                 {"proof.enabled=true", "rare.group=256", "learning.rate=0.02"},
                 {"proof.windows=3", descending_means(7), "learning.rate=0.7", "stop.max_steps=10"},
                 {"proof.windows=4", descending_means(130), "rare.group=64", "stop.max_steps=300"}},
      .prepare = prepare,
  }};
}

}  // namespace cogens
