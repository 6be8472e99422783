#include "learners/shared/selection/theory.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/reject.hpp"
#include "statistics/estimates.hpp"
#include "study/cell.hpp"

namespace cogens {
namespace {

/// The error that sampling the mean rewards gives a figure, from its replicates. It is 0 if they are exact.
double standard_error(const std::vector<double>& replicates) {
  if (replicates.empty()) return 0;
  const auto n = static_cast<double>(replicates.size());
  const double mean = std::accumulate(replicates.begin(), replicates.end(), 0.0) / n;
  double squares = 0;
  for (const double value : replicates) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (n - 1));
}

/// Under q_k ∝ q_k(0) exp(t m_k), where the time t is the sum of the steps' rates: each group's probability, if those
/// are reported, and then M.
std::vector<double> replicator(const SelectionSpec& spec, const std::vector<double>& m, double time) {
  double leader = 0;
  for (std::size_t k = 0; k < m.size(); ++k) leader = std::max(leader, spec.priors[k] > 0 ? m[k] : 0);
  std::vector<double> values(spec.reports_groups() ? spec.group_ends.size() + 1 : 1);
  double total = 0;
  for (std::size_t k = 0, group = 0; k < m.size(); ++k) {
    if (k == spec.group_ends[group]) ++group;
    const double weight = spec.priors[k] > 0 ? spec.priors[k] * std::exp(time * (m[k] - leader)) : 0;
    if (spec.reports_groups()) values[group] += weight;
    values.back() += weight * m[k];
    total += weight;
  }
  for (double& value : values) value /= total;
  return values;
}

void add_curves(const SelectionSpec& spec, const MeanRewards& rewards, const std::vector<u32>& marks, Theory& theory) {
  const double factor = rewards.replicates.empty() ? 0 : interval_factor(rewards.replicates.size());
  for (const u32 step : marks) {
    const double time = spec.rate.typical * spec.decay.time(step);
    const std::vector<double> values = replicator(spec, rewards.by_candidate, time);
    std::vector<std::vector<double>> others(values.size());
    for (const std::vector<double>& m : rewards.replicates) {
      const std::vector<double> other = replicator(spec, m, time);
      for (std::size_t i = 0; i < other.size(); ++i) others[i].push_back(other[i]);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string name = i + 1 < values.size() ? "replicator_p_" + spec.group_names[i] : "replicator_reward";
      theory.curves.push_back({step, name, values[i], undefined, factor * standard_error(others[i])});
    }
  }
}

/// With F = Σ q_k max(m_k - L, 0), exp(-2 F / (ε θ_max m_max)) is a supermartingale, and it is 1 once a candidate with
/// m_k <= L has won. That holds for any rates up to ε.
double wrong_bound(const SelectionSpec& spec, const MeanRewards& rewards) {
  const std::optional<double> level = best_wrong_reward(spec, rewards);
  if (!level) return 0;
  const std::vector<double>& m = rewards.by_candidate;
  double lead = 0;
  for (std::size_t k = 0; k < m.size(); ++k) lead += spec.priors[k] * std::max(m[k] - *level, 0.0);
  return std::exp(-2 * lead / (spec.rate.trait.high * rewards.largest * std::ranges::max(m)));
}

/// While only a wrong candidate of mean m is chosen, the others' probability falls as exp(-m Σ ε_n). If that has a
/// finite sum, they may never be chosen again. The converse is known for two arms that pay 0 or one other reward
/// (Lamberton, Pagès and Tarrès 2004).
std::optional<ScheduleTheory> schedule_theory(const SelectionSpec& spec, const MeanRewards& rewards,
                                              bool two_simple_arms) {
  const std::vector<bool> wrong = wrong_candidates(spec, rewards);
  double level = -1;
  for (std::size_t k = 0; k < wrong.size(); ++k) {
    if (wrong[k] && spec.priors[k] > 0) level = std::max(level, rewards.by_candidate[k]);
  }
  if (!spec.decay.falls() || level < 0) return std::nullopt;
  const double power = spec.decay.power.typical;
  const double product = spec.rate.typical * spec.decay.steps.typical * level;
  if (power > 1)
    return {{"not certain", product,
             "α is above 1, so the steps have a finite sum and agents freeze short of any outcome"}};
  if (power < 1 && level > 0)
    return {{"not certain", product, "α is below 1, so the best may be tried only finitely often"}};
  if (product > 1 + 1e-12)
    return {{"not certain", product,
             fmt::format("ε C m is {:.4g}, above 1, so the best may be tried only finitely often", product)}};
  const std::string within = fmt::format("ε C m is {:.4g}, at most 1", product);
  if (two_simple_arms && spec.priors[0] > 0 && spec.priors[1] > 0)
    return {{"certain", product, within + ", though a wrong lead may last far beyond any horizon"}};
  return {
      {"unknown", product, within + ", which is known to be enough only for two arms that pay 0 or one other reward"}};
}

std::size_t highest(const std::vector<double>& values) {
  return static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

}  // namespace

Theory selection_theory(const SelectionSpec& spec, const MeanRewards& rewards, const std::vector<u32>& marks,
                        bool two_simple_arms) {
  Theory theory{};
  for (std::size_t k = 0, group = 0; k < rewards.by_candidate.size(); ++k) {
    if (k == spec.group_ends[group]) ++group;
    std::vector<double> others;
    others.reserve(rewards.replicates.size());
    for (const std::vector<double>& m : rewards.replicates) others.push_back(m[k]);
    theory.candidates.push_back({spec.group_names[group], rewards.by_candidate[k], standard_error(others),
                                 rewards.log_likelihoods.empty() ? undefined : rewards.log_likelihoods[k]});
  }
  theory.best_by_reward = highest(rewards.by_candidate);
  if (!rewards.log_likelihoods.empty()) theory.best_by_likelihood = highest(rewards.log_likelihoods);
  theory.wrong_bound = wrong_bound(spec, rewards);
  theory.threshold = spec.stops ? spec.threshold.trait.low : 1;
  if (spec.rate.varies() || spec.decay.varies()) return theory;
  theory.schedule = schedule_theory(spec, rewards, two_simple_arms);
  add_curves(spec, rewards, marks, theory);
  return theory;
}

Analysis theory_analysis(std::function<Theory(const std::vector<u32>& marks)> at) {
  return {[at = std::move(at)](const Cell& cell, const CellLedger& /*ledger*/, CellResult& result) {
    if (result.agents == 0) return;
    // The replicator curves end where the measured ones do, unless the proof needs them all.
    const u64 last = !cell.schema->marks.empty() ? cell.program.horizon
                     : result.curves.empty()     ? 0
                                                 : result.curves.back().step;
    const bool wanted = !cell.schema->marks.empty() || !result.curves.empty();
    Theory& theory = result.theory.emplace(
        at({cell.marks.begin(), wanted ? std::ranges::upper_bound(cell.marks, last) : cell.marks.begin()}));
    if (cell.schema->preferred_outcomes.empty()) return;
    theory.wrong_bound = undefined;  // these would be the chances of missing what the reward prefers
    theory.lock_in.reset();
    theory.schedule.reset();
  }};
}

}  // namespace cogens
