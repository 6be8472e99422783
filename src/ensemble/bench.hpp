// Timing the workloads, and checking their answers.
#pragma once

#include "ensemble/workloads.hpp"

namespace cogens::bench {

/// Runs of one size. A rate is over `simulation_seconds`, and the times are medians.
struct Timing {
  std::uint64_t agents, steps;
  std::vector<double> rates;  ///< in order of size
  double kernel_seconds, simulation_seconds, seconds;
  std::uint64_t digest;  ///< a wrong one, if any run gave one
  bool correct;

  [[nodiscard]] double rate() const { return rates[rates.size() / 2]; }
};

struct Measurement {
  std::string name, unit;
  std::vector<Timing> scaling;  ///< by size; the largest is repeated

  [[nodiscard]] bool correct() const;
};

struct Benchmark {
  std::string backend, device;
  std::vector<Measurement> measurements;

  [[nodiscard]] bool correct() const;
};

/// `auto` takes a GPU if there is one.
std::string backend_to_time(const Options& options);

/// Each workload grows until the next size would not fit its share of `seconds`.
Benchmark run_benchmark(const std::vector<Workload>& chosen, double seconds, Options options);

}  // namespace cogens::bench
