#include "learners/shared/selection/rare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "results/section.hpp"
#include "statistics/estimates.hpp"
#include "statistics/summary.hpp"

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

namespace {

/// Split agents stop when they first converge, and are steered away from the outcomes with the highest reward. That is
/// the event `wrong` only if the plain agents stop too, and those outcomes are the best ones.
void add_rare_estimate(const Cell& cell, const CellLedger& ledger, CellResult& result) {
  const Schema& schema = *cell.schema;
  const Tally& plain = ledger[Part::plain].tally;
  RareEstimate& rare = result.rare.emplace(rare_estimate(ledger[Part::split].tally, cell.rare().group));
  Share* wrong = result.first_passage ? &result.first_passage->wrong : &result.wrong;
  rare.plain = *wrong;
  if (result.first_passage) rare.event = "wrong at first passage";
  if (!schema.preferred_outcomes.empty()) {
    rare.event = fmt::format("converging on another outcome than {}", fmt::join(result.reward_prefers, " or "));
    rare.plain = share_astray(schema, schema.judged_at_end ? plain.first_passed : final_counts(plain),
                              schema.preferred_outcomes, plain.agents);
  } else if (rare.problem.empty()) {
    wrong->share = rare.share;
    wrong->interval = rare.interval;
  }
}

using cogens::to_json;

Json to_json(const RareEstimate& rare) {
  return {{"event", rare.event},
          {"problem", rare.problem.empty() ? Json() : Json(rare.problem)},
          {"share", rare.share},
          {"se", rare.se},
          {"interval", rare.interval},
          {"groups", rare.groups},
          {"effective_groups", rare.effective_groups},
          {"digest", hex(rare.digest)},
          {"plain", to_json(rare.plain)}};
}

std::string rare_lines(const RareEstimate& rare) {
  if (!rare.problem.empty())
    return fmt::format("{}, by splitting: no estimate\n  {}\n", printable(rare.event), rare.problem);
  const int digits = rare.se > 0 ? std::clamp(decimals_for(rare.se / rare.share), 2, 6) : 4;
  return fmt::format(
      "{}, by splitting: {} (95% interval {} to {})\n  {} groups of {} agents, worth {:.0f} equal ones; digest "
      "{:016x}\n",
      printable(rare.event), probability(rare.share, digits), probability(rare.interval[0], digits),
      probability(rare.interval[1], digits), grouped(rare.groups), grouped(rare.group), rare.effective_groups,
      rare.digest);
}

class RareSection final : public Section {
 public:
  void add_json(const CellResult& cell, Json& json) const override {
    if (cell.rare) json["rare"] = to_json(*cell.rare);
  }

  [[nodiscard]] std::string text(const CellResult& cell) const override {
    return cell.rare ? rare_lines(*cell.rare) : "";
  }

  void add_sentences(const Json& cell, Sentences& sentences) const override {
    if (!cell.contains("rare")) return;
    const Json& rare = cell["rare"];
    sentences.last.push_back(rare.at("problem").is_null()
                                 ? "By splitting, the chance of " + rare.value("event", "wrong") + " is " +
                                       share_text(rare) + "."
                                 : "Splitting gave no figure: " + words(rare["problem"]) + ".");
  }
};

}  // namespace

Analysis rare_analysis() { return {add_rare_estimate}; }

const Section* rare_section() {
  static const RareSection section;
  return &section;
}

}  // namespace cogens
