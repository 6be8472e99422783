#include "bench/workloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cogens::bench {

Study Workload::study(std::size_t size) const {
  return Study(name).set("agents", static_cast<std::int64_t>(agents(size)));
}

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{
#include "bench/known_digests.inc"
  };
  return all;
}

std::string digests_text(const Options& options) {
  std::string text =
      "// Written by `make digests`: a study, whether its rate counts agents, and a digest for each size.\n";
  for (const Workload& workload : workloads()) {
    std::vector<std::uint64_t> digests;
    for (std::size_t size = 0; size < workload.digests.size(); ++size) {
      // Digests add up, so only the further agents are run.
      const auto first = static_cast<std::int64_t>(size == 0 ? 0 : Workload::agents(size - 1));
      const Study further = workload.study(size)
                                .set("first_agent", first)
                                .set("agents", static_cast<std::int64_t>(Workload::agents(size)) - first);
      digests.push_back((size == 0 ? 0 : digests.back()) +
                        run(further, {.backend = "cpu", .threads = options.threads}).digest);
    }
    text += fmt::format("{{\"{}\", {}, {{\n  {:#018x}}}}},\n", workload.name, workload.counts_agents,
                        fmt::join(digests, ",\n  "));
  }
  return text;
}

}  // namespace cogens::bench
