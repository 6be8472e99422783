// Shards, merging and resuming, through the library.
#include <algorithm>
#include <random>
#include <set>
#include <sstream>

#include "results/checkpoint.hpp"
#include "results/codec.hpp"
#include "statistics/summary.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

namespace fs = std::filesystem;

class Folders : public testing::Test {
 protected:
  fs::path shard(const Study& study, u32 index, u32 count, const std::string& prefix = "s") {
    const fs::path folder = scratch / (prefix + std::to_string(index) + "of" + std::to_string(count));
    EXPECT_TRUE(run(study, {.out = folder, .shard = {index, count}}).run.complete);
    return folder;
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) {
    std::string text = read_text(scratch / file);
    scratch.write(file, text.replace(text.find(from), from.size(), to));
  }

  /// Every file's name and bytes.
  [[nodiscard]] std::map<fs::path, std::string> contents() const {
    std::map<fs::path, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch / ""))
      files[entry.path()] = entry.is_directory() ? "" : read_text(entry.path());
    return files;
  }

  testing::AssertionResult refused_unchanged(const std::function<void()>& action,
                                             const std::vector<std::string>& words) const {
    const auto before = contents();
    const testing::AssertionResult refused = refuses(action, words);
    return contents() == before ? refused : testing::AssertionFailure() << "files were changed";
  }

  Scratch scratch;
  const Study small = study("operant", {"agents=90"});
};

// NOLINTNEXTLINE(misc-multiple-inheritance): as GoogleTest asks
class EveryKind : public Folders, public testing::WithParamInterface<std::pair<std::string, Assignments>> {
 protected:
  [[nodiscard]] static Study with_agents(int agents) {
    return study(GetParam().first, GetParam().second).set("agents", agents);
  }
};

INSTANTIATE_TEST_SUITE_P(Study, EveryKind,
                         testing::ValuesIn(std::vector<std::pair<std::string, Assignments>>{
                             {"oldl",
                              {"sweep.learning.rate=[1e-4, 3e-4]", "variants.a={}",
                               R"(variants.b={data.source="diag"})", "output.agents=csv"}},
                             {"proof",
                              {"learner=operant", "rare.agents=640", "rare.group=64", "first_agent=4294967280"}},
                             {"mixture", {"data.mode=shared", "stop.max_epochs=20", "learning.hold=5"}},
                             {"artas", {"output.agents=none"}}}));

TEST_P(EveryKind, ShardsMergeInAnyOrder) {
  run(with_agents(50), {.out = scratch / "whole"});
  std::vector<fs::path> shards{shard(with_agents(50), 0, 3), shard(with_agents(50), 1, 3),
                               shard(with_agents(50), 2, 3)};
  do {
    EXPECT_TRUE(merge(shards, {.out = scratch / "merged"}).run.complete);
    EXPECT_TRUE(findings_in(scratch / "merged") == findings_in(scratch / "whole"));
    fs::remove_all(scratch / "merged");
  } while (std::ranges::next_permutation(shards).found);

  EXPECT_FALSE(merge({shards[2], shards[0]}, {.out = scratch / "gap"}).run.complete);
  EXPECT_TRUE(resume(scratch / "gap").run.complete);
  EXPECT_TRUE(findings_in(scratch / "gap") == findings_in(scratch / "whole"));
}

TEST_P(EveryKind, AStudyExtendedFromHalfItsAgentsIsTheWholeOne) {
  run(with_agents(50), {.out = scratch / "whole"});
  run(with_agents(25), {.out = scratch / "half"});
  resume(scratch / "half", Study().set("agents", 50));
  EXPECT_TRUE(findings_in(scratch / "half") == findings_in(scratch / "whole"));
  resume(scratch / "half");  // with nothing to do
  EXPECT_TRUE(findings_in(scratch / "half") == findings_in(scratch / "whole"));
}

