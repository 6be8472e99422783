#include "results/tables.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cogens {
namespace {

struct CellRow {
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

  void add(const std::string& name, const Estimate& estimate) {
    add(name + "_n", fmt::to_string(estimate.n));
    add(name + "_mean", csv_number(estimate.mean));
    add(name + "_sd", csv_number(estimate.sd));
    add(name + "_se", csv_number(estimate.se));
  }
};

CellRow row_of(std::size_t index, const CellResult& cell) {
  CellRow row;
  row.add("cell", fmt::to_string(index));
  row.add("agents", fmt::to_string(cell.agents));
  row.add("steps", fmt::to_string(cell.steps));
  for (const Outcome& outcome : cell.outcomes) row.add(outcome.name, outcome.agents);
  if (!cell.best.empty()) row.add("wrong", cell.wrong);
  for (const auto& [name, share] : cell.shares) row.add(name, share);
  for (const auto& [name, total] : cell.totals) row.add(name, fmt::to_string(total));
  if (!cell.time.name.empty()) {
    row.add(cell.time.name, cell.time.converged);
    row.add(cell.time.name + "_median", csv_number(cell.time.median));
  }
  for (const auto& [name, estimate] : cell.metrics) row.add(name, estimate);
  if (cell.data) row.add("answer", cell.answer);
  return row;
}

}  // namespace

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

std::string cells_csv(const Result& result) {
  std::string text;
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    const CellRow row = row_of(index, result.cells[index]);
    if (index == 0) text += fmt::format("{}\n", fmt::join(row.names, ","));
    text += fmt::format("{}\n", fmt::join(row.values, ","));
  }
  return text;
}

std::string curves_csv(const Result& result) {
  std::string text = "cell,step,quantity,mean,sd,band\n";
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    for (const CurvePoint& point : result.cells[index].curves) {
      text += fmt::format("{},{},{},{},{},{}\n", index, point.step, point.quantity, csv_number(point.mean),
                          csv_number(point.sd), csv_number(point.band));
    }
  }
  return text;
}

}  // namespace cogens
