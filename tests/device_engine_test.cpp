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

TEST(DeviceEngine, GivesTheHostEnginesTalliesAndRecords) {
  for (const Learner& learner : learners()) {
    for (Assignments assignments : learner.checks) {
      assignments.emplace_back("agents=601");
      const Cell cell = resolve(study(learner.studies.front().name, assignments));
      const Backend cpu = choose_backend(cell, {.backend = "cpu", .threads = 1, .batch = 300});
      Backend device = cpu;
      device.workers = 2;
      device.costs = {.refill = 30, .start_slice = 128};
      device.make_engine = [&](const EngineSpec& spec) {
        const void* params = cell.model.params.get();
        return std::make_unique<gpu::DeviceEngine<HostCollectives>>(
            spec, cell.model.kernels(Target::gpu_layout, params), params);
      };
      EXPECT_TRUE(outputs(cell, device) == outputs(cell, cpu)) << testing::PrintToString(assignments);
    }
  }
}

}  // namespace
}  // namespace cogens::test