TEST_F(Folders, AMergeNamesItsGaps) {
  const Result result = merge({shard(small, 1, 3)}, {.out = scratch / "out"});
  ASSERT_EQ(result.run.gaps.size(), 2);
  EXPECT_EQ(std::pair(result.run.gaps[0].from, result.run.gaps[0].to), std::pair(u64{0}, u64{30}));
  EXPECT_EQ(std::pair(result.run.gaps[1].from, result.run.gaps[1].to), std::pair(u64{60}, u64{90}));
  std::ostringstream csv;
  EXPECT_EQ(replay(scratch / "out", 59, csv).status, Check::Status::passed);
  EXPECT_TRUE(refuses([&] { replay(scratch / "out", 60, csv); }, {"no agent 60"}));
}

TEST_F(Folders, MoreShardsThanAgentsStillMerge) {
  const Study tiny = study("operant", {"agents=2"});
  EXPECT_EQ(findings(merge({shard(tiny, 0, 3), shard(tiny, 1, 3), shard(tiny, 2, 3)})), findings(run(tiny)));
}

TEST_F(Folders, WhatDoesNotBelongTogetherIsNotMerged) {
  const fs::path first = shard(small, 0, 2);
  const auto with = [&](const fs::path& other) {
    return [&, other] { merge({first, other}, {.out = scratch / "out"}); };
  };
  EXPECT_TRUE(refused_unchanged(with(first), {"overlaps", "0 to 44"}));
  EXPECT_TRUE(refused_unchanged(with(shard(small, 1, 3)), {"overlaps", "30 to 44"}));
  EXPECT_TRUE(refused_unchanged(with(shard(Study(small).set("seed", 2), 1, 2, "seed")),
                                {"different studies", "seed is 1 against 2"}));
  run(small, {.backend = "reference", .out = scratch / "exact", .shard = {1, 2}});
  EXPECT_TRUE(refused_unchanged(with(scratch / "exact"), {"different studies", "reference"}));
  EXPECT_TRUE(refused_unchanged(with(scratch / "nowhere"), {"nowhere has no"}));
  // A default that is spelled out makes no other study.
  EXPECT_TRUE(merge({first, shard(Study(small).set("seed", 1), 1, 2)}).run.complete);
}

TEST_F(Folders, InputFilesCountByTheirContents) {
  const auto on = [&](const std::string& name, const std::string& text) {
    return study("oldl", {"agents=8", "stop.max_epochs=20", "data.file=" + scratch.write(name, text)});
  };
  const fs::path first = shard(on("a.csv", "x\n1\n2\n4\n"), 0, 2);
  const fs::path same = shard(on("b.csv", "x\n1\n2\n4\n"), 1, 2);
  const fs::path other = shard(on("a.csv", "x\n1\n2\n5\n"), 1, 2, "other");
  EXPECT_TRUE(merge({first, same}, {.out = scratch / "out"}).run.complete);
  EXPECT_TRUE(refused_unchanged([&] { merge({first, other}); }, {"other tables"}));
  EXPECT_EQ(resume(scratch / "out", Study().set("agents", 12)).cells[0].agents, 12);  // from its own copy
  edit("out/data.txt", "4", "6");
  EXPECT_TRUE(refused_unchanged([&] { resume(scratch / "out"); }, {"other tables", "input files"}));
}

TEST_F(Folders, ResumeChangesNothingButTheAgents) {
  run(small, {.out = scratch / "out"});
  const auto with = [&](const std::string& assignment) {
    return [&, assignment] { resume(scratch / "out", Study().assign(assignment)); };
  };
  EXPECT_TRUE(refused_unchanged(with("learning.rate=0.1"), {"cannot change", "learning.rate is 0.05 against 0.1"}));
  EXPECT_TRUE(refused_unchanged(with("agents=50"), {"90 agents have already run"}));
  EXPECT_TRUE(refused_unchanged(with("sweep.seed=[1, 2]"), {"cannot change the sweep"}));
  EXPECT_TRUE(refused_unchanged([&] { resume(scratch / "out", {}, {.backend = "reference"}); }, {"other bits"}));
  const fs::path part = shard(small, 0, 2);
  EXPECT_TRUE(refused_unchanged([&] { resume(part, Study().set("agents", 200)); }, {"merge the shards first"}));
  edit("out/summary.json", "\"seed\": 1", "\"seed\": 2");
  EXPECT_TRUE(refused_unchanged(with("agents=100"), {"summary.json", "seed = 2"}));
}

