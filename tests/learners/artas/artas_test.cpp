// ART-AS: its check values, its fast paths against the reference, and its outputs.
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "ensemble/verify.hpp"
#include "learners/artas/kernels.hpp"
#include "learners/artas/reference.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

using Numbers = std::vector<double>;

u64 mix(u64 z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

/// The stream of the independent implementation that gave the check values, with seed 1.
reference::Draws scripted_draws(u64 agent) {
  return [key = mix(mix(1) + agent)](Purpose purpose, std::size_t row, std::size_t width) {
    const u64 s = static_cast<u64>(purpose) - static_cast<u64>(Purpose::f1_threshold);
    std::vector<u32> draws;
    for (u64 x = row * width; x < (row + 1) * width; ++x) {
      draws.push_back(static_cast<u32>(mix(key + 0x9E3779B97F4A7C15 * ((s << 40) + x + 1)) >> 41));
    }
    return draws;
  };
}

/// The record of a reference agent on the scripted stream.
class Scripted {
 public:
  explicit Scripted(const Assignments& assignments = {}) : schema_(*resolve(study("artas", assignments)).schema) {
    Settings settings(study("artas", assignments), keys_of(learner_of(study("artas"))));
    problem_ = std::make_shared<const ArtasProblem>(read_artas_problem(settings));
  }

  Scripted& run(u64 number) {
    reference::ArtasAgent agent(problem_, scripted_draws(number));
    for (u32 step = 0; agent.running(); ++step) agent.step(step, nullptr);
    record_ = agent.record();
    return *this;
  }

  int solved_of(u64 agents) {
    int solved = 0;
    for (u64 number = 0; number < agents; ++number) solved += run(number).record_.at("outcome") == 0 ? 1 : 0;
    return solved;
  }

  /// The row's columns whose names start so.
  Numbers operator[](const std::string& prefix) const {
    Numbers values;
    for (const Column& column : schema_.record) {
      if (column.listed && column.name.starts_with(prefix)) values.push_back(record_.at(column.name));
    }
    return values;
  }

 private:
  Schema schema_;
  std::shared_ptr<const ArtasProblem> problem_;
  Figures record_;
};

TEST(ArtasReference, GivesTheCheckValues) {
  ASSERT_EQ(scripted_draws(0)(Purpose::f1_threshold, 0, 1).at(0), 2146520);
  const Scripted first = Scripted().run(0);
  EXPECT_EQ(first["iterations_"], (Numbers{6, 6, 5, 5}));
  EXPECT_EQ(first["nodes_"], (Numbers{10, 10, 13, 11}));
  EXPECT_EQ(first["trials_"], (Numbers{108, 125, 93, 66}));
  EXPECT_EQ(first["place_"], (Numbers{0, 3, 1, 2}));
  EXPECT_EQ(first["vigilance_tests"], Numbers{529});
  EXPECT_EQ(first["loop_steps"], Numbers{5570});
  const Scripted second = Scripted().run(1);
  EXPECT_EQ(second["iterations_"], (Numbers{5, 5, 5, 5}));
  EXPECT_EQ(second["trials_"], (Numbers{109, 225, 65, 114}));
  const Scripted third = Scripted().run(2);
  EXPECT_EQ(third["iterations_"], (Numbers{7, 5, 5, 5}));
  EXPECT_EQ(third["associated_"], (Numbers{0, 0, 1, 0}));
  EXPECT_EQ(third["trials_"], (Numbers{85, 101, 97, 91}));
}

TEST(ArtasReference, GivesTheAblationsCountsExactly) {
  EXPECT_EQ(Scripted({"art.frozen=1"}).solved_of(1000), 0);
  EXPECT_EQ(Scripted({"art.eq18_raw=1", "art.rho_max=inf"}).solved_of(1000), 225);
}

TEST(ArtasReference, GivesTheCheckValuesOfAFontFile) {
  SKIP_WITHOUT_OUTSIDE_DATA();
  const Assignments task{"puzzle.word=bird", "puzzle.distractors=cfglmnt",
                         "puzzle.font=" + outside_data("fonts/8x13.bdf").string()};
  const Cell cell = resolve(study("artas", task));
  EXPECT_EQ(cell.schema->pictures.at(0).width * cell.schema->pictures.at(0).height, 77);
  EXPECT_EQ(std::map(cell.keys.begin(), cell.keys.end()).at("art.nodes"), Value(64));
  const Scripted agent = Scripted(task).run(0);
  EXPECT_EQ(agent["iterations_"], (Numbers{3, 3, 5, 5}));
  EXPECT_EQ(agent["trials_"], (Numbers{108, 101, 76, 81}));
}

// A property test: whatever the task, constants and switches, all fast paths agree, and follow the reference.
TEST(Artas, FastPathsFollowTheReferenceForRandomStudies) {
  std::mt19937 engine(1);
  const std::vector<Assignments> changes{{"puzzle.font=7x5"},
                                         {"puzzle.distractors="},
                                         {"puzzle.distractors=ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
                                         {"art.nodes=7"},
                                         {"art.nodes=33"},
                                         {"art.rho=0.55"},
                                         {"art.reset_rho=0.9"},
                                         {"art.d1=0.1"},
                                         {"art.reset_d1=90"},
                                         {"art.l=3"},
                                         {"art.reset_l=0.7"},
                                         {"art.h=0.05"},
                                         {"art.stm_steps=7"},
                                         {"art.ltm_steps=45"},
                                         {"art.a1=0.5"},
                                         {"art.c1=2"},
                                         {"art.b1=1.1"},
                                         {"art.b_max=0.2"},
                                         {"art.inhibition=0.99"},
                                         {"art.k1=0.5"},
                                         {"art.k2=2"},
                                         {"art.decay=0.9"},
                                         {"art.w0=0.1"},
                                         {"art.reward_level=0.4"},
                                         {"art.rho_max=0.9"},
                                         {"art.rho_max=inf"},
                                         {"art.delta_max=0.999"},
                                         {"art.d1_gain=0.9"},
                                         {"art.l_gain=1", "art.l_offset=2"},
                                         {"art.b1_small=1"},
                                         {"art.test_fresh=1"},
                                         {"art.fixed_order=1"},
                                         {"art.eq18_raw=1"},
                                         {"art.frozen=1"},
                                         {"art.keep_ltm=1"},
                                         {"as.lam=0.3"},
                                         {"as.a=5"},
                                         {"as.offset=0.5"},
                                         {"as.w_d=0.2"},
                                         {"as.theta=0.7"},
                                         {"as.tol=1e-2"},
                                         {"as.loop_cap=9"},
                                         {"as.w0=0.1"},
                                         {"as.wr0=2"},
                                         {"as.sigma=0.2"},
                                         {"as.nu=0.5"},
                                         {"as.reward=2"},
                                         {"as.eta_c=0.2"},
                                         {"as.eta_v=0.03"},
                                         {"as.eta_r=0.5"},
                                         {"as.raw_input=1", "as.eta_v=0.01"},
                                         {"as.td_same_state=1"}};
  int solved = 0;
  for (const Assignments& change : changes) {
    std::string word(1 + engine() % (engine() % 4 == 0 ? 12 : 5), 'A');
    for (char& letter : word) letter = static_cast<char>('A' + engine() % 26);
    Assignments assignments{"agents=40",           "seed=" + std::to_string(engine()),
                            "puzzle.word=" + word, "as.streak=3",
                            "as.cap=120",          "art.cap=12"};
    for (const Assignments& more : {changes[engine() % changes.size()], change}) {
      assignments.insert(assignments.end(), more.begin(), more.end());
    }
    for (const Check& check : verify(study("artas", assignments))) {
      EXPECT_NE(check.status, Check::Status::failed) << check.detail << testing::PrintToString(assignments);
    }
    solved += share(run_cell("artas", assignments), "solved").count > 0 ? 1 : 0;
  }
  EXPECT_GT(solved, 25);
}

// `verify` leaves this count out, since ties can change it; in the default task they hardly ever do.
TEST(Artas, TheSearchInOnePassCountsTheReferencesVigilanceTests) {
  const auto mean_on = [](const std::string& backend) {
    return metric(run(study("artas", {"agents=300", "as.cap=1"}), {.backend = backend}).cells.at(0), "vigilance_tests")
        .mean;
  };
  EXPECT_NEAR(mean_on("cpu"), mean_on("reference"), 0.1);
}

TEST(Artas, VerifyFailsIfEitherPhaseIsSlightlyWrong) {
  const Cell cell = resolve(study("artas", {"agents=100"}));
  const auto status_with = [&](const auto& change) {
    Cell broken = cell;
    artas::Params params = *static_cast<const artas::Params*>(cell.program.params.get());
    change(params);
    broken.program.use_kernels<Artas>(params);
    const std::vector<Check> checks = verify_cell(broken, {});
    return std::ranges::find(checks, "reference, agents", &Check::name)->status;
  };
  EXPECT_EQ(status_with([](artas::Params& params) { params.burst = 3; }), Check::Status::passed);
  EXPECT_EQ(status_with([](artas::Params& params) { params.art.constants.top_down_gain *= 1.01F; }),
            Check::Status::failed);
  EXPECT_EQ(status_with([](artas::Params& params) { params.constants.eta_c *= 1.005F; }), Check::Status::failed);
}

TEST(Artas, DivergingAgentsAreCountedAndKeepTheSameBits) {
  for (const Assignments& wild :
       {Assignments{"as.eta_v=10", "as.eta_r=10", "as.eta_c=10", "as.reward=100", "as.a=20"},
        Assignments{"art.eq18_raw=1", "art.l_offset=0", "art.l_gain=1", "art.h=0.08", "art.ltm_steps=9999"},
        Assignments{"art.w0=0", "as.w0=0", "as.wr0=0", "as.sigma=0"}}) {
    const Study chosen = study("artas", wild).set("agents", 100).set("as.cap", 300);
    const Result expected = run(chosen, {.simd = "portable"});
    EXPECT_EQ(findings(run(chosen, {.backend = "cpu"})), findings(expected));
    EXPECT_EQ(expected.cells.at(0).agents, 100);
  }
}

TEST(Artas, ATimeoutIsCountedAndLeftOutOfTheMeans) {
  const Scratch scratch;
  const CellResult cell =
      run(study("artas", {"agents=400", "art.cap=6", "as.cap=120", "output.agents=csv"}), {.out = scratch / "out"})
          .cells.at(0);
  const Table rows(read_text(scratch / "out/agents.csv"));
  std::map<std::string, u64> outcomes;
  double found = 0;
  double iterations = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string outcome = rows.text(i, "outcome");
    ++outcomes[outcome];
    EXPECT_EQ(rows.text(i, "trials").empty(), outcome != "solved");
    EXPECT_EQ(rows(i, "place_R"), outcome == "solved" ? 2 : -1);
    EXPECT_EQ(rows(i, "letters_found") < 4, outcome == "art_timeout");
    if (rows(i, "found_B") == 0) {
      EXPECT_EQ(rows.text(i, "iterations_B") + rows.text(i, "iterations_D") + rows.text(i, "trials_B"), "6");
    } else {
      ++found;
      iterations += rows(i, "iterations_B");
    }
  }
  for (const Outcome& outcome : cell.outcomes) {
    EXPECT_GT(outcome.agents.count, 20);
    EXPECT_EQ(outcome.agents.count, outcomes[outcome.name]);
  }
  EXPECT_EQ(cell.time.converged.n, outcomes["solved"]);
  EXPECT_EQ(metric(cell, "items_recalled").n, outcomes["solved"]);
  EXPECT_EQ(metric(cell, "iterations_B").n, found);
  EXPECT_DOUBLE_EQ(metric(cell, "iterations_B").mean, iterations / found);
  EXPECT_EQ(share(cell, "confused_B").n, found);
  EXPECT_FALSE(nlohmann::json::parse(read_text(scratch / "out/summary.json")).at("cells").at(0).contains("wrong"));
}

TEST(Artas, ReplayTracesEq18AndTheCritics) {
  for (const std::string backend : {"cpu", "reference"}) {
    const Scratch scratch;
    run(study("artas", {"agents=3", "output.agents=csv"}), {.backend = backend, .out = scratch / "out"});
    std::ostringstream csv;
    const Replay replayed = replay(scratch / "out", 2, csv);
    EXPECT_EQ(replayed.status, Check::Status::passed);
    const Table trace(csv.str());
    const Table rows(read_text(scratch / "out/agents.csv"));
    ASSERT_EQ(trace.size(), rows(2, "steps_run"));
    EXPECT_EQ(trace(0, "rho"), 0.35);
    EXPECT_NEAR(trace(trace.size() - 1, "wr_3"), rows(2, "wr_3"), 1e-7);

    Numbers last_errors;
    for (std::size_t i = 0; trace.text(i, "phase") == "art"; ++i) {
      if (trace(i + 1, "iteration") == 1) {
        last_errors.push_back(trace(i, "delta_art"));
        continue;
      }
      const double g = trace(i, "delta_art") / (1 - trace(i, "delta_art"));
      EXPECT_GE(trace(i, "delta_art"), 0.15);
      EXPECT_NEAR(trace(i + 1, "rho"), std::min(trace(i, "rho") + g, 1.0), 1e-5);
      EXPECT_NEAR(trace(i + 1, "d1"), 0.4 * std::abs(trace(i, "d1") - g), 1e-5);
      EXPECT_NEAR(trace(i + 1, "d2"), 0.1 * std::abs(trace(i, "d2") - g), 1e-5);
      EXPECT_NEAR(trace(i + 1, "l") / (0.3 + 1.3 * (trace(i, "l") + g)), 1, 1e-5);
    }
    for (std::size_t i = trace.size() - 20; i < trace.size(); ++i) {
      EXPECT_EQ(trace.text(i, "letter") + trace.text(i, "action") + trace.text(i, "reward") + trace.text(i, "rho"),
                "R21");
      EXPECT_NEAR(trace(i, "delta_as"), 0.9 * trace(i - 1, "delta_as"), i == trace.size() - 20 ? 2 : 0.05);
    }

    // The critic's last error is that of the picture, on the ink of I.
    ASSERT_EQ(replayed.pictures.size(), 4);
    EXPECT_EQ(replayed.pictures[2].name, "I");
    double error = 0;
    for (const std::size_t ink : {1U, 2U, 3U, 7U, 12U, 17U, 21U, 22U, 23U})
      error += 1 - replayed.pictures[2].pixels.at(ink);
    EXPECT_NEAR(error / 9, last_errors.at(2), 1e-6);
    EXPECT_LT(error / 9, 0.15);
  }
}

TEST(Artas, SettingsThatCannotRunAreRefused) {
  const auto refused = [](const Assignments& assignments, const std::vector<std::string>& words) {
    return refuses([&] { resolve(study("artas", assignments)); }, words);
  };
  EXPECT_TRUE(refused({"art.l=0.1"}, {"art.l", "diverge", "of B"}));
  EXPECT_TRUE(refused({"as.cap=1e7"}, {"as.cap", "as.loop_cap"}));
  EXPECT_TRUE(refused({"probe.enabled=true", "as.sigma=0"}, {"as.sigma", "probe mode"}));
  EXPECT_TRUE(refused({"probe.enabled=true", "curves.enabled=true"}, {"no curves"}));
  EXPECT_TRUE(refused({"eta_c=0"}, {"nearest is as.eta_c"}));
}

TEST(Artas, AnInfiniteKeyIsStoredAsText) {
  const Scratch scratch;
  const Result result = run(study("artas", {"agents=2", "art.rho_max=inf"}), {.out = scratch / "out"});
  EXPECT_EQ(nlohmann::json::parse(summary_json(result)).at("study").at("art.rho_max"), "inf");
  std::ostringstream csv;
  EXPECT_EQ(replay(scratch / "out", 1, csv).status, Check::Status::passed);
}

}  // namespace
}  // namespace cogens::test
