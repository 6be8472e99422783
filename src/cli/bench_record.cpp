#include "cli/bench_record.hpp"

#include <nlohmann/json.hpp>

#include "io/files.hpp"
#include "io/reject.hpp"

namespace cogens::bench {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Timing& timing) {
  return {{"agents", timing.agents},
          {"steps", timing.steps},
          {"rate", timing.rate()},
          {"rates", timing.rates},
          {"kernel_seconds", timing.kernel_seconds},
          {"simulation_seconds", timing.simulation_seconds},
          {"seconds", timing.seconds},
          {"digest", fmt::format("{:016x}", timing.digest)},
          {"correct", timing.correct}};
}

}  // namespace

Earlier::Earlier(const std::filesystem::path& file) {
  try {
    const Json json = Json::parse(read_file(file, 16));
    if (const int found = json.at("workloads_version").get<int>(); found != workloads_version) {
      reject("{} has version {} of the workloads, and this cogens has {}; measure it again", file.string(), found,
             workloads_version);
    }
    device_ = json.at("device").get<std::string>();
    for (const Json& workload : json.at("workloads")) {
      for (const Json& timing : workload.at("scaling")) {
        if (timing.at("correct").get<bool>())
          rates_[{workload.at("name").get<std::string>(), timing.at("agents").get<std::uint64_t>()}] =
              timing.at("rate").get<double>();
      }
    }
  } catch (const Json::exception& error) {
    reject("{} is not what `cogens bench --json` prints ({}); give such a file", file.string(), error.what());
  }
}

std::optional<Comparison> Earlier::compare(const Measurement& measurement) const {
  std::optional<Comparison> largest;
  for (const Timing& timing : measurement.scaling) {
    const auto rate = rates_.find({measurement.name, timing.agents});
    if (rate != rates_.end()) largest = {timing.agents, timing.rate() / rate->second};
  }
  return largest;
}

std::string benchmark_json(const Benchmark& benchmark, const std::optional<Earlier>& earlier) {
  Json json{{"workloads_version", workloads_version},
            {"version", version()},
            {"backend", benchmark.backend},
            {"device", benchmark.device},
            {"correct", benchmark.correct()}};
  for (const Measurement& measurement : benchmark.measurements) {
    Json& workload = json["workloads"].emplace_back(Json{{"name", measurement.name}, {"unit", measurement.unit}});
    workload.update(to_json(measurement.scaling.back()));
    workload["correct"] = measurement.correct();
    for (const Timing& timing : measurement.scaling) workload["scaling"].push_back(to_json(timing));
    if (const std::optional<Comparison> comparison = earlier ? earlier->compare(measurement) : std::nullopt)
      workload["comparison"] = {{"agents", comparison->agents}, {"ratio", comparison->ratio}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string counts_json(const std::vector<Counted>& all) {
  Json json{{"workloads_version", workloads_version},
            {"version", version()},
            {"backend", "gpu"},
            {"correct", std::ranges::all_of(all, &Counted::correct)}};
  for (const Counted& each : all) {
    json["counts"][each.name] = {{"agents", each.agents},           {"steps", each.steps},
                                 {"passes", each.counts.passes},    {"round_trips", each.counts.round_trips},
                                 {"lanes_used", each.lanes_used()}, {"instructions_a_step", each.instructions_a_step()},
                                 {"correct", each.correct}};
  }
  return json.dump(2) + "\n";
}

}  // namespace cogens::bench
