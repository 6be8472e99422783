#include "statistics/rare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "statistics/estimates.hpp"

namespace cogens {
namespace {

constexpr double least_effective_groups = 50;  // (Σ x)² / Σ x²

/// The sums of the groups' estimates and of their squares, with the estimates in units of 2^`exponent`.
struct Powers {
  std::int64_t exponent;
  double first = 0, second = 0;

  explicit Powers(const std::map<std::int64_t, Moments>& groups) : exponent(groups.rbegin()->first) {
    for (const auto& [its_exponent, mantissas] : groups) {
      const double unit = scaled(1, its_exponent - exponent);
      first += static_cast<double>(mantissas.sum) * unit;
      second += static_cast<double>(mantissas.squares) * unit * unit;
    }
  }

  static double scaled(double x, std::int64_t twos) {
    return std::ldexp(x, static_cast<int>(std::max<std::int64_t>(twos, -4000)));
  }
};

}  // namespace

RareEstimate rare_estimate(const Tally& tally, u32 group) {
  RareEstimate rare{.problem = "",
                    .share = undefined,
                    .se = undefined,
                    .interval = {undefined, undefined},
                    .groups = tally.agents / group,
                    .group = group,
                    .effective_groups = 0,
                    .digest = tally.digest(),
                    .plain = {}};
  if (rare.groups == 0) {
    rare.problem = "the run ended before any group did";
    return rare;
  }
  if (tally.groups.empty()) {
    rare.problem =
        "no agent reached a wrong outcome, even with splitting; it may be impossible within the horizon, or else raise "
        "rare.group";
    return rare;
  }
  const Powers sums(tally.groups);
  const auto n = static_cast<double>(rare.groups);
  rare.effective_groups = sums.first * sums.first / sums.second;
  if (rare.effective_groups < least_effective_groups) {
    rare.problem = n < 2 * least_effective_groups
                       ? fmt::format("{} groups are too few for an interval; raise rare.agents", rare.groups)
                       : fmt::format(
                             "the weights have degenerated, so that a few of the {} groups carry the estimate; raise "
                             "rare.group, and rare.agents with it",
                             rare.groups);
    return rare;
  }
  // The groups' estimates are skewed to the right, so the interval is symmetric in the logarithm. A sample tends to
  // lack the rare large ones, so the upper end also allows for those. At the limit of degeneracy they are taken to be
  // twice the power of two above the largest that was seen, and with more effective groups less.
  const double unseen_size = 2 * least_effective_groups / rare.effective_groups;
  const double relative_se = std::sqrt(std::max(0.0, n / rare.effective_groups - 1) / (n - 1));
  const double spread = std::exp(interval_factor(rare.groups) * relative_se);
  const double mean = sums.first / n;
  const Estimate sample{rare.groups, mean, mean * relative_se * std::sqrt(n), mean * relative_se};
  const double upper =
      std::max(mean * spread, mean + reach_of_mean(sample, std::max(0.0, unseen_size * 0x1p32 - mean)));
  rare.share = Powers::scaled(mean, sums.exponent);
  rare.se = rare.share * relative_se;
  rare.interval = {
      Powers::scaled(mean / spread, sums.exponent),
      std::clamp(Powers::scaled(upper, sums.exponent), std::numeric_limits<double>::min(), std::max(1.0, rare.share))};
  return rare;
}

}  // namespace cogens
