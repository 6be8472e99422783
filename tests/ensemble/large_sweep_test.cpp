// Sweeps whose cells are neither all kept in memory, nor summarised at once.
#include <random>

#include "command.hpp"
#include "results/tables.hpp"
#include "study/plan.hpp"

namespace cogens::test {
namespace {

using LargeSweep = Command;

TEST_F(LargeSweep, ACellThatIsResolvedAgainIsTheCellRunAlone) {
  const Assignments common{"agents=3", "stop.max_steps=300"};
  Study sweep = study("operant", common);
  sweep.sweep("seed", Range{1, 6500, 6500}).sweep("learning.rate", std::vector<Value>{0.1, 0.3});
  ASSERT_FALSE(Plan(sweep).resident(12'999));
  CellResult last{};
  std::size_t taken = 0;
  const Result result = run(sweep, {.take_cells = [&](const SomeCells& some) {
                              EXPECT_EQ(some.first, std::exchange(taken, taken + some.result.cells.size()));
                              last = some.result.cells.back();
                            }});
  EXPECT_TRUE(result.cells.empty() && taken == 13'000);

  Result alone = run(study("operant", common).set("seed", 6500).set("learning.rate", 0.3));
  alone.run = {};
  const std::string expected = summary_json(alone);
  last.parameters = last.study = {};
  alone.cells = {last};
  EXPECT_EQ(summary_json(alone), expected);
}

TEST_F(LargeSweep, FilesThatAreWrittenInPiecesAreThoseOfTheWholeResult) {
  // The later cells have a further column, and the checkpoint is longer than one of its pieces.
  const std::string file = scratch.write("s.toml", R"(learner = "operant"
agents = 9
[sweep]
"bandit.means" = [[0.8, 0.4], [0.8, 0.4, 0.2]]
seed = {from = 1, to = 600, count = 600})");
  const Result whole = run(Study(file));
  const Output printed = shell("cogens run s.toml --out out --json");
  EXPECT_EQ(printed.out, read_text(scratch / "out/summary.json"));
  const auto untimed = [](const std::string& text) {
    nlohmann::json json = nlohmann::json::parse(text);
    json.erase("run");
    return json;
  };
  EXPECT_EQ(untimed(printed.out), untimed(summary_json(whole)));
  EXPECT_EQ(untimed(shell("cogens run s.toml --json").out), untimed(printed.out));
  EXPECT_EQ(read_text(scratch / "out/cells.csv"), cells_csv(whole));
  EXPECT_EQ(read_text(scratch / "out/curves.csv"), curves_csv(whole));
  EXPECT_EQ(read_text(scratch / "out/candidates.csv"), analysis_csv(SomeCells::whole(whole), "candidates.csv"));
  ASSERT_GT(std::filesystem::file_size(scratch / "out/checkpoint.bin"), 1 << 20);
  EXPECT_EQ(untimed(shell("cogens resume out --json").out), untimed(printed.out));
}

TEST(CellKeys, GiveBackWhatTheyWereGiven) {
  const std::vector<Value> values{true, 0, 0.0, -0.0, 1.5, "a", std::vector{1.0, 2.0}};
  std::mt19937_64 random(1);
  Recent<KeyValues> others;
  for (int trial = 0; trial < 500; ++trial) {
    KeyValues given;
    for (const char* key : {"a", "b", "c", "d", "e"}) {
      if (random() % 4 > 0) given.emplace_back(key, values[random() % values.size()]);
    }
    const CellKeys keys(given, others);
    ASSERT_EQ(keys.all(), given);
    EXPECT_EQ(keys.find("f"), nullptr);
    for (const auto& [key, value] : given) EXPECT_EQ(to_toml(*keys.find(key)), to_toml(value));
  }
}

}  // namespace
}  // namespace cogens::test
