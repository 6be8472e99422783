#include "statistics/precision.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "statistics/estimates.hpp"
#include "statistics/summary.hpp"

namespace cogens {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr u64 first_pilot = 128;
constexpr double z = 1.96;
/// The plan holds unless the pilot is this many standard errors from the truth.
constexpr double margin = 4;
constexpr double kurtosis = 9;  // an exponential's: the pilot has no fourth moments
/// A pilot has under a 0.1% chance of missing an outcome that it should have had this many times.
constexpr double unseen_share = 7;

/// Wilson's, with a continuity correction. The plan uses IEEE operations alone, so it is the same on every machine.
Interval plausible_shares(u64 count, u64 agents) {
  const auto n = static_cast<double>(agents);
  const auto bound = [&](double sign) {
    const double k = std::clamp(static_cast<double>(count) + sign / 2, 0.0, n);
    const double spread = margin * std::sqrt(k * (n - k) / n + margin * margin / 4);
    return std::clamp((k + margin * margin / 2 + sign * spread) / (n + margin * margin), 0.0, 1.0);
  };
  return agents == 0 ? Interval{0, 1} : Interval{count == 0 ? 0 : bound(-1), bound(1)};
}

/// The n at which z sd / √n + 2 scale / n is `half_width`. The second term covers an exact interval's excess.
double sample_size(double sd, double scale, double half_width) {
  if (half_width <= 0) return unbounded;
  const double root = (z * sd + std::sqrt(z * z * sd * sd + 8 * scale * half_width)) / (2 * half_width);
  return root * root;
}

/// All the agents that would be enough, if the truth is at the worst end of what the pilot allows.
double agents_needed(const Cell& cell, const Precision& precision, const Tally& pilot) {
  const CellResult found = measure(*cell.schema, pilot);
  u64 counted = 0;
  double needed = unbounded;
  if (precision.is_share) {
    const Share& share = found.share(precision.metric);
    const auto [low, high] = plausible_shares(share.count, share.n);
    const double p = precision.relative ? low : std::clamp(0.5, low, high);
    needed = sample_size(std::sqrt(p * (1 - p)), 1, precision.half_width * (precision.relative ? p : 1));
    counted = share.n;
  } else if (const Estimate& mean = found.metric(precision.metric); mean.n > 1) {
    const auto n = static_cast<double>(mean.n);
    const auto column = std::ranges::find(cell.schema->record, precision.metric, &Column::name);
    const bool is_time = column == cell.schema->record.end();
    const auto [low, high] =
        is_time ? time_range(*cell.schema, pilot) : column->range.value_or(Interval{mean.mean, mean.mean});
    const double far = std::max(mean.mean - low, high - mean.mean);
    // A rare outcome often puts a probability at the end of its range, but hardly ever a time or a count.
    const double unseen =
        is_time || column->type == Column::Type::whole || !column->among.empty() ? 0 : far * far * unseen_share / n;
    const double sd = std::sqrt(mean.sd * mean.sd * (1 + margin * std::sqrt((kurtosis - 1) / n)) + unseen);
    const double half_width = precision.half_width * (precision.relative ? std::abs(mean.mean) - margin * mean.se : 1);
    needed = sample_size(far > 0 ? std::min(sd, (high - low) / 2) : sd, far, half_width);
    counted = mean.n;
  }
  if (counted == 0) return unbounded;
  return counted == pilot.agents ? needed : needed / plausible_shares(counted, pilot.agents)[0];
}

u64 within_limit(const Cell& cell, double agents) {
  return agents < static_cast<double>(cell.agents) ? static_cast<u64>(std::ceil(agents)) : cell.agents;
}

}  // namespace

u64 pilot_agents(const Cell& cell, const Precision& precision, const Tally& pilot) {
  const u64 round = std::max(first_pilot, std::bit_ceil(pilot.agents));
  if (pilot.agents < round) return round;
  return 16 * round >= within_limit(cell, agents_needed(cell, precision, pilot)) ? round : 2 * round;
}

u64 plain_agents(const Cell& cell, const Precision& precision, const Tally& pilot, const Tally& plain, u64 end) {
  const auto grown = [&](u64 agents) { return std::min(cell.agents, agents + agents / 4); };
  // Four times the pilot, so that the margin covers the plain agents' own variation too.
  u64 agents =
      within_limit(cell, std::max(agents_needed(cell, precision, pilot), 4 * static_cast<double>(pilot.agents)));
  while (agents < std::min(end, cell.agents)) agents = grown(agents);
  const bool fell_short =
      plain.agents == agents && !precision_reached(precision, measure(*cell.schema, plain), 0).reached;
  return fell_short ? grown(agents) : agents;
}

PrecisionResult precision_reached(const Precision& precision, const CellResult& result, u64 pilot_size) {
  double value = 0;
  Interval interval{};
  if (precision.is_share) {
    value = result.share(precision.metric).share;
    interval = result.share(precision.metric).interval;
  } else {
    const Estimate& mean = result.metric(precision.metric);
    value = mean.mean;
    interval = mean.interval;
  }
  const double half_width = (interval[1] - interval[0]) / 2 / (precision.relative ? std::abs(value) : 1);
  return {precision.metric, precision.relative, precision.half_width, half_width, half_width <= precision.half_width,
          interval,         pilot_size};
}

}  // namespace cogens
