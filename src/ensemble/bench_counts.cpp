#include "ensemble/bench_counts.hpp"

#include "ensemble/bench.hpp"

namespace cogens::bench {

double Counted::lanes_used() const {
  constexpr double warp_size = 32;
  return static_cast<double>(counts.thread_instructions) / static_cast<double>(counts.warp_instructions) / warp_size;
}

double Counted::instructions_a_step() const {
  return static_cast<double>(counts.thread_instructions) / static_cast<double>(steps);
}

std::vector<Counted> count_workloads(const std::vector<Workload>& chosen, double seconds, Options options) {
  if (!gpu::take_counts() || backend_to_time(options) != "gpu") return {};
  options.backend = "gpu";
  const std::size_t size = seconds > 0 ? 1 : 0;
  std::vector<Counted> all;
  for (const Workload& workload : chosen) {
    const Result result = run(workload.study(size), options);
    all.push_back({workload.name, result.cells.front().agents, result.cells.front().steps,
                   gpu::take_counts().value_or(gpu::Counts{}), result.digest == workload.digests[size]});
  }
  return all;
}

}  // namespace cogens::bench