TEST_F(Folders, CutCorruptAndNewerFilesAreRefused) {
  run(small, {.out = scratch / "out"});
  const auto expect_refused = [&](const std::string& name, const std::string& bytes, const std::string& word) {
    const std::string intact = read_text(scratch / ("out/" + name));
    scratch.write("out/" + name, bytes);
    EXPECT_TRUE(refused_unchanged([&] { resume(scratch / "out"); }, {name, word})) << bytes.size();
    EXPECT_TRUE(refused_unchanged([&] { merge({scratch / "out"}, {.out = scratch / "new"}); }, {name, word}));
    scratch.write("out/" + name, intact);
  };
  std::mt19937 random(1);
  for (const std::string name : {"checkpoint.bin", "agents.npy"}) {
    const std::string intact = read_text(scratch / ("out/" + name));
    for (int trial = 0; trial < 10; ++trial) {
      expect_refused(name, intact.substr(0, random() % intact.size()), "damaged");
      std::string flipped = intact;
      char& byte = flipped[400 + random() % (intact.size() - 400)];
      byte = static_cast<char>(static_cast<unsigned char>(byte) ^ (1U << random() % 8));
      expect_refused(name, flipped, "damaged");
    }
  }
  expect_refused("summary.json", "{\"format\": 1, ", "damaged");
  expect_refused("summary.json", "{\"format\": 3}", "upgrade");
  expect_refused("checkpoint.bin", "cogens checkpoint, format 3\nand whatever follows", "upgrade");
  EXPECT_TRUE(resume(scratch / "out").run.complete);
}

TEST_F(Folders, ResumeLeavesAUsersOwnStudyFileAlone) {
  run(small, {.out = scratch / "out"});
  resume(scratch / "out", Study().set("agents", 100));
  EXPECT_EQ(run(Study(scratch / "out/study.toml")).cells[0].agents, 100);
  scratch.write("out/study.toml", "# mine");
  resume(scratch / "out");
  EXPECT_EQ(read_text(scratch / "out/study.toml"), "# mine");
}

TEST_F(Folders, AnEditedStudyFileIsRefusedAndAStaleReportGoes) {
  run(small, {.out = scratch / "out"});
  const std::string report = scratch.write("out/report.html", "of 90 agents");
  resume(scratch / "out");
  EXPECT_TRUE(fs::exists(report));
  resume(scratch / "out", Study().set("agents", 100));
  EXPECT_FALSE(fs::exists(report));
  edit("out/study.toml", "agents = 100", "agents = 200");
  EXPECT_TRUE(refused_unchanged([&] { resume(scratch / "out"); }, {"study.toml was edited"}));
}

TEST_F(Folders, AMistypedSizeCanBeLoweredAndALooserPrecisionAddsNothing) {
  const std::atomic<bool> stop = true;
  run(study("operant", {"agents=4e12"}), {.out = scratch / "out", .stop = &stop});
  EXPECT_TRUE(resume(scratch / "out", Study().set("agents", 70)).run.complete);
  const Result first =
      run(study("operant", {"precision.metric=steps", "precision.half_width=4"}), {.out = scratch / "p"});
  EXPECT_EQ(resume(scratch / "p", Study().set("precision.half_width", 9)).digest, first.digest);
}

// Another program is stood in for by another seed, which no table shows.
TEST_F(Folders, AgentsOfAnotherProgramAreNotPooled) {
  run(small, {.out = scratch / "out"});
  Checkpoint state = parse_checkpoint("", read_text(scratch / "out/checkpoint.bin"));
  state.study.set("seed", 2);
  scratch.write("out/checkpoint.bin", checkpoint_bytes(state));
  fs::remove(scratch / "out/summary.json");
  EXPECT_TRUE(refused_unchanged([&] { resume(scratch / "out", Study().set("agents", 100)); }, {"learner has changed"}));
  EXPECT_TRUE(refused_unchanged([&] { merge({scratch / "out"}); }, {"learner has changed"}));
  fs::rename(scratch / "out/checkpoint.bin", scratch / "elsewhere");
  EXPECT_TRUE(refused_unchanged([&] { resume(scratch / "out"); }, {"no checkpoint.bin"}));
}

