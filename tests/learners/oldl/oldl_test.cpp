// OL-DL's step, grids and curves against values computed independently of this code.
#include <cmath>
#include <numeric>

#include "learners/oldl/kernels.hpp"
#include "learners/oldl/reference.hpp"
#include "study/cell.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

OldlProblem problem(const Assignments& assignments) {
  const Study chosen = study("oldl", assignments);
  Settings settings(chosen, keys_of(learner_of(chosen)));
  return read_oldl_problem(settings);
}

double correlation(const Candidate& candidate) {
  const Density& g = candidate.density;
  return g.covariance[0][1] / std::sqrt(g.covariance[0][0] * g.covariance[1][1]);
}

std::shared_ptr<reference::OldlWorlds> worlds() {
  auto only = std::make_shared<reference::OldlWorlds>();
  only->emplace_back(std::make_shared<OldlProblem>(problem({})), 1);
  return only;
}

/// The scripted pass of the test vector, by the reference. It notes each point, and the one word that makes both picks.
struct ScriptedPass {
  static constexpr std::array expected{0.1771556099, 0.5864826942, 0.2363616959};
  reference::OldlAgent agent{worlds(), {1, 0}};
  std::vector<reference::Point> points;
  std::vector<u32> words;

  ScriptedPass() {
    for (int n = 1; n <= 800; ++n) {
      const double y = std::sin(n) * std::exp(std::cos(std::sqrt(5.0) * n));
      points.push_back({y + 0.3, y + std::cos(7.0 * n) / 2});
      const double u1 = std::fmod(n * std::numbers::sqrt2, 1);
      const double u2 = std::fmod(n * std::numbers::sqrt3, 1);
      const auto p = agent.model_probabilities();
      const std::size_t h = reference::pick(p, u1);
      words.push_back(
          static_cast<u32>(0x1p32 * std::accumulate(p.begin(), p.begin() + static_cast<long>(h), u2 * p[h])));
      agent.learn(points.back(), std::array{u1, u2}, nullptr);
    }
  }
};

TEST(OldlVector, TheReferenceGivesIt) {
  const ScriptedPass pass;
  for (std::size_t h = 0; h < 3; ++h) EXPECT_NEAR(pass.agent.model_probabilities()[h], ScriptedPass::expected[h], 1e-9);
}

/// Draws row n at step n, and the scripted choices.
struct Script {
  const std::vector<u32>* words;

  Array<u32, 4> operator()(Purpose purpose, const Position<u32>& position) const {
    Array<u32, 4> block{};
    for (u32 i = 0; i < 4; ++i) {
      const u32 n = 4 * position.index + i;
      block[static_cast<int>(i)] = purpose == Purpose::row ? static_cast<u32>((n + 0.5) / 800 * 0x1p32) : words->at(n);
    }
    return block;
  }
};

TEST(OldlVector, TheUrnGivesItInSinglePrecision) {
  const ScriptedPass pass;
  Cell cell = resolve(study("throughput"));
  const auto& params = *static_cast<const OldlParams*>(cell.program.params.get());
  for (u32 i = 0; i < 1600; ++i) {
    cell.program.tables[params.data.points_at + i / 4].words[static_cast<int>(i % 4)] =
        to_bits(static_cast<float>(pass.points[i / 2][i % 2]));
  }
  using Shape = UrnTree<3, 2>;
  std::vector<Row> rows(Shape::rows(65));
  const Row* tables = cell.program.tables.data();
  const Site<ScalarLanes, AgentMemory<ScalarLanes>, Script> site{
      {&pass.words}, {&pass.words}, {rows.data(), 0}, tables, tables};
  OldlAgent<ScalarLanes, Shape, 2> agent{};
  agent.start(params, site);
  const TrialPlan no_trials;
  Tracer<ScalarLanes> no_trace({}, no_trials, nullptr, 0);
  agent.advance(params, site, {0, 800}, no_trace);
  std::array<u32, 5> observed{};
  ColumnWriter<ScalarLanes> out{observed.data(), 1};
  agent.observe(params, site, 800, out);
  for (std::size_t h = 0; h < 3; ++h)
    EXPECT_NEAR(cell.schema->curves[h].decode(observed[h]), ScriptedPass::expected[h], 1e-6);
}

TEST(OldlGrid, PresetsHaveThePapersCountsAndTheirCorrelations) {
  EXPECT_EQ(problem({}).selection.group_ends, (std::vector<u32>{1, 1 + 36, 1 + 36 + 28}));
  const std::vector<Candidate> tuned = problem({}).candidates;
  EXPECT_NEAR(correlation(tuned[1]), -0.9, 1e-14);
  EXPECT_NEAR(correlation(tuned[3]), 0.708, 5e-4);
  EXPECT_NEAR(correlation(problem({"models.grid=plain"}).candidates[3]), 0.5, 1e-14);

  const Density& truth = tuned[20].density;
  EXPECT_NEAR(truth.covariance[0][0], 1, 1e-14);
  EXPECT_NEAR(truth.covariance[0][1], 0.9, 1e-14);
  EXPECT_NEAR(truth.log_peak, -std::log(2 * std::numbers::pi * std::sqrt(0.19)), 1e-14);
}

