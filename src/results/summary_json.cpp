#include "results/summary_json.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/parallel.hpp"
#include "results/format.hpp"

namespace cogens {
namespace {

using cogens::to_json;

Json to_json(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  if (real != nullptr && std::isinf(*real)) return "inf";
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json to_json(const KeyValues& values) {
  Json json = Json::object();
  for (const auto& [key, value] : values) json[key] = to_json(value);
  return json;
}

Json to_json(const Estimate& estimate) {
  return {{"n", estimate.n},
          {"mean", estimate.mean},
          {"sd", estimate.sd},
          {"se", estimate.se},
          {"interval", estimate.interval}};
}

Json to_json(const std::vector<Outcome>& outcomes) {
  Json::object_t by_name;
  for (const Outcome& outcome : outcomes) {
    Json json = to_json(outcome.agents);
    json["examples"] = json["example_digests"] = Json::array();
    for (const Example& example : outcome.examples) {
      json["examples"].push_back(example.agent);
      json["example_digests"].push_back(hex(example.digest));
    }
    by_name.emplace_back(outcome.name,
                         std::move(json));  // names are distinct, and a search for each would be quadratic
  }
  return by_name;
}

Json to_json(const RunInfo& run) {
  Json json{{"version", COGENS_VERSION},
            {"backend", run.backend},
            {"device", run.device},
            {"complete", run.complete},
            {"seconds", run.seconds},
            {"simulation_seconds", run.simulation_seconds},
            {"kernel_seconds", run.kernel_seconds}};
  if (!run.choice.empty()) json["choice"] = run.choice;
  if (run.shard.count > 1) json["shard"] = {{"index", run.shard.index}, {"count", run.shard.count}};
  for (const Gap& gap : run.gaps)
    json["gaps"].push_back({{"cell", gap.cell}, {"part", gap.part}, {"from", gap.from}, {"to", gap.to}});
  return json;
}

std::string dumped(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

/// Each line after a line break, as deep as a cell lies.
std::string indented(std::string_view lines) {
  std::string text;
  for (std::size_t from = 0, end = 0; end != std::string_view::npos; from = end + 1) {
    end = lines.find('\n', from);
    text.append("\n    ").append(lines.substr(from, end - from));
  }
  return text;
}

}  // namespace

Json time_json(const TimeMetric& time) {
  Json json = to_json(time.converged);
  json["median"] = time.median;
  for (const Quantile& quantile : time.quantiles) {
    const std::string name = fmt::to_string(quantile.probability);
    json["quantiles"][name] = quantile.value;
    json["quantile_brackets"][name] = quantile.bracket;
    json["quantile_intervals"][name] = quantile.interval;
  }
  json["histogram"] = {{"edges", time.histogram.edges}, {"counts", time.histogram.counts}};
  json["restricted"] = to_json(time.restricted);
  json["restricted"]["to"] = time.longest;
  return json;
}

Json cell_json(const CellResult& cell, const std::vector<const Section*>& all) {
  Json json{{"parameters", to_json(cell.parameters)},
            {"study", to_json(cell.study)},
            {"digest", hex(cell.digest)},
            {"agents", cell.agents},
            {"converged", cell.converged},
            {"steps", cell.steps}};
  for (const auto& [name, total] : cell.totals) json[name] = total;
  json["outcomes"] = to_json(cell.outcomes);
  for (const auto& [name, share] : cell.shares) {
    json["shares"][name] = {{"n", share.n}};
    json["shares"][name].update(to_json(share));
  }
  if (!cell.time.name.empty()) json["metrics"][cell.time.name] = time_json(cell.time);
  for (const auto& [name, estimate] : cell.metrics) json["metrics"][name] = to_json(estimate);
  if (!cell.best.empty()) {
    json["best"] = cell.best;
    json["wrong"] = to_json(cell.wrong);
  }
  if (!cell.reward_prefers.empty()) json["reward_prefers"] = cell.reward_prefers;
  if (const std::optional<FirstPassage>& first = cell.first_passage) {
    Json::object_t by_name;
    for (const auto& [name, share] : first->outcomes) by_name.emplace_back(name, to_json(share));
    json["first_passage"]["outcomes"] = std::move(by_name);
    if (!cell.best.empty()) json["first_passage"]["wrong"] = to_json(first->wrong);
  }
  if (!cell.population.empty()) json["population"] = cell.population;
  for (const Section* section : all) section->add_json(cell, json);
  if (const std::optional<DataReport>& data = cell.data)
    json["data"] = {{"columns", data->columns},
                    {"rows", data->rows},
                    {"rows_left_out", data->rows_left_out},
                    {"notes", data->notes}};
  add_schema(json, cell.failures, cell.layout);
  return json;
}

Findings& SummaryWriter::begin(const Result& result, std::size_t cells) {
  Json json{{"format", folder_format::version}, {"study", to_json(result.study)}};
  if (result.swept()) {
    json["sweep"] = Json::object();
    for (const auto& [key, values] : result.sweep) {
      for (const Value& value : values) json["sweep"][key].push_back(to_json(value));
    }
    json["variants"] = result.variants;
    json["following"] = result.following;
    json["files"] = result.files;
  }
  if (const std::optional<TrialsInfo>& trials = result.trials)
    json["trials"] = {{"columns", trials->columns}, {"steps", trials->steps}, {"checksum", hex(trials->checksum)}};
  json["digest"] = hex(result.digest);
  std::string text = dumped(json);
  write_(text.replace(text.size() - 2, 2, ",\n  \"cells\": ["));
  json["run"] = to_json(result.run);
  return findings_.emplace(json, cells);
}

void SummaryWriter::add(const SomeCells& some) {
  constexpr std::size_t at_once = 128;  // a cell's tree takes many times the memory of its text
  Findings& findings = findings_ ? *findings_ : begin(some.result, some.all);
  const std::vector<const Section*> all = sections();
  for (std::size_t done = 0; done < some.result.cells.size(); done += at_once) {
    std::vector<Json> trees(std::min(at_once, some.result.cells.size() - done));
    std::vector<std::string> texts(trees.size());
    parallel_for(trees.size(), {threads_}, [&](std::size_t i) {
      trees[i] = cell_json(some.result.cells[done + i], all);
      texts[i] = (some.first + done + i == 0 ? "" : ",") + indented(dumped(trees[i]));
    });
    for (const Json& tree : trees) findings.add(tree);
    write_(fmt::to_string(fmt::join(texts, "")));
  }
}

void SummaryWriter::finish(const Result& result) {
  const Findings& findings = findings_ ? *findings_ : begin(result, 0);
  write_("\n  ]," + dumped({{"run", to_json(result.run)}, {"findings", findings.sentences()}}).substr(1) + "\n");
}

std::string summary_json(const Result& result) {
  std::string text;
  SummaryWriter writer([&](std::string_view more) { text += more; }, 1);
  writer.add(SomeCells::whole(result));
  writer.finish(result);
  return text;
}

}  // namespace cogens
