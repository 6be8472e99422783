#include "ensemble/bench.hpp"

#include <algorithm>

#include "ensemble/worker_pool.hpp"

namespace cogens::bench {
namespace {

constexpr std::size_t repeats = 5;

Timing timing_of(const Workload& workload, std::size_t size, const std::vector<Result>& runs) {
  const auto median = [&](double RunInfo::* time) {
    std::vector<double> times;
    times.reserve(runs.size());
    for (const Result& result : runs) times.push_back(result.run.*time);
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  const CellResult& cell = runs.front().cells.front();
  Timing timing{cell.agents,
                cell.steps,
                {},
                median(&RunInfo::kernel_seconds),
                median(&RunInfo::simulation_seconds),
                median(&RunInfo::seconds),
                workload.digests[size],
                true};
  for (const Result& result : runs) {
    timing.rates.push_back(static_cast<double>(workload.counts_agents ? cell.agents : cell.steps) /
                           result.run.simulation_seconds);
    if (result.digest == workload.digests[size]) continue;
    timing.digest = result.digest;
    timing.correct = false;
  }
  std::ranges::sort(timing.rates);
  return timing;
}

Measurement measure(const Workload& workload, double seconds, const Options& options, Benchmark& benchmark) {
  const RunInfo warm_up = run(workload.study(0), options).run;  // which loads the kernels
  benchmark.backend = warm_up.backend;
  benchmark.device = warm_up.device;
  Measurement measurement{workload.name, workload.counts_agents ? "agents" : "steps", {}};
  for (std::size_t size = 0;; ++size) {
    std::vector runs{run(workload.study(size), options)};
    // The next size may take four times as long, and those before it add a third of that.
    const bool last =
        size + 1 == workload.digests.size() || 4 * runs.front().run.seconds * (repeats + 1.0 / 3) > seconds;
    while (last && runs.size() < repeats) runs.push_back(run(workload.study(size), options));
    measurement.scaling.push_back(timing_of(workload, size, runs));
    if (last) return measurement;
  }
}

}  // namespace

bool Measurement::correct() const { return std::ranges::all_of(scaling, &Timing::correct); }
bool Benchmark::correct() const { return std::ranges::all_of(measurements, &Measurement::correct); }

std::string backend_to_time(const Options& options) {
  if (options.backend == "reference") throw InputError("the reference has other digests; choose --backend gpu or cpu");
  if (options.backend != "auto") return options.backend;
  return options.simd == "auto" && (!options.devices.empty() || gpu_problem(options).empty()) ? "gpu" : "cpu";
}

Benchmark run_benchmark(const std::vector<Workload>& chosen, double seconds, Options options) {
  options.backend = backend_to_time(options);
  const auto progress = std::exchange(options.progress, nullptr);
  const Clock::time_point start = Clock::now();
  Benchmark benchmark;
  u64 steps = 0;
  for (const Workload& workload : chosen) {
    const auto all = static_cast<double>(chosen.size());
    const Timing& largest =
        benchmark.measurements.emplace_back(measure(workload, seconds / all, options, benchmark)).scaling.back();
    steps += repeats * largest.steps;
    if (progress) progress({static_cast<double>(benchmark.measurements.size()) / all, seconds_since(start), steps});
  }
  return benchmark;
}

}  // namespace cogens::bench
