#include <cmath>

#include "support.hpp"

namespace cogens::test {
namespace {

void expect_wrong(Assignments assignments, double exact) {
  assignments.insert(assignments.end(), {"agents=400000", "stop.threshold=0.999999", "curves.enabled=false"});
  const CellResult cell = run_cell("operant", assignments);
  EXPECT_NEAR(cell.wrong.share, exact, 4 * std::sqrt(exact * (1 - exact) / 400'000));
  EXPECT_EQ(share(cell, "censored").count, 0);
}

// The exact chances of ending on the worse arm, from the functional equation of linear reward-inaction.
TEST(Operant, LocksInAsOftenAsTheoryPredicts) {
  expect_wrong({"learning.rate=0.1"}, 5.162120e-2);
  expect_wrong({"learning.rate=0.05"}, 2.859525e-3);
  expect_wrong({"learning.rate=0.02", "bandit.means=[0.6,0.5]", "bandit.initial=[0.2,0.8]"}, 2.404658e-2);
}

// With equal means each probability is a martingale, so an arm wins as often as it was first chosen.
TEST(Operant, EqualArmsWinInProportionToTheirStart) {
  const CellResult cell =
      run_cell("operant", {"agents=100000", "bandit.means=[0.7,0.7,0.7,0.7]", "bandit.initial=[0.1,0,0.3,0.6]",
                           "learning.rate=0.2", "stop.threshold=0.9999999"});
  constexpr std::array start{0.1, 0.0, 0.3, 0.6};
  for (std::size_t arm = 0; arm < 4; ++arm) {
    EXPECT_NEAR(cell.outcomes[arm].agents.share, start[arm], 4 * std::sqrt(start[arm] * (1 - start[arm]) / 1e5));
  }
  EXPECT_EQ(cell.wrong.count, 0);
}

// E[M'] = M + ε Var_q(m), exactly.
TEST(Operant, OneStepRaisesExpectedRewardByRateTimesVariance) {
  const CellResult cell =
      run_cell("operant", {"agents=1e6", "bandit.means=[1,0.2,0]", "learning.rate=0.3", "stop.max_steps=1"});
  const CurvePoint& reward = curve(cell, "reward", 1);
  EXPECT_NEAR(curve(cell, "reward", 0).mean, 0.4, 1e-7);
  EXPECT_NEAR(reward.mean, 0.4 + 0.3 * (1.04 / 3 - 0.16), 4 * reward.sd / 1000);
  EXPECT_NEAR(reward.band, 1.96 * reward.sd / 1000, 1e-4 * reward.band);
}

// At the envelope's edge, the integer weights must not round the smallest steps with a bias.
TEST(Operant, TheSmallestRateIsUnbiased) {
  const CellResult drift =
      run_cell("operant", {"agents=1000", "bandit.means=[1,0]", "learning.rate=1e-6", "stop.max_steps=1e6"});
  const Estimate& p = drift.metrics.at(0).second;
  EXPECT_NEAR(p.mean, 1 / (1 + std::exp(-1.0)), 4 * p.se);  // the replicator limit, off by O(ε)
}

TEST(Operant, CountsCappedSteps) {
  const CellResult cell = run_cell("operant", {"agents=1000", "bandit.means=[1,1]", "learning.rate=0.9"});
  EXPECT_EQ(cell.totals.at(0).second, cell.steps);
  EXPECT_EQ(cell.time.histogram.edges.at(0), 6);  // halving the rest from 1/2 takes six steps to pass 0.99
}

TEST(Operant, RunsTheLargestBandit) {
  std::vector<double> means(65'536, 0.0);
  means[40'000] = 1;
  const CellResult cell =
      run(study("operant", {"agents=40", "learning.rate=0.01", "curves.enabled=false", "stop.max_steps=3000"})
              .set("bandit.means", means),
          {.backend = "cpu"})
          .cells.at(0);
  EXPECT_EQ(cell.best, std::vector<std::string>{"40000"});
  EXPECT_EQ(share(cell, "40000").count + share(cell, "censored").count, 40);
}

}  // namespace
}  // namespace cogens::test
