#include "learners/shared/selection/proof_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

#include "learners/shared/selection/proof.hpp"
#include "statistics/cell_ledger.hpp"
#include "statistics/estimates.hpp"

namespace cogens {
namespace {

constexpr double least_effective_agents = 100;  // (Σ Z²)² / Σ Z⁴
constexpr double sharp_share = 0.1;             // of the prediction, that a band must resolve for a pass

/// (Σ Z²)² / Σ Z⁴, from Z² = 2^31 h + l and the sums of h, l, h², l² and (h + l)².
double effective_agents(std::span<const Moments> columns) {
  const Moments& high = columns[square_high_column];
  const Moments& low = columns[square_low_column];
  const auto real = [](u128 sum) { return static_cast<double>(sum); };
  const double squares = 0x1p31 * real(high.sum) + real(low.sum);
  const double fourths = 0x1p62 * real(high.squares) +
                         0x1p31 * real(columns[square_sum_column].squares - high.squares - low.squares) +
                         real(low.squares);
  return fourths > 0 ? squares * squares / fourths : 0;
}

class Windows {
 public:
  Windows(const Cell& cell, const ProofTest& test, const Tally& tally, const Theory& theory)
      : cell_(cell),
        test_(test),
        tally_(tally),
        theory_(theory),
        tail_(test.alpha / 2 / static_cast<double>(cell.schema->marks.size() - 1)),
        factor_(quantile(complement(boost::math::normal(), tail_))) {}

  [[nodiscard]] double factor() const { return factor_; }

  [[nodiscard]] ProofWindow window(u32 from, u32 to) const {
    const MarkTally& mark =
        tally_.mark(static_cast<std::size_t>(std::ranges::lower_bound(cell_.marks, to) - cell_.marks.begin()));
    const auto band = [&](std::size_t column, double steps) {
      const Estimate value = estimate(mark.quantities[column], tally_.agents, cell_.schema->curves[column]);
      return Band{value.mean / steps, value.se / steps, factor_ * value.se / steps};
    };
    const double steps = to - from;
    const auto replicator = std::ranges::find_if(theory_.curves, [&](const CurvePoint& point) {
      return point.step == to && point.quantity == "replicator_reward";
    });
    ProofWindow window{.from = from,
                       .to = to,
                       .raw = band(test_.first_column + raw_column, steps),
                       .rao_blackwell = band(test_.first_column + gain_column, steps),
                       .predicted = band(test_.first_column + predicted_column, steps),
                       .residual = band(test_.first_column + residual_column, steps),
                       .z = undefined,
                       .usable = false,
                       .reward = band(test_.first_column + mean_column, 1),
                       .replicator = replicator == theory_.curves.end() ? undefined : replicator->mean};
    if (window.residual.se > 0) window.z = window.residual.mean / window.residual.se;
    // A kind of step that no agent happened to take can still move the mean, by up to this much. The sample's own
    // moments cannot show that, so a band that is not well above it would be false precision.
    const double unseen = -std::log(tail_) * test_.largest_jump / static_cast<double>(tally_.agents) + test_.rounding;
    window.usable = effective_agents(std::span(mark.quantities).subspan(test_.first_column)) > least_effective_agents &&
                    window.residual.half_width * steps > 2 * unseen;
    return window;
  }

 private:
  const Cell& cell_;
  const ProofTest& test_;
  const Tally& tally_;
  const Theory& theory_;
  double tail_, factor_;
};

/// The usable windows that pass a test, numbered from 1.
template <class Test>
std::vector<std::size_t> usable_where(const std::vector<ProofWindow>& windows, const Test& test) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    if (windows[i].usable && test(windows[i])) numbers.push_back(i + 1);
  }
  return numbers;
}

std::string listed(const std::vector<std::size_t>& numbers) {
  if (numbers.size() == 1) return fmt::format("window {}", numbers[0]);
  if (numbers.size() > 5) return fmt::format("{} windows, first in window {}", numbers.size(), numbers[0]);
  return fmt::format("windows {} and {}", fmt::join(numbers.begin(), numbers.end() - 1, ", "), numbers.back());
}

Verdict identity_verdict(const std::vector<ProofWindow>& windows, std::size_t usable) {
  const auto off =
      usable_where(windows, [](const ProofWindow& w) { return std::abs(w.residual.mean) > w.residual.half_width; });
  if (!off.empty()) return {"fail", fmt::format("Expected reward does not change by ε Var(m) in {}.", listed(off))};
  const auto sharp = usable_where(
      windows, [](const ProofWindow& w) { return w.residual.half_width < sharp_share * w.predicted.mean; });
  if (sharp.empty()) return {"inconclusive", "No band is narrower than a tenth of the prediction; run more agents."};
  return {"pass",
          fmt::format("Expected reward changes by ε Var(m), within the bands, in every usable window ({} of {}).",
                      usable, windows.size())};
}

Verdict rise_verdict(const std::vector<ProofWindow>& windows, std::size_t usable) {
  const auto falls =
      usable_where(windows, [](const ProofWindow& w) { return -w.rao_blackwell.mean > w.rao_blackwell.half_width; });
  if (!falls.empty()) return {"fail", fmt::format("Expected reward falls in {}.", listed(falls))};
  const auto rises =
      usable_where(windows, [](const ProofWindow& w) { return w.rao_blackwell.mean > w.rao_blackwell.half_width; });
  if (rises.empty())
    return {"inconclusive", "No change in expected reward stands out from the noise; run more agents."};
  return {"pass",
          fmt::format("Expected reward rises in {} of {} usable windows, and falls in none.", rises.size(), usable)};
}

ProofResult test_proof(const Cell& cell, const ProofTest& test, const Tally& tally, const Theory& theory) {
  const Windows windows(cell, test, tally, theory);
  ProofResult proof{.identity = {},
                    .reward_rises = {},
                    .alpha = test.alpha,
                    .z_limit = windows.factor(),
                    .largest_z = undefined,
                    .windows = {}};
  std::size_t usable = 0;
  for (std::size_t i = 0; i + 1 < cell.schema->marks.size(); ++i) {
    const ProofWindow& window =
        proof.windows.emplace_back(windows.window(cell.schema->marks[i], cell.schema->marks[i + 1]));
    if (!window.usable) continue;
    ++usable;
    proof.largest_z = std::fmax(proof.largest_z, std::abs(window.z));
  }
  const Verdict too_few{"inconclusive",
                        "In no window are there enough agents still learning for a band to hold; run more agents."};
  proof.identity = usable == 0 ? too_few : identity_verdict(proof.windows, usable);
  proof.reward_rises = usable == 0 ? too_few : rise_verdict(proof.windows, usable);
  return proof;
}

}  // namespace

Analysis proof_analysis(const ProofTest& test) {
  return {[test](const Cell& cell, const CellLedger& ledger, CellResult& result) {
    if (result.theory) result.proof = test_proof(cell, test, ledger[Part::plain].tally, *result.theory);
  }};
}

}  // namespace cogens
