#include "results/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <unordered_map>

namespace cogens {
namespace {

struct CsvRow {
  std::vector<std::string> names, values;

  void add(std::string name, std::string value) {
    names.push_back(std::move(name));
    values.push_back(std::move(value));
  }

  void add(const std::string& name, const Share& share) {
    add(name + "_count", fmt::to_string(share.count));
    add(name + "_share", csv_number(share.share));
    add(name + "_low", csv_number(share.interval[0]));
    add(name + "_high", csv_number(share.interval[1]));
  }

  void add(const std::string& name, const Band& band) {
    add(name, csv_number(band.mean));
    add(name + "_band", csv_number(band.half_width));
  }

  /// With the header, if it is the first.
  void append_to(std::string& text) const {
    if (text.empty()) text += fmt::format("{}\n", fmt::join(names, ","));
    text += fmt::format("{}\n", fmt::join(values, ","));
  }

  void add(const std::string& name, const Estimate& estimate) {
    add(name + "_n", fmt::to_string(estimate.n));
    add(name + "_mean", csv_number(estimate.mean));
    add(name + "_sd", csv_number(estimate.sd));
    add(name + "_se", csv_number(estimate.se));
    add(name + "_low", csv_number(estimate.interval[0]));
    add(name + "_high", csv_number(estimate.interval[1]));
  }
};

std::string csv_value(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  const bool list =
      std::holds_alternative<std::vector<double>>(value) || std::holds_alternative<std::vector<std::string>>(value);
  return text != nullptr ? csv_text(*text) : list ? csv_text(to_toml(value)) : to_toml(value);
}

void add_fit(const Fit& fit, CsvRow& row) {
  row.add("best_log_likelihood", csv_number(fit.log_likelihood));
  if (fit.same_points) row.add("bic", csv_number(fit.bic));
  if (fit.chosen) row.add("chosen", fit.chosen == true ? "1" : "0");
}

CsvRow row_of(const Result& result, std::size_t index) {
  const CellResult& cell = result.cells[index];
  CsvRow row;
  row.add("cell", fmt::to_string(index));
  for (const auto& [key, value] : result.labels(cell)) row.add(key, csv_value(value));
  row.add("agents", fmt::to_string(cell.agents));
  row.add("steps", fmt::to_string(cell.steps));
  for (const Outcome& outcome : cell.outcomes) row.add(outcome.name, outcome.agents);
  if (!cell.best.empty()) row.add("wrong", cell.wrong);
  if (!cell.reward_prefers.empty())
    row.add("reward_prefers", csv_text(fmt::to_string(fmt::join(cell.reward_prefers, " or "))));
  if (cell.first_passage && !cell.best.empty()) row.add("wrong_at_first_passage", cell.first_passage->wrong);
  for (const auto& [name, share] : cell.shares) row.add(name, share);
  for (const auto& [name, total] : cell.totals) row.add(name, fmt::to_string(total));
  if (!cell.time.name.empty()) {
    row.add(cell.time.name, cell.time.converged);
    row.add(cell.time.name + "_median", csv_number(cell.time.median));
  }
  for (const auto& [name, estimate] : cell.metrics) row.add(name, estimate);
  if (!cell.answer.empty()) row.add("answer", csv_text(cell.answer));
  if (!cell.answer.empty()) row.add("closest", csv_text(cell.closest));
  if (cell.fit) add_fit(*cell.fit, row);
  if (cell.theory) row.add("wrong_bound", csv_number(cell.theory->wrong_bound));
  if (cell.theory && cell.theory->lock_in) row.add("lock_in", csv_number(cell.theory->lock_in->exact));
  if (cell.proof) row.add("proof", cell.proof->identity.word);
  if (cell.precision) {
    row.add("precision_half_width", csv_number(cell.precision->half_width));
    row.add("precision_reached", cell.precision->reached ? "1" : "0");
  }
  return row;
}

}  // namespace

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

std::string cells_csv(const Result& result) {
  std::unordered_map<std::string, std::size_t> positions;
  std::vector<std::string> header;
  std::vector<std::pair<std::string, std::size_t>> lines;  // each with its columns so far
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    CsvRow row = row_of(result, index);
    std::vector<std::string> values;
    for (std::size_t i = 0; i < row.names.size(); ++i) {
      const auto [position, added] = positions.try_emplace(row.names[i], header.size());
      if (added) header.push_back(csv_text(row.names[i]));
      values.resize(header.size());
      values[position->second] = std::move(row.values[i]);
    }
    lines.emplace_back(fmt::to_string(fmt::join(values, ",")), values.size());
  }
  std::string text = fmt::format("{}\n", fmt::join(header, ","));
  for (const auto& [line, columns] : lines) text.append(line).append(header.size() - columns, ',').append("\n");
  return text;
}

std::string curves_csv(const Result& result) {
  std::string text = "cell,step,quantity,mean,sd,band\n";
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    const CellResult& cell = result.cells[index];
    const auto add = [&](const std::vector<CurvePoint>& points) {
      for (const CurvePoint& point : points) {
        text += fmt::format("{},{},{},{},{},{}\n", index, point.step, csv_text(point.quantity), csv_number(point.mean),
                            csv_number(point.sd), csv_number(point.band));
      }
    };
    add(cell.curves);
    if (cell.theory && !cell.curves.empty()) add(cell.theory->curves);
  }
  return text;
}

std::string candidates_csv(const Result& result) {
  std::string text;
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    const std::optional<Theory>& theory = result.cells[index].theory;
    for (std::size_t k = 0; theory && k < theory->candidates.size(); ++k) {
      const CandidateTheory& candidate = theory->candidates[k];
      CsvRow{{"cell", "candidate", "outcome", "reward", "reward_se", "log_likelihood"},
             {fmt::to_string(index), fmt::to_string(k), csv_text(candidate.outcome), csv_number(candidate.reward),
              csv_number(candidate.reward_se), csv_number(candidate.log_likelihood)}}
          .append_to(text);
    }
  }
  return text;
}

std::string proof_csv(const Result& result) {
  std::string text;
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    const std::optional<ProofResult>& proof = result.cells[index].proof;
    if (!proof) continue;
    for (const ProofWindow& window : proof->windows) {
      CsvRow row{{"cell", "from", "to"},
                 {fmt::to_string(index), fmt::to_string(window.from), fmt::to_string(window.to)}};
      row.add("raw", window.raw);
      row.add("rao_blackwell", window.rao_blackwell);
      row.add("predicted", window.predicted);
      row.add("residual", window.residual);
      row.add("z", csv_number(window.z));
      row.add("usable", window.usable ? "1" : "0");
      row.add("reward", window.reward);
      row.add("replicator", csv_number(window.replicator));
      row.append_to(text);
    }
  }
  return text;
}

}  // namespace cogens
