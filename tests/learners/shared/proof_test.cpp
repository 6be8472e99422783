// The test of the convergence proof: what it must pass, what it must catch, and how often it errs.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "ensemble/simulate.hpp"
#include "learners/oldl/kernels.hpp"
#include "statistics/summary.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

ProofResult proof_of(const std::string& name, const Assignments& assignments) {
  return run(study(name, assignments)).cells.at(0).proof.value_or(ProofResult{});
}

/// Whether a count is within four standard deviations of a binomial's mean.
testing::AssertionResult about(int count, int trials, double chance) {
  if (std::abs(count - trials * chance) <= 4 * std::sqrt(trials * chance * (1 - chance)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << count << " of " << trials;
}

TEST(Proof, PassesOnIndependentOrReshuffledPoints) {
  for (const Assignments& points : {Assignments{}, {"data.mode=stream"}, {"data.order=shuffle"}, {"data.mode=own"}}) {
    const CellResult cell = run(study("proof", points).set("agents", 10'000)).cells.at(0);
    const ProofResult proof = cell.proof.value_or(ProofResult{});
    EXPECT_EQ(proof.identity.word, "pass") << testing::PrintToString(points);
    EXPECT_EQ(proof.reward_rises.word, "pass");
    EXPECT_NEAR(proof.z_limit, 3.48, 0.005);
    EXPECT_EQ(cell.theory.value_or(Theory{}).broken_assumptions.size(), points.size());
    for (const ProofWindow& window : proof.windows)
      EXPECT_NEAR(window.raw.mean, window.predicted.mean, 4.5 * window.raw.se);
  }
}

TEST(Proof, PassesAtRatesFromAMillionthToAThousandth) {
  for (const std::string learner : {"oldl", "operant"}) {
    for (const std::string rate : {"1e-6", "1e-5", "1e-4", "1e-3"}) {
      EXPECT_EQ(proof_of("proof", {"agents=10000", "learner=" + learner, "learning.rate=" + rate}).identity.word,
                "pass")
          << learner << rate;
    }
  }
}

// From q = (1/2, 1/2), one step raises M by ε (m1 - m2)² / 4 on average, or that of the capped step and its reward.
TEST(Proof, OneStepOfABanditIsAsTheoryHasIt) {
  for (const auto& [rate, expected] : {std::pair{"0.05", 0.05 * 0.01}, {"1", 0.5 * 0.5 * 0.01}}) {
    const ProofWindow window =
        proof_of("operant", {"proof.windows=1", "stop.max_steps=1", std::string("learning.rate=") + rate})
            .windows.at(0);
    EXPECT_NEAR(window.predicted.mean, expected, 1e-6 * expected);
    EXPECT_NEAR(window.rao_blackwell.mean, expected, 4 * window.rao_blackwell.se);
  }
}

TEST(Proof, CatchesTheTypoInEq7ThoughRewardRises) {
  const Result result =
      run(study("proof", {"agents=1500", "proof.control=typo7", "stop.max_epochs=2", "proof.windows=4"}));
  const ProofResult proof = result.cells.at(0).proof.value_or(ProofResult{});
  EXPECT_EQ(result.run.backend, "reference");
  EXPECT_EQ(proof.identity.word, "fail");
  EXPECT_EQ(proof.reward_rises.word, "pass");
  EXPECT_EQ(proof_of("proof", {"learner=operant", "proof.control=typo7"}).identity.word, "fail");
}

TEST(Proof, CatchesTheStaleDivisorInALargeEnsemble) {
  const auto verdict = [](const std::string& control) {
    return proof_of("proof", {"agents=50000", "proof.windows=1", "stop.max_epochs=0.99875", "proof.control=" + control})
        .identity.word;
  };
  EXPECT_EQ(verdict("none"), "pass");
  EXPECT_EQ(verdict("stale"), "fail");
}

TEST(Proof, FindsTheRunningBoxsEarlyFall) {
  const CellResult cell = run_cell("oldl", {"agents=10000", "proof.enabled=true"});
  const ProofResult proof = cell.proof.value_or(ProofResult{});
  EXPECT_EQ(proof.reward_rises.explanation, "Expected reward falls in window 1.");
  EXPECT_TRUE(proof.identity.explanation.ends_with("in windows 1 and 2."));
  EXPECT_NEAR(proof.largest_z, 2359, 4 * 2359 * std::sqrt(1.0 / 10'000));  // the error of two sample sds
  EXPECT_NE(cell.theory.value_or(Theory{}).broken_assumptions.at(0).find("running box"), std::string::npos);
}

TEST(Proof, CatchesAFastPathWhoseStepIsSlightlyWrong) {
  Cell cell = resolve(study("proof", {"agents=20000", "stop.max_epochs=2", "proof.windows=2"}));
  OldlParams broken = *static_cast<const OldlParams*>(cell.program.params.get());
  broken.selection.max_step = 0.007F;  // cuts the largest rewards' steps
  broken.selection.varied = true;
  cell.program.use_kernels<Oldl>(broken);
  const CellResult result = summarise(cell, simulate(cell, {}));
  EXPECT_EQ(result.proof.value_or(ProofResult{}).identity.word, "fail");
}

TEST(Proof, ATinyEnsembleIsInconclusive) {
  for (const std::string agents : {"1", "2", "30", "100"}) {
    for (const std::string control : {"none", "typo7"}) {
      const ProofResult proof = proof_of("proof", {"agents=" + agents, "proof.control=" + control});
      EXPECT_EQ(proof.identity.word + " " + proof.reward_rises.word, "inconclusive inconclusive") << agents << control;
    }
  }
}

// No agent picks the second arm, so their residuals are nearly equal and not 0, although the learner is correct.
TEST(Proof, StepsThatNoAgentTookDoNotFailIt) {
  const Assignments nearly_sure{"agents=1000", "proof.windows=1", "stop.max_steps=10", "bandit.means=[1,0.5]",
                                "bandit.initial=[0.999999,1e-6]"};
  const ProofResult proof = proof_of("operant", nearly_sure);
  EXPECT_GT(std::abs(proof.windows.at(0).residual.mean), proof.windows.at(0).residual.half_width);
  EXPECT_EQ(proof.identity.word, "inconclusive");
  EXPECT_EQ(proof_of("operant", {"proof.enabled=true", "bandit.means=[0.5,0.5]"}).identity.word, "inconclusive");
}

TEST(Proof, ACorrectLearnerFailsAboutAsOftenAsAlphaSays) {
  constexpr int seeds = 200;
  for (const std::string setting : {"data.source=full", "learner=operant"}) {
    int at_a_fifth = 0;
    int at_a_hundredth = 0;
    for (int seed = 1; seed <= seeds; ++seed) {
      const std::string horizon = setting == "learner=operant" ? "stop.max_steps=40" : "stop.max_epochs=1";
      const ProofResult proof =
          proof_of("proof", {setting, horizon, "agents=2000", "proof.alpha=0.2", "seed=" + std::to_string(seed)});
      ASSERT_EQ(std::ranges::count(proof.windows, true, &ProofWindow::usable), 20);
      at_a_fifth += proof.identity.word == "fail" ? 1 : 0;
      at_a_hundredth += proof.largest_z > 3.4808 ? 1 : 0;
    }
    EXPECT_TRUE(about(at_a_fifth, seeds, 1 - std::pow(0.99, 20))) << setting;
    EXPECT_TRUE(about(at_a_hundredth, seeds, 0.01)) << setting;
  }
}

TEST(Proof, LeavesTheAgentsAsTheyAre) {
  const Study plain = study("throughput", {"agents=100", "models.box=fixed"});
  EXPECT_EQ(run(study("proof", {"agents=100"})).digest, run(plain).digest);
}

// A property test: the estimators at O(1) a step have the same bits everywhere, and the means of the literal ones.
TEST(Proof, FastEstimatorsAreTheReferencesForRandomStudies) {
  std::mt19937 engine(1);
  const auto one_of = [&](const std::string& key, const std::vector<std::string>& values) {
    return key + "=" + values[engine() % values.size()];
  };
  for (int i = 0; i < 24; ++i) {
    const Study chosen = study(
        "oldl", {"agents=3", "seed=" + std::to_string(engine()),
                 one_of("data.mode", {"own", "shared", "own", "shared", "stream"}),
                 one_of("data.order", {"shuffle", "replace"}), one_of("models.box", {"running", "fixed"}),
                 one_of("data.dimensions", {"1", "2", "2", "3"}), one_of("models.diag_counts", {"[4,7]", "[9,5]"}),
                 one_of("learning.rate", {"1e-6", "1e-5", "1e-4", "2e-3"}), one_of("proof.windows", {"1", "7", "50"}),
                 "data.points=101", "stop.max_epochs=3", one_of("curves.every", {"13", "400"})});
    const Result fast = run(chosen, {.backend = "cpu"});
    EXPECT_EQ(findings(run(chosen, {.simd = "portable"})), findings(fast));
    const std::vector<ProofWindow> ours = fast.cells.at(0).proof.value_or(ProofResult{}).windows;
    const std::vector<ProofWindow> literal =
        run(chosen, {.backend = "reference"}).cells.at(0).proof.value_or(ProofResult{}).windows;
    ASSERT_FALSE(ours.empty());
    for (std::size_t j = 0; j < ours.size(); ++j) {
      const auto steps = static_cast<double>(ours[j].to - ours[j].from);
      for (const auto band :
           {&ProofWindow::raw, &ProofWindow::rao_blackwell, &ProofWindow::predicted, &ProofWindow::residual}) {
        ASSERT_NEAR((ours[j].*band).mean * steps, (literal.at(j).*band).mean * steps, 2e-3)
            << i;  // of rewards near 500
      }
    }
  }
}

TEST(Proof, IsWrittenAndReplayed) {
  const Scratch scratch;
  run(study("proof", {"agents=2000", "proof.windows=3"}), {.out = scratch / "out"});
  const auto proof = nlohmann::json::parse(read_text(scratch / "out/summary.json")).at("cells").at(0).at("proof");
  const Table windows(read_text(scratch / "out/proof.csv"));
  EXPECT_EQ(proof.at("verdict"), "pass");
  EXPECT_EQ(windows.text(1, "from") + " " + windows.text(2, "to"), "2666 8000");
  EXPECT_EQ(windows(2, "z"), proof.at("windows").at(2).at("z"));
  std::ostringstream csv;
  EXPECT_EQ(replay(scratch / "out", 5, csv).status, Check::Status::passed);
  EXPECT_TRUE(split(csv.str(), '\n').at(0).ends_with(",reward,entropy"));
}

TEST(Proof, SettingsThatWouldMisleadAreRefused) {
  EXPECT_TRUE(refuses([] { run(study("proof", {"stop.until=model"})); }, {"stop.until", "bias"}));
  EXPECT_TRUE(
      refuses([] { run(study("proof", {"proof.control=stale"}), {.backend = "cpu"}); }, {"not urns", "reference"}));
  EXPECT_TRUE(refuses([] { run(study("proof", {"learner=operant", "proof.control=stale"})); }, {"second stage"}));
  EXPECT_TRUE(
      refuses([] { run(study("operant", {"proof.windows=30", "stop.max_steps=20"})); }, {"proof.windows", "20 steps"}));
  EXPECT_TRUE(refuses([] { run(study("proof", {"proof.enabled=false", "proof.alpha=0.1"})); }, {"no effect"}));
}

}  // namespace
}  // namespace cogens::test
