// Runs that are stopped, killed or left without room, and then resumed.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <random>

#include "command.hpp"
#include "io/output_file.hpp"
#include "results/checkpoint.hpp"
#include "study/plan.hpp"

namespace {
std::atomic<int> folder_syncs = 0;
}  // namespace

// This takes the place of the C library's, for the whole test program.
extern "C" int fsync(int descriptor) {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  struct stat file{};
  if (fstat(descriptor, &file) == 0 && S_ISDIR(file.st_mode)) ++folder_syncs;
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace cogens::test {
namespace {

using Interruption = Command;

const std::string sweep = "operant --agents 20000 --set 'sweep.learning.rate=[0.02, 0.05]' --set output.agents=csv";

// Each sitting is given more agents, so that there is always work to kill, however fast the machine is.
TEST_F(Interruption, ARunKilledTwentyTimesEndsAsTheWholeOne) {
  std::mt19937 random(3);
  const std::string changes = " --set 'sweep.learning.rate=[0.005, 0.01]' --set rare.group=64 --set rare.agents=64";
  ASSERT_EQ(shell("cogens run operant --agents 1 --out cut" + changes).status, 0);
  int agents = 1;
  for (int kills = 0; kills < 20;) {
    const std::string delay = std::to_string(0.001 * static_cast<double>(1 + random() % (kills % 2 == 0 ? 30 : 400)));
    const Output output = shell("timeout -s KILL " + delay + " cogens resume cut --threads 1 --batch 64 --agents " +
                                std::to_string(agents));
    ASSERT_TRUE(output.status == 0 || output.status == 137) << output.err;
    kills += output.status == 0 ? 0 : 1;
    agents += output.status == 0 ? 20'000 : 0;
  }
  ASSERT_EQ(shell("cogens resume cut --agents " + std::to_string(agents)).status, 0);
  ASSERT_EQ(shell("cogens run operant --out whole --set output.agents=npy --agents " + std::to_string(agents) + changes)
                .status,
            0);
  EXPECT_TRUE(findings_in("cut") == findings_in("whole"));
}

TEST_F(Interruption, AKilledRunHasACheckpointWithItsWorkSoFar) {
  shell(
      "cogens run operant --agents 1e12 --out cut & until [ $(stat -c %s cut/checkpoint.bin || echo 0) -gt 1000 ] || ! "
      "kill -0 $!; do "
      "sleep 0.05; done; kill -KILL $!");
  EXPECT_NE(shell("cogens replay cut 0").err.find("cogens resume"), std::string::npos);
  const auto summary = nlohmann::json::parse(shell("cogens merge cut --json").out);
  const auto agents = summary.at("cells").at(0).at("agents").get<std::uint64_t>();
  EXPECT_EQ(summary.at("run").at("gaps").at(0).at("from"), agents);
  EXPECT_EQ(summary.at("digest"), digest("cogens run operant --agents " + std::to_string(agents)));
}

// A limit on a file's size fails a write partway, as a full disk does.
TEST_F(Interruption, AFullDiskEndsWithAnErrorAndAFolderThatResumes) {
  const Output output = shell("ulimit -f 1500; cogens run " + sweep + " --out cut");
  EXPECT_EQ(output.status, 1);
  EXPECT_NE(output.err.find("cannot write"), std::string::npos);
  EXPECT_NE(output.err.find("cogens resume cut"), std::string::npos);
  EXPECT_FALSE(std::filesystem::exists(scratch / "cut/agents.npy") ||
               std::filesystem::exists(scratch / "cut/agents.csv"));
  EXPECT_GT(parse_checkpoint("", read_text(scratch / "cut/checkpoint.bin")).rows.rows, 0);
  EXPECT_EQ(shell("cogens resume cut && cogens run " + sweep + " --out whole").status, 0);
  EXPECT_TRUE(findings_in("cut") == findings_in("whole"));
}

// Each of these would take far longer than the limit to prepare or to start. The limit is generous, for a busy machine.
TEST_F(Interruption, IsHeededWhileAStudyIsPrepared) {
  ASSERT_EQ(shell("awk 'BEGIN { for (i = 0; i < 1000000; ++i) print rand(), rand() }' > big.txt").status, 0);
  const std::string large = " --set 'models.full_counts=[40,40,40]'";
  for (const std::string& keys : {" --set data.dimensions=16 --set data.mode=shared --set data.points=1e6" + large,
                                  " --set data.file=big.txt --set 'sweep.models.scale=[1,2,3,4]'" + large,
                                  std::string(" --set proof.enabled=true --set data.points=1e7")}) {
    EXPECT_EQ(shell("timeout --preserve-status -s INT -k 4 0.7 cogens run oldl" + keys).status, 130) << keys;
  }
}

// The cells' tables are too large to stay in memory, so each cell reads its file again when it runs.
TEST_F(Interruption, ARunGoesOnFromItsCopiesWhenTheFilesHaveGone) {
  Study study = test::study("oldl", {"agents=1", "stop.max_epochs=1", "data.columns=[1,2]"});
  std::vector<Value> files;
  for (char name = 'a'; name < 'i'; ++name)
    files.emplace_back(scratch.write(std::string("in/") + name, "x,y\n1,2\n3,5\n4,1\n" + std::string(10 << 20, '\n')));
  study.sweep("data.file", files);
  const Plan plan(study, scratch / "out");
  ASSERT_FALSE(plan.resident(5));
  plan.for_each_input(
      [&](const std::string& name, std::string_view bytes) { scratch.write("out/" + name, std::string(bytes)); });
  std::filesystem::remove_all(scratch / "in");
  for (std::size_t cell = 0; cell < plan.size(); ++cell) EXPECT_EQ(plan.load(cell)->schema->steps_per_time, 3);
}

TEST_F(Interruption, ARenameIsOnTheDiskBeforeTheRunGoesOn) {
  folder_syncs = 0;
  write_whole(scratch / "file", "bytes");
  EXPECT_EQ(folder_syncs, 1);
}

TEST_F(Interruption, ShardsAndTheirGapsAreToldInWords) {
  EXPECT_TRUE(shell("cogens run " + sweep + " --shard 1/2 --out part").says("2 cells, shard 1/2: 20,000 agents"));
  const Output merged = shell("cogens merge part --out all");
  EXPECT_EQ(merged.status, 0);
  EXPECT_TRUE(merged.says("INCOMPLETE") && merged.says("cell 1: agents 0 to 9999")) << merged.out;
  for (const std::string bad :
       {"--shard 2/2", "--shard 0/0", "--shard 1", "--shard -1/2", "--devices x", "--devices 0 --backend cpu"})
    EXPECT_EQ(shell("cogens run operant " + bad).status, 2) << bad;
}

}  // namespace
}  // namespace cogens::test
