#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cogens/run.hpp"
#include "results/format.hpp"

namespace cogens {
namespace {

using Json = nlohmann::ordered_json;  // which writes NaN as null

std::string hex(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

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

Json to_json(const Share& share) {
  return {{"count", share.count}, {"share", share.share}, {"interval", share.interval}};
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

Json to_json(const TimeMetric& time) {
  Json json = to_json(time.converged);
  json["median"] = time.median;
  for (const Quantile& quantile : time.quantiles) {
    const std::string name = fmt::to_string(quantile.probability);
    json["quantiles"][name] = quantile.value;
    json["quantile_brackets"][name] = quantile.bracket;
    json["quantile_intervals"][name] = quantile.interval;
  }
  json["histogram"] = {{"edges", time.histogram.edges}, {"counts", time.histogram.counts}};
  return json;
}

Json to_json(const Theory& theory) {
  Json json{{"broken_assumptions", theory.broken_assumptions}, {"best_by_reward", theory.best_by_reward}};
  if (theory.best_by_likelihood) json["best_by_likelihood"] = *theory.best_by_likelihood;
  json["wrong_bound"] = theory.wrong_bound;
  if (const std::optional<LockIn>& chance = theory.lock_in) {
    json["lock_in"] = {
        {"exact", chance->exact}, {"lower", chance->lower}, {"upper", chance->upper}, {"diffusion", chance->diffusion}};
  }
  return json;
}

Json to_json(const Band& band) { return {{"mean", band.mean}, {"se", band.se}, {"band", band.half_width}}; }

Json to_json(const ProofResult& proof) {
  Json json{{"verdict", proof.identity.word},
            {"explanation", proof.identity.explanation},
            {"reward_rises", {{"verdict", proof.reward_rises.word}, {"explanation", proof.reward_rises.explanation}}},
            {"alpha", proof.alpha},
            {"z_limit", proof.z_limit},
            {"largest_z", proof.largest_z}};
  for (const ProofWindow& window : proof.windows) {
    json["windows"].push_back({{"from", window.from},
                               {"to", window.to},
                               {"raw", to_json(window.raw)},
                               {"rao_blackwell", to_json(window.rao_blackwell)},
                               {"predicted", to_json(window.predicted)},
                               {"residual", to_json(window.residual)},
                               {"z", window.z},
                               {"usable", window.usable},
                               {"reward", to_json(window.reward)},
                               {"replicator", window.replicator}});
  }
  return json;
}

Json to_json(const RareEstimate& rare) {
  return {{"event", rare.event},
          {"problem", rare.problem.empty() ? Json() : Json(rare.problem)},
          {"share", rare.share},
          {"se", rare.se},
          {"interval", rare.interval},
          {"groups", rare.groups},
          {"effective_groups", rare.effective_groups},
          {"digest", hex(rare.digest)},
          {"plain", to_json(rare.plain)}};
}

Json to_json(const Fit& fit) {
  Json json{{"agent", fit.agent}, {"collapsed", fit.collapsed}, {"log_likelihood", fit.log_likelihood}};
  for (const FitComponent& component : fit.components) {
    json["components"].push_back(component.kind);
    json["weights"].push_back(component.weight);
    json["means"].push_back(component.mean.empty() ? Json() : Json(component.mean));
    json["covariances"].push_back(component.mean.empty() ? Json() : Json(component.covariance));
  }
  if (fit.same_points) json.update({{"bic", fit.bic}, {"box", {{"low", fit.low}, {"high", fit.high}}}});
  if (fit.chosen) json["chosen"] = *fit.chosen;
  json["optima"] = Json::array();
  for (const Optimum& optimum : fit.optima) {
    json["optima"].emplace_back(Json{{"log_likelihood", optimum.log_likelihood}}).update(to_json(optimum.agents));
  }
  return json;
}

Json to_json(const PrecisionResult& precision) {
  return {{"metric", precision.metric},
          {"relative", precision.relative},
          {"asked", precision.asked},
          {"half_width", precision.half_width},
          {"reached", precision.reached},
          {"interval", precision.interval},
          {"pilot_agents", precision.pilot_agents}};
}

Json to_json(const RunInfo& run) {
  Json json{{"version", version()},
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

Json to_json(const CellResult& cell) {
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
  if (!cell.time.name.empty()) json["metrics"][cell.time.name] = to_json(cell.time);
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
  if (cell.fit) json["fit"] = to_json(*cell.fit);
  if (cell.rare) json["rare"] = to_json(*cell.rare);
  if (cell.precision) json["precision"] = to_json(*cell.precision);
  if (cell.theory) json["theory"] = to_json(*cell.theory);
  if (cell.proof) json["proof"] = to_json(*cell.proof);
  if (cell.data) {
    if (!cell.answer.empty())
      json.update({{"answer", cell.answer}, {"closest", cell.closest}, {"answer_reason", cell.answer_reason}});
    if (!cell.next_command.empty()) json["next_command"] = cell.next_command;
    for (const auto& [model, bic] : cell.data->bic) json["bic"][model] = bic;
    json["data"] = {{"columns", cell.data->columns},
                    {"rows", cell.data->rows},
                    {"rows_left_out", cell.data->rows_left_out},
                    {"notes", cell.data->notes}};
  }
  return json;
}

std::string dumped(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string summary_json(const Result& result) {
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
  json["digest"] = hex(result.digest);
  json["run"] = to_json(result.run);

  // The cells are written one at a time, since a tree of them all would take many times the text's memory.
  std::string text = dumped(json);
  text.replace(text.size() - 2, 2, ",\n  \"cells\": [");
  for (const CellResult& cell : result.cells) {
    text += &cell == result.cells.data() ? "\n    " : ",\n    ";
    const std::string own = dumped(to_json(cell));
    for (std::size_t from = 0, end = 0; end != std::string::npos; from = end + 1) {
      end = own.find('\n', from);
      text.append(own, from, end - from).append(end == std::string::npos ? "" : "\n    ");
    }
  }
  text += "\n  ]\n}\n";
  return text;
}

}  // namespace cogens
