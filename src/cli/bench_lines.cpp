#include "cli/bench_lines.hpp"

#include <fmt/format.h>

#include "io/text.hpp"

namespace cogens::cli {
namespace {

using Table = std::vector<std::vector<std::string>>;

std::string comparison_text(const std::optional<bench::Comparison>& comparison) {
  return comparison ? fmt::format("{:.2f}x at {}", comparison->ratio, grouped(comparison->agents)) : "none";
}

Table rate_table(const bench::Benchmark& benchmark, const std::optional<bench::Earlier>& earlier) {
  Table table{
      {"workload", "agents", "rate", "spread", "in kernels", "whole run", "digest", earlier ? "against earlier" : ""}};
  for (const bench::Measurement& measurement : benchmark.measurements) {
    const bench::Timing& timing = measurement.scaling.back();
    table.push_back({measurement.name, grouped(timing.agents), with_prefix(timing.rate()) + measurement.unit + "/s",
                     fmt::format("{:+.1f}% to {:+.1f}%", 100 * (timing.rates.front() / timing.rate() - 1),
                                 100 * (timing.rates.back() / timing.rate() - 1)),
                     fmt::format("{:.3f} s", timing.kernel_seconds), fmt::format("{:.3f} s", timing.seconds),
                     measurement.correct() ? "right" : "WRONG",
                     earlier ? comparison_text(earlier->compare(measurement)) : ""});
  }
  return table;
}

Table scaling_table(const bench::Benchmark& benchmark) {
  const std::size_t columns = benchmark.measurements.size() + 1;
  Table table{{"agents"}};
  for (const bench::Measurement& measurement : benchmark.measurements) {
    for (std::size_t size = 0; size < measurement.scaling.size(); ++size) {
      const bench::Timing& timing = measurement.scaling[size];
      if (table.size() == size + 1) table.emplace_back(columns).front() = grouped(timing.agents);
      table[size + 1][table.front().size()] = with_prefix(timing.rate()) + (timing.correct ? "" : "WRONG");
    }
    table.front().push_back(measurement.name);
  }
  return table;
}

}  // namespace

std::string bench_lines(const bench::Benchmark& benchmark, const std::optional<bench::Earlier>& earlier) {
  return fmt::format(
      "workloads of version {} on {} ({})\n{}\n{}\nrate by ensemble size\n{}\n{}\n", bench::workloads_version,
      benchmark.backend, benchmark.device, earlier ? "earlier: " + printable(earlier->device()) + "\n" : "",
      aligned(rate_table(benchmark, earlier)), aligned(scaling_table(benchmark)),
      benchmark.correct() ? "Every digest is the known one."
                          : "FAILED: some agents came out wrong, so the device or this build is faulty.");
}

std::string count_lines(const std::vector<bench::Counted>& all) {
  Table table{{"workload", "agents", "passes", "round trips", "lanes used", "PTX instructions a step", "digest"}};
  for (const bench::Counted& each : all) {
    table.push_back({each.name, grouped(each.agents), grouped(each.counts.passes), grouped(each.counts.round_trips),
                     fmt::format("{:.0f}%", 100 * each.lanes_used()), fmt::format("{:.0f}", each.instructions_a_step()),
                     each.correct ? "right" : "WRONG"});
  }
  return "The GPU is interpreted, so these are counts and not rates.\n\n" + aligned(table);
}

}  // namespace cogens::cli
