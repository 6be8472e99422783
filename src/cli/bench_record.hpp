// A benchmark as JSON, and the comparison with an earlier one.
#pragma once

#include <map>
#include <optional>

#include "ensemble/bench.hpp"
#include "ensemble/bench_counts.hpp"

namespace cogens::bench {

struct Comparison {
  std::uint64_t agents;  ///< the largest size that both ran
  double ratio;          ///< of this rate to the earlier one
};

class Earlier {
 public:
  /// Throws InputError unless the file is of these workloads.
  explicit Earlier(const std::filesystem::path& file);

  [[nodiscard]] const std::string& device() const { return device_; }
  [[nodiscard]] std::optional<Comparison> compare(const Measurement& measurement) const;

 private:
  std::string device_;
  std::map<std::pair<std::string, std::uint64_t>, double> rates_;  ///< by workload and agents
};

std::string benchmark_json(const Benchmark& benchmark, const std::optional<Earlier>& earlier);

std::string counts_json(const std::vector<Counted>& all);

}  // namespace cogens::bench