TEST_F(Folders, OnlyOneRunWritesToAFolder) {
  std::atomic<bool> stop = false;
  const auto intrude = [&](const Progress& /*progress*/) {
    EXPECT_TRUE(refuses([&] { resume(scratch / "out"); }, {"another cogens"}));
    stop = true;
  };
  EXPECT_FALSE(run(study("operant", {"agents=1e12"}), {.out = scratch / "out", .progress = intrude, .stop = &stop})
                   .run.complete);
}

// Three shards of 2^31 agents each, made by doubling the tally of 64 real ones.
TEST_F(Folders, CountsPastTwoToThe32MergeExactly) {
  constexpr u64 each = u64{1} << 31;
  const CellResult base =
      run(study("operant", {"agents=64", "output.agents=none"}), {.out = scratch / "base"}).cells[0];
  Checkpoint state = parse_checkpoint("", read_text(scratch / "base/checkpoint.bin"));
  state.study.set("agents", static_cast<std::int64_t>(3 * each));
  Account& account = state.ledger.open(0)[Part::plain];
  while (account.tally.agents < each) account.tally.merge(Tally(account.tally));
  for (u32 i = 0; i < 3; ++i) {
    state.shard = {i, 3};
    account.done.spans = {{i * each, (i + 1) * each}};
    scratch.write(std::to_string(i) + "/checkpoint.bin", checkpoint_bytes(state));
  }
  const Result merged = merge({scratch / "2", scratch / "0", scratch / "1"});
  const CellResult& cell = merged.cells[0];
  constexpr u64 copies = 3 * each / 64;
  EXPECT_TRUE(merged.run.complete);
  EXPECT_EQ(cell.agents, 3 * each);
  EXPECT_EQ(cell.steps, base.steps * copies);
  EXPECT_EQ(cell.share("0").count, base.share("0").count * copies);
  EXPECT_EQ(cell.digest, base.digest * copies);
  EXPECT_DOUBLE_EQ(cell.time.converged.mean, base.time.converged.mean);
  EXPECT_NEAR(cell.time.converged.sd, base.time.converged.sd * std::sqrt(63.0 / 64), 1e-6);
}

TEST(Ranges, BehaveAsASetOfNumbers) {
  std::mt19937 random(2);
  const auto some_span = [&] {
    const u64 from = random() % 40;
    return Span{from, from + random() % 9};
  };
  for (int trial = 0; trial < 500; ++trial) {
    Ranges ranges;
    std::set<u64> numbers;
    for (int i = 0; i < 5; ++i) {
      const Span span = some_span();
      ranges.add(span);
      for (u64 n = span.from; n < span.to; ++n) numbers.insert(n);
    }
    ASSERT_EQ(ranges.size(), numbers.size());
    const Span asked = some_span();
    std::set<u64> missing;
    for (const Span& gap : ranges.missing(asked)) {
      for (u64 n = gap.from; n < gap.to; ++n) missing.insert(n);
    }
    for (u64 n = 0; n < 50; ++n)
      ASSERT_EQ(missing.contains(n), n >= asked.from && n < asked.to && !numbers.contains(n));
    Ranges other;
    other.add(asked);
    ASSERT_EQ(ranges.overlap(other).size() > 0, missing.size() < asked.size());
  }
}

TEST(Codec, KeepsEveryKindOfValue) {
  const auto value = std::tuple(~u128{0}, std::int64_t{-1}, -0.5, std::vector<Value>{true, 7, "a", std::vector{1.5}},
                                std::optional<u32>());
  using Type = std::remove_const_t<decltype(value)>;
  const std::string bytes = encode(value);
  EXPECT_TRUE(decode<Type>(bytes) == value);
  EXPECT_THROW(decode<Type>(bytes.substr(0, bytes.size() - 1)), BadBytes);
  EXPECT_THROW(decode<std::vector<Tally>>(encode(u64{1} << 60)), BadBytes);
}

}  // namespace
}  // namespace cogens::test
