#include "reference/selection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cogens::reference {

std::size_t pick(std::span<const double> p, double u) {
  std::size_t last_possible = 0;
  double sum = 0;
  for (std::size_t i = 0; i < p.size(); ++i) {
    sum += p[i];
    if (sum > u) return i;
    if (p[i] > 0) last_possible = i;
  }
  return last_possible;
}

void reinforce(std::span<double> p, std::size_t h, double a) {
  const double chosen = p[h];
  for (double& other : p) other -= a * other;
  p[h] = chosen + a * (1 - chosen);
}

void reinforce_model(std::span<double> p, std::size_t h, double a, Control control) {
  if (control != Control::typo7) {
    reinforce(p, h, a);
    return;
  }
  const double chosen = p[h];
  for (double& other : p) other = std::max(0.0, other - a * chosen);
  p[h] = chosen + a * (1 - chosen);
  const double sum = std::accumulate(p.begin(), p.end(), 0.0);
  for (double& each : p) each /= sum;
}

double Progress::step_size(double theta) {
  if (spec_.rate * theta > spec_.max_step) ++capped_;
  return std::min(spec_.rate * theta, spec_.max_step);
}

void Progress::test_level(std::size_t level, std::size_t node, double probability) {
  if (levels_[level].step == 0 && probability > spec_.threshold)
    levels_[level] = {steps_ + 1, static_cast<double>(node)};
}

void Progress::test(std::size_t outcome, double probability) {
  ++steps_;
  if (passed_at_ != 0 || probability <= spec_.threshold) return;
  passed_at_ = steps_;
  outcome_ = outcome;
}

std::vector<double> Progress::observe(std::span<const double> p, std::span<const double> q,
                                      std::span<const double> m) const {
  double reward = 0;
  double entropy = 0;
  for (std::size_t k = 0; k < q.size(); ++k) {
    reward += q[k] * m[k];
    if (q[k] > 0) entropy -= q[k] * std::log(q[k]);
  }
  std::vector<double> values;
  if (spec_.reports_groups()) values.assign(p.begin(), p.end());
  values.insert(values.end(), {reward, std::max(entropy, 0.0)});
  return values;
}

std::vector<double> Progress::record(std::span<const double> p, std::span<const double> q,
                                     double steps_per_time) const {
  const auto leader = static_cast<double>(std::ranges::max_element(q) - q.begin());
  std::vector<double> values{static_cast<double>(outcome_), 1.0 * passed_at_, 1.0 * steps_, 1.0 * capped_, leader};
  if (spec_.reports_groups()) values.insert(values.end(), p.begin(), p.end());
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const auto [step, winner] = levels_[level];
    values.insert(values.end(), {step > 0 ? 1.0 : 0.0, step / steps_per_time, winner});
    if (level >= spec_.tallied_levels()) continue;
    for (u32 node = 0; node < spec_.levels[level].ends.size(); ++node) values.push_back(node == winner ? 1 : 0);
  }
  if (spec_.stops) return values;
  const auto likeliest = std::ranges::max_element(p);
  values.push_back(values[outcome_column]);
  values[outcome_column] = static_cast<double>((*likeliest > spec_.threshold ? likeliest : p.end()) - p.begin());
  return values;
}

}  // namespace cogens::reference
