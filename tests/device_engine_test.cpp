// The GPU backend without a GPU: its engine on Thrust's host system, running its kernels' bodies in its own layout.
// Only the launches and the two CUB calls are replaced.
#include "kernels/device_engine.hpp"

#include <numeric>

#include "ensemble/simulate.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

struct HostCollectives {
  template <class Items>
  void sum(Items items, u32 count, Sums* total) {
    *total = std::accumulate(items, items + count, Sums{});
  }

  template <class Items>
  void histogram(Items bins, u32 count, u32* counts) {
    std::fill_n(counts, Bins::count, 0);
    for (u32 i = 0; i < count; ++i) ++counts[bins[i]];
  }
};

std::pair<Tally, std::vector<std::vector<u32>>> outputs(const Cell& cell, const Backend& backend) {
  std::vector<std::vector<u32>> words;
  const Tally tally = simulate(cell, backend, {}, [&](const Batch& batch) { words.push_back(batch.words); });
  return {tally, words};
}

void expect_the_hosts_outputs(const Cell& cell) {
  const Backend cpu = choose_backend(cell, {.backend = "cpu", .threads = 1, .batch = 300});
  Backend device = cpu;
  device.workers = 2;
  device.costs = {.refill = 30, .start_slice = 128};
  device.make_engine = [&](const EngineSpec& spec) {
    const void* params = cell.model.params.get();
    return std::make_unique<gpu::DeviceEngine<HostCollectives>>(spec, cell.model.kernels(Target::gpu_layout, params),
                                                                params);
  };
  EXPECT_TRUE(outputs(cell, device) == outputs(cell, cpu));
}

TEST(DeviceEngine, GivesTheHostEnginesTalliesAndRecords) {
  for (const Learner& learner : learners()) {
    for (const Assignments& assignments : learner.checks) {
      SCOPED_TRACE(testing::PrintToString(assignments));
      Cell cell = resolve(study(learner.studies.front().name, assignments).set("agents", 601));
      expect_the_hosts_outputs(cell);
      if (!cell.model.rare) continue;
      cell.model.rare->agents = 768;
      expect_the_hosts_outputs(split_cell(cell, *cell.model.rare));
    }
  }
}

}  // namespace
}  // namespace cogens::test
