// An agent depends on the seed, the study and its number, and on nothing else.
#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <random>

#include "backends/cpu.hpp"
#include "ensemble/simulate.hpp"
#include "ensemble/verify.hpp"
#include "kernels/gpu.hpp"
#include "learners/oldl/kernels.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

using Status = Check::Status;

std::vector<u32> record_of(u64 agent, const Assignments& assignments, const Options& options = {.backend = "cpu"}) {
  const Cell cell = resolve(study("oldl", assignments));
  std::vector<u32> record;
  simulate(cell, options, [&](const Batch& batch) {
    if (agent < (cell.first_agent + batch.from) || agent - (cell.first_agent + batch.from) >= batch.count) return;
    for (u32 column = 0; column < cell.schema->record_words(); ++column)
      record.push_back(batch.word(column, static_cast<u32>(agent - (cell.first_agent + batch.from))));
  });
  EXPECT_FALSE(record.empty());
  return record;
}

std::vector<std::string> failures(const std::vector<Check>& checks) {
  std::vector<std::string> names;
  for (const Check& check : checks) {
    if (check.status == Status::failed) names.push_back(check.name);
  }
  return names;
}

TEST(SameBits, ForAnyThreadsTargetAndBatch) {
  for (const std::string name : {"oldl", "throughput", "operant", "artas", "proof", "sequential-dl"}) {
    const Study chosen = study(name, {"agents=257"});
    const std::string expected = findings(run(chosen, {.backend = "cpu", .threads = 1}));
    for (const unsigned threads : {2U, 7U})
      EXPECT_EQ(findings(run(chosen, {.backend = "cpu", .threads = threads})), expected);
    for (const HostTarget& target : host_targets()) {
      for (const u32 batch : {0U, 1U, 33U}) {
        EXPECT_EQ(findings(run(chosen, {.simd = target.name, .batch = batch})), expected)
            << name << ' ' << target.name << ' ' << batch;
      }
    }
  }
}

TEST(SameBits, ForAnAgentInEnsemblesOfAnySize) {
  EXPECT_EQ(record_of(12'345, {"agents=20000"}), record_of(12'345, {"agents=200000"}));
  EXPECT_NE(record_of(1, {"agents=2"}), record_of(1, {"agents=2", "seed=2"}));
}

TEST(SameBits, WhateverCurvesAreMeasured) {
  const auto digest = [](const std::string& curves) {
    return run(study("oldl", {"agents=200", curves}), {.backend = "cpu"}).digest;
  };
  EXPECT_EQ(digest("curves.enabled=false"), digest("curves.every=400"));
  EXPECT_EQ(digest("curves.enabled=false"), digest("curves.every=7"));
}

TEST(SameBits, AcrossTwoToThe32) {
  constexpr u64 high = (u64{1} << 32) + 5;
  const Assignments across{"agents=100", "first_agent=4294967250"};
  const std::vector<u32> record = record_of(high, across);
  EXPECT_EQ(record, record_of(high, {"agents=1", "first_agent=" + std::to_string(high)}));
  EXPECT_NE(record[time_column], record_of(5, {"agents=6"})[time_column]);
  EXPECT_TRUE(failures(verify(study("oldl", across))).empty());
}

TEST(SameBits, DigestsOfSlicesAddUp) {
  const auto digest = [](const Assignments& slice) { return run(study("operant", slice), {.backend = "cpu"}).digest; };
  EXPECT_EQ(digest({"agents=1000"}), digest({"agents=300"}) + digest({"agents=700", "first_agent=300"}));
}

TEST(SameBits, InAProcessThatRoundsAnotherWay) {
  const Study chosen = study("oldl", {"agents=64"});
  const Result expected = run(chosen, {.backend = "cpu"});
  std::fesetround(FE_UPWARD);
  const Result found = run(chosen, {.backend = "cpu"});
  const int left = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(left, FE_UPWARD);
  EXPECT_EQ(findings(found), findings(expected));
}

