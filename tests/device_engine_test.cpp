// The GPU backend without a GPU: its engine on Thrust's host system, running its kernels' bodies in its own layout.
// Only the launches, the timer and the CUB call are replaced.
#include "kernels/device_engine.hpp"

#include <numeric>

#include "ensemble/simulate.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

struct HostCollectives {
  template <class Items>
  void sum(Items items, int pieces, const std::int64_t* bounds, Sums* totals) {
    for (int i = 0; i < pieces; ++i) totals[i] = std::accumulate(items + bounds[i], items + bounds[pieces + i], Sums{});
  }
};

struct NoStopwatch {
  void start() {}
  void stop() {}
  static double take_seconds() { return 0; }
};

/// Each cell's tally and records.
auto outputs(const Plan& plan, const Backend& backend, Part part) {
  std::vector<std::pair<Tally, std::vector<std::vector<u32>>>> cells(plan.size());
  const auto keep = [&](const Batch& batch) {
    for (u32 slot = 0; slot < batch.count; ++slot) cells[batch.cell].second.push_back(batch.record(slot));
  };
  const Ledger ledger = simulate(plan, backend, {}, keep, part);
  for (std::size_t index = 0; index < plan.size(); ++index) cells[index].first = ledger[index][part].tally;
  return cells;
}

void expect_the_hosts_outputs(const Plan& plan, Part part, u64 job_agents) {
  const Backend device{"gpu",
                       "",
                       "",
                       Target::gpu_layout,
                       {.refill = 30, .start_slice = 128},
                       {.agents = job_agents, .bytes = 1 << 30, .batches = 100},
                       {[] { return std::make_unique<gpu::DeviceEngine<HostCollectives, NoStopwatch>>(); }}};
  EXPECT_TRUE(outputs(plan, device, part) == outputs(plan, choose_backend(plan, {.backend = "cpu"}), part));
}

// The first cell takes two jobs, and the second of those is shared with the other cells.
TEST(DeviceEngine, GivesTheHostEnginesTalliesAndRecords) {
  for (const Learner& learner : learners()) {
    for (const Assignments& assignments : learner.checks) {
      SCOPED_TRACE(testing::PrintToString(assignments));
      std::vector<Cell> cells;
      for (const int agents : {330, 64, 1, 70}) {
        Cell& cell = cells.emplace_back(
            resolve(study(learner.studies.front().name, assignments).set("agents", agents).set("seed", agents)));
        if (cell.model.rare) cell.model.rare->agents = agents == 330 ? 768 : 0;
      }
      const Plan plan(cells);
      for (const Part part : {Part::plain, Part::split}) expect_the_hosts_outputs(plan, part, 256);
    }
  }
}

TEST(DeviceEngine, SharesLaunchesAmongCellsThatAreAtDifferentSteps) {
  const Plan plan(study(
      "operant", {"sweep.learning.rate=[0.3, 0.04]", "sweep.stop.max_steps=[5, 300]", "sweep.agents=[17000, 128, 3]"}));
  expect_the_hosts_outputs(plan, Part::plain, 1 << 20);
}

}  // namespace
}  // namespace cogens::test
