// Intervals keep their level of 95%, also where a sample may miss a rare outcome.
#include <algorithm>
#include <cmath>

#include "statistics/estimates.hpp"
#include "study/cell.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

constexpr int seeds = 300;
constexpr int least_covered = 274;  // three binomial errors below 95%

int covered(Assignments keys, const std::function<bool(const CellResult&)>& covers) {
  keys.insert(keys.end(), {"curves.enabled=false", "output.agents=none", "sweep.seed={from=1,to=300,count=300}"});
  const Result result = run(study("operant", keys));
  EXPECT_EQ(result.cells.size(), seeds);
  return static_cast<int>(std::ranges::count_if(result.cells, covers));
}

bool holds(Interval interval, double truth) { return interval[0] <= truth && truth <= interval[1]; }

// One agent in 370 ends on the other arm, and takes the mean from 0.990 to 0.987.
TEST(Coverage, OfAMeanWithARareOutcome) {
  const double truth = run_cell("operant", {"agents=2e6", "seed=0", "curves.enabled=false"}).metric("p_0").mean;
  const auto covers = [&](const CellResult& cell) { return holds(cell.metric("p_0").interval, truth); };
  EXPECT_GE(covered({"agents=256"}, covers), least_covered);
  EXPECT_GE(covered({"precision.metric=p_0", "precision.half_width=0.002"}, covers), least_covered);
}

// All but one agent in 270 pass at their first step, and those take hundreds. Most samples of 200 have none of them.
TEST(Coverage, OfAMeanTimeWithRareSlowAgents) {
  const Assignments keys{"bandit.means=[0.2,0.8]", "bandit.initial=[0.995,0.005]"};
  const auto with = [&](const Assignments& more) {
    Assignments all = keys;
    all.insert(all.end(), more.begin(), more.end());
    return all;
  };
  const double truth = run_cell("operant", with({"agents=4e6", "seed=0", "curves.enabled=false"})).metric("steps").mean;
  const auto covers = [&](const CellResult& cell) { return holds(cell.metric("steps").interval, truth); };
  EXPECT_GE(covered(with({"agents=200"}), covers), least_covered);
  EXPECT_GE(covered(with({"precision.metric=steps", "precision.half_width=2"}), covers), least_covered);
}

// The interval relies on this limit. Equal arms that start equally likely are the slowest case.
TEST(Coverage, NoBanditIsSlowerThanItsLimit) {
  for (const std::string means : {"[0.5,0.5]", "[0.1,0.1,0.1,0.1,0.1,0.1]", "[0.05,0.06]", "[1,1,0.9]"}) {
    for (const std::string rate : {"0.02", "0.5"}) {
      const Assignments keys{"agents=200", "stop.threshold=0.9999", "bandit.means=" + means, "learning.rate=" + rate};
      EXPECT_LT(run_cell("operant", keys).metric("steps").mean, resolve(study("operant", keys)).schema->slowest_steps);
    }
  }
}

TEST(Coverage, OfSplittingNearItsLimit) {
  int estimates = 0;
  const int right =
      covered({"agents=1", "learning.rate=0.03", "stop.threshold=0.999999", "rare.group=64", "rare.agents=4608"},
              [&](const CellResult& cell) {
                if (!cell.rare || !cell.rare->problem.empty() || !cell.theory || !cell.theory->lock_in) return false;
                ++estimates;
                return holds(cell.rare->interval, cell.theory->lock_in->exact);
              });
  EXPECT_GE(estimates, 50);
  EXPECT_GE(right, 0.95 * estimates - 3 * std::sqrt(0.95 * 0.05 * estimates));
}

// With so many agents the exact interval is the normal one.
TEST(Coverage, SharesOfAnyNumberOfAgentsHaveAnInterval) {
  for (const double agents : {3e11, 1e13, 1e15}) {
    const Share share = share_of(static_cast<u64>(0.3 * agents), static_cast<u64>(agents));
    const double half_width = 1.959964 * std::sqrt(0.21 / agents);
    EXPECT_NEAR(0.3 - share.interval[0], half_width, 1e-3 * half_width);
    EXPECT_NEAR(share.interval[1] - 0.3, half_width, 1e-3 * half_width);
    EXPECT_NEAR(share_of(0, static_cast<u64>(agents)).interval[1] * agents, -std::log(0.025), 1e-3);
  }
}

TEST(Coverage, TheMedianOfEqualTimesIsThatTime) {
  const CellResult cell = run_cell("batch-dl", {"agents=50", "data.mode=shared"});
  ASSERT_EQ(cell.time.converged.sd, 0);
  EXPECT_EQ(cell.time.median, cell.time.converged.mean);
}

}  // namespace
}  // namespace cogens::test
