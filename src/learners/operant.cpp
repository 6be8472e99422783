// The `operant` learner's declaration.
#include "cogens/learners/operant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learners/registry.hpp"
#include "learners/selection_setup.hpp"
#include "reference/operant.hpp"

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
       {"model", "candidate", "horizon"}},
      {"stop.max_steps", Type::integer, 1'000'000, "The horizon. An agent that has not converged by then is censored.",
       1, max_horizon},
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
      .horizon = static_cast<u32>(settings.get<std::int64_t>("stop.max_steps")),
      .by_candidate = true,
      .stops = settings.get<std::string>("stop.until") != "horizon",
  };

  Model model;
  TableBuilder tables;
  std::vector<std::string> arms;
  const double best = std::ranges::max(means);
  for (u32 arm = 0; arm < means.size(); ++arm) {
    arms.push_back(std::to_string(arm));
    spec.group_ends.push_back(arm + 1);
    if (means[arm] == best) model.best_outcomes.push_back(arm);
    tables.add(static_cast<u32>(std::llround(means[arm] * 0x1p31)));
    tables.add(means[arm]);
  }
  const RewardSizes rewards{.typical = 1, .large = 1, .scale = probability_scale};
  model.use_kernels<Operant>({set_up_selection(spec, arms, rewards, tables, model), static_cast<float>(spec.rate)});
  model.tables = tables.rows();
  model.time_name = "steps";
  model.usual_mark_spacing = static_cast<u32>(std::clamp(std::round(1 / spec.rate), 1.0, max_horizon));
  model.reference = [problem = std::make_shared<const reference::Bandit>(spec, means), seed](u64 agent) {
    return std::make_unique<reference::OperantAgent>(problem, reference::Random(seed, agent));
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

Learner operant_learner() {
  return {
      .name = "operant",
      .keys = keys(),
      .studies = {{"operant", "Operant learning on a two-armed Bernoulli bandit"}},
      .checks = {{},
                 {"learning.rate=0.7", "stop.until=horizon", "stop.max_steps=50"},
                 {descending_means(7), "learning.rate=0.01"},
                 {descending_means(130), "learning.rate=0.03"}},
      .prepare = prepare,
  };
}

}  // namespace cogens