TEST(OldlGrid, AutomaticInThreeDimensions) {
  const OldlProblem three = problem({"data.dimensions=3"});
  EXPECT_NEAR(three.reward_offset, -0.2417926736, 1e-9);
  constexpr std::array row{0.4988485343, 0.4812056937, 0.2732322932};
  for (std::size_t j = 0; j < 3; ++j) EXPECT_NEAR(three.candidates[3].density.covariance[0][j], row[j], 1e-9);
}

TEST(OldlGrid, OneDimensionHasNoFullModel) {
  const OldlProblem one = problem({"data.dimensions=1"});
  EXPECT_EQ(one.models(), (std::vector<std::string>{"uniform", "diag"}));
  EXPECT_EQ(one.candidates.size(), 1 + 28);
  EXPECT_EQ(one.selection.priors[0], 0.5);
}

TEST(OldlGrid, OnEightRowsOfUserData) {
  const Scratch scratch;
  const Assignments file{"data.file=" + scratch.write("rows.csv", "x,y\n1,2\n2,1\n3,5\n4,3\n5,2\n6,4\n7,1\n8,5\n")};
  const OldlProblem grid = problem(file);
  EXPECT_NEAR(grid.reward_offset, -0.0477812490, 1e-9);
  constexpr std::array correlations{-0.9353396520, -0.7697308644, 0.7697308644, 0.9353396520};
  for (std::size_t i = 0; i < 4; ++i) EXPECT_NEAR(correlation(grid.candidates[1 + i]), correlations[i], 1e-9);

  const auto bic = resolve(study("oldl", file)).data->bic;
  constexpr std::array expected{0.0, 13.5387010981, 12.2237595402};
  for (std::size_t h = 0; h < 3; ++h) EXPECT_NEAR(bic.at(h).second, expected[h], 1e-9);
}

TEST(OldlGrid, OnGaltonsHeights) {
  SKIP_WITHOUT_OUTSIDE_DATA();
  const OldlProblem grid = problem({"data.file=" + outside_data("datasets/Galton.csv").string()});
  EXPECT_NEAR(correlation(grid.candidates[3]), 0.2889732237, 1e-9);
  EXPECT_NEAR(correlation(grid.candidates[4]), 0.4587623683, 1e-9);
}

TEST(OldlCurves, StartVagueAndEndWithEachAgentAsItStopped) {
  const CellResult cell = run_cell("oldl", {"agents=2000"});
  EXPECT_NEAR(curve(cell, "p_diag", 0).mean, 1.0 / 3, 1e-7);
  EXPECT_NEAR(curve(cell, "entropy", 0).mean, std::log(3) + (std::log(36) + std::log(28)) / 3, 1e-5);

  const u64 last = cell.curves.back().step;
  EXPECT_EQ(curve(cell, "running", last).mean, 0);
  EXPECT_GT(curve(cell, "p_full", last).mean, 0.99);
  EXPECT_EQ(curve(cell, "p_full", last).mean, cell.metrics.at(1).second.mean);
  EXPECT_LT(curve(cell, "entropy", last).mean, curve(cell, "entropy", 0).mean / 2);
}

TEST(OldlCurves, StayAccurateOverTheLargestGrid) {
  const CellResult cell = run_cell("oldl", {"agents=1", "models.diag_counts=[255,255]", "stop.max_epochs=0.01"});
  EXPECT_NEAR(curve(cell, "entropy", 0).mean, std::log(3) + (std::log(36) + std::log(255 * 255)) / 3, 2e-6);
}

TEST(OldlStopping, AHorizonRunReportsTheSameFirstPassages) {
  const CellResult stopping = run_cell("oldl", {"agents=500", "stop.max_epochs=5"});
  const CellResult going_on = run_cell("oldl", {"agents=500", "stop.max_epochs=5", "stop.until=horizon"});
  EXPECT_GT(share(stopping, "censored").count, 0);
  EXPECT_EQ(going_on.first_passage.value_or(FirstPassage{}).outcomes.at(1).second.count,
            share(stopping, "censored").count);
  EXPECT_EQ(going_on.time.converged.mean, stopping.time.converged.mean);
  EXPECT_EQ(going_on.steps, 500 * 4000);
  EXPECT_LT(stopping.steps, going_on.steps);
}

TEST(OldlStopping, AtCutoffThreeEveryAgentIsCensored) {
  const CellResult cell = run_cell("oldl", {"agents=200", "learning.cutoff=3"});
  EXPECT_EQ(share(cell, "censored").count, 200);
  EXPECT_TRUE(std::isnan(cell.time.converged.mean));
  EXPECT_TRUE(std::isnan(cell.time.median));
}

TEST(OldlBest, OnUniformDataAGaussianEarnsMoreFromUnitSixteen) {
  const auto preferred = [](const std::string& unit) {
    return run_cell("oldl", {"agents=1", "data.source=uniform", unit}).reward_prefers;
  };
  EXPECT_TRUE(preferred("data.unit=14").empty());
  EXPECT_FALSE(preferred("data.unit=16").empty());
}

}  // namespace
}  // namespace cogens::test
