// The scheduler of several devices, with CPU workers standing in.
#include "backends/host_engine.hpp"
#include "ensemble/simulate.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

struct Usage {
  std::atomic<int> jobs = 0;
  std::atomic<u32> most_cells = 0;
};

/// Runs on the CPU, after whatever `before` does.
class StandIn final : public Engine {
 public:
  StandIn(Usage& usage, std::function<void()> before) : usage_(usage), before_(std::move(before)) {}

  void load(PoolLayout layout) override {
    ++usage_.jobs;
    usage_.most_cells = std::max<u32>(usage_.most_cells, layout.size());
    before_();
    host_.load(std::move(layout));
  }
  void set_task(u32 segment, const void* params, u32 first_row) override { host_.set_task(segment, params, first_row); }
  void run(PassKind kind, const std::vector<PassRequest>& turns) override { host_.run(kind, turns); }
  void advance(const std::vector<PassRequest>& turns, Listener<Advanced> listener) override {
    host_.advance(turns, std::move(listener));
  }
  void observe(const std::vector<PassRequest>& turns, Listener<Observation> listener) override {
    host_.observe(turns, std::move(listener));
  }
  bool catch_up() override { return host_.catch_up(); }
  std::vector<Scaled> split(const Stage& stage) override { return host_.split(stage); }
  std::vector<Records> finish(const std::vector<PassRequest>& turns, bool with_words) override {
    return host_.finish(turns, with_words);
  }

  double take_kernel_seconds() override { return host_.take_kernel_seconds(); }

 private:
  Usage& usage_;
  std::function<void()> before_;
  HostEngine host_;
};

class Devices : public testing::Test {
 protected:
  void add_device(std::size_t index, const std::function<void()>& before) {
    backend.workers.emplace_back([this, index, before] { return std::make_unique<StandIn>(usage.at(index), before); });
  }

  const Plan plan{
      study("operant", {"agents=100", "sweep.seed={from=1, to=20, count=20}", "sweep.learning.rate=[0.1, 0.2, 0.3]"})};
  Backend backend{"gpu",
                  "",
                  "",
                  Target::portable,
                  {.refill = 30, .start_slice = 64},
                  {.agents = 512, .bytes = 1 << 30, .batches = 2048},
                  {}};
  std::array<Usage, 3> usage;
};

TEST_F(Devices, ShareSmallCellsInLaunchesAndASlowOneHoldsNoOneUp) {
  constexpr int jobs = 12;  // of five cells
  // The first is stuck until the others have begun all the rest.
  add_device(0, [&] {
    while (usage[0].jobs + usage[1].jobs + usage[2].jobs < jobs) std::this_thread::yield();
  });
  for (const std::size_t index : {1U, 2U}) {
    add_device(index, [&] {
      while (usage[0].jobs == 0) std::this_thread::yield();
    });
  }
  std::vector<u32> cells;
  const Ledger found = simulate(plan, backend, {}, [&](const Batch& batch) { cells.push_back(batch.cell); });
  EXPECT_EQ(usage[0].jobs, 1);
  EXPECT_EQ(usage[0].most_cells, 5);
  EXPECT_EQ(usage[1].jobs + usage[2].jobs, jobs - 1);
  EXPECT_TRUE(cells.size() == plan.size() && std::ranges::is_sorted(cells));
  for (std::size_t index = 0; index < plan.size(); ++index)
    EXPECT_TRUE(found.read(index)[Part::plain].tally == simulate(plan.outline(index), {.backend = "cpu"})) << index;
}

TEST_F(Devices, AFaultInOneEndsTheRun) {
  add_device(0, [] { throw std::runtime_error("out of memory"); });
  add_device(1, [&] {
    while (usage[0].jobs == 0) std::this_thread::yield();
  });
  EXPECT_THROW(simulate(plan, backend, {}), std::runtime_error);
}

}  // namespace
}  // namespace cogens::test