// A property test: whatever the settings, all fast paths agree, and follow the reference.
TEST(SameBits, ForRandomStudies) {
  std::mt19937 engine(1);
  const auto one_of = [&](const std::string& key, const std::vector<std::string>& values) {
    return key + "=" + values[engine() % values.size()];
  };
  for (int i = 0; i < 60; ++i) {
    const Assignments assignments{"agents=100",
                                  "seed=" + std::to_string(engine()),
                                  one_of("data.source", {"uniform", "full", "diag"}),
                                  one_of("data.mode", {"own", "shared", "stream"}),
                                  one_of("data.order", {"shuffle", "replace"}),
                                  one_of("data.points", {"3", "50", "127", "1100"}),
                                  one_of("data.dimensions", {"1", "2", "2", "3", "4", "7", "16"}),
                                  one_of("models.box", {"running", "fixed"}),
                                  one_of("models.diag_counts", {"[4,7]", "[1,1]", "[9,11]"}),
                                  one_of("learning.rate", {"3e-5", "3e-4", "1e-2"}),
                                  one_of("learning.max_step", {"0.5", "0.01"}),
                                  one_of("stop.until", {"model", "candidate", "horizon"}),
                                  one_of("stop.threshold", {"0.6", "0.99", "0.9999"}),
                                  one_of("stop.max_epochs", {"0.7", "3"}),
                                  one_of("curves.every", {"1", "13", "400"})};
    EXPECT_EQ(failures(verify(study("oldl", assignments))), std::vector<std::string>{})
        << testing::PrintToString(assignments);
  }
}

TEST(Verify, PassesThePapersExperiment) {
  const std::vector<Check> checks = verify(study("oldl", {"agents=2000"}));
  EXPECT_TRUE(failures(checks).empty());
  EXPECT_GE(std::ranges::count(checks, Status::passed, &Check::status), 4);
}

TEST(Verify, FailsIfEveryFastPathUpdatesSlightlyWrongly) {
  Cell cell = resolve(study("oldl", {"agents=300"}));
  OldlParams broken = *static_cast<const OldlParams*>(cell.program.params.get());
  broken.rate *= 1.0001F;
  cell.program.use_kernels<Oldl>(broken);
  EXPECT_EQ(failures(verify_cell(cell, {})), std::vector<std::string>{"reference, agents"});
}

// Halving on another schedule changes the weights' last bits, and hardly any agent's choices.
TEST(Verify, FailsIfOnePathHalvesAtOtherTimes) {
  Cell cell = resolve(study("oldl", {"agents=100"}));
  cell.program.kernels = [](Target target, const void* params) {
    Kernels kernels = kernels_for<Oldl>(target, *static_cast<const OldlParams*>(params));
    if (target != Target::portable) return kernels;
    kernels.run = [](PassKind kind, const Launch& launch) {
      OldlParams broken = launch.params<OldlParams>(0);
      broken.selection.halving_period *= 2;
      kernels_for<Oldl>(Target::portable, broken).run(kind, {1, {&broken, launch.host.passes}, {}, nullptr});
    };
    return kernels;
  };
  EXPECT_EQ(failures(verify_cell(cell, {})), std::vector<std::string>{"cpu, portable"});
}

TEST(Gpu, GivesTheCpusResults) {
  const gpu::Census device = gpu::count_devices();
  const bool required = std::getenv("COGENS_REQUIRE_GPU") != nullptr;  // NOLINT(concurrency-mt-unsafe)
  if (!device.problem.empty() && !required) GTEST_SKIP() << device.problem;
  for (const std::string name : {"oldl", "throughput", "operant", "artas", "proof", "sequential-dl"}) {
    for (const std::string agents : {"agents=1", "agents=257", "agents=30000"}) {
      const Study chosen = study(name, {agents, "first_agent=4294967000"});
      const std::string expected = findings(run(chosen, {.backend = "cpu"}));
      for (const u32 batch : {0U, 1000U})
        EXPECT_EQ(findings(run(chosen, {.backend = "gpu", .batch = batch})), expected) << name;
    }
  }
}

}  // namespace
}  // namespace cogens::test
