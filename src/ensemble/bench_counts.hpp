// The benchmark under an interpreter, which cannot time a GPU but can count what would hold one back.
#pragma once

#include "ensemble/workloads.hpp"
#include "kernels/gpu.hpp"

namespace cogens::bench {

struct Counted {
  std::string name;
  std::uint64_t agents, steps;
  gpu::Counts counts;
  bool correct;

  [[nodiscard]] double lanes_used() const;
  [[nodiscard]] double instructions_a_step() const;
};

/// Runs each workload once, at its smallest size unless there are `seconds` to spare. It gives nothing unless the
/// options lead to a GPU that is interpreted.
std::vector<Counted> count_workloads(const std::vector<Workload>& chosen, double seconds, Options options);

}  // namespace cogens::bench
