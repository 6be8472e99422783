#include "results/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "results/section.hpp"

namespace cogens {
namespace {

std::string csv_value(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  const bool list =
      std::holds_alternative<std::vector<double>>(value) || std::holds_alternative<std::vector<std::string>>(value);
  return text != nullptr ? csv_text(*text) : list ? csv_text(to_toml(value)) : to_toml(value);
}

CsvRow row_of(const Result& result, const CellResult& cell, std::size_t index, const std::vector<const Section*>& all) {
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
    row.add(cell.time.name + "_restricted", cell.time.restricted);
  }
  for (const auto& [name, estimate] : cell.metrics) row.add(name, estimate);
  for (const Section* section : all) section->add_columns(cell, row);
  return row;
}

}  // namespace

void CsvRow::add(const std::string& name, const Share& share) {
  add(name + "_count", fmt::to_string(share.count));
  add(name + "_share", csv_number(share.share));
  add(name + "_low", csv_number(share.interval[0]));
  add(name + "_high", csv_number(share.interval[1]));
}

void CsvRow::add(const std::string& name, const Estimate& estimate) {
  add(name + "_n", fmt::to_string(estimate.n));
  add(name + "_mean", csv_number(estimate.mean));
  add(name + "_sd", csv_number(estimate.sd));
  add(name + "_se", csv_number(estimate.se));
  add(name + "_low", csv_number(estimate.interval[0]));
  add(name + "_high", csv_number(estimate.interval[1]));
}

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

std::vector<std::string> TableColumns::arranged(CsvRow row) {
  std::vector<std::string> values(names_.size());
  for (std::size_t i = 0; i < row.names.size(); ++i) {
    const auto [position, added] = positions_.try_emplace(row.names[i], names_.size());
    if (added) names_.push_back(row.names[i]);
    values.resize(names_.size());
    values[position->second] = std::move(row.values[i]);
  }
  return values;
}

std::string TextTable::take_text() {
  rows_.front() = columns_.names();
  for (std::vector<std::string>& row : rows_) row.resize(columns_.names().size());
  return aligned(std::exchange(*this, {}).rows_);
}

void CellsTable::add(const SomeCells& some) {
  const std::vector<const Section*> all = sections();
  for (const CellResult& cell : some.result.cells) {
    const std::vector<std::string> values = columns_.arranged(row_of(some.result, cell, lines_.size(), all));
    lines_.push_back({fmt::to_string(fmt::join(values, ",")), values.size()});
  }
}

void CellsTable::write(const TextSink& write) const {
  constexpr std::size_t piece = 1 << 20;
  std::vector<std::string> header = columns_.names();
  std::ranges::transform(header, header.begin(), csv_text);
  std::string text = fmt::format("{}\n", fmt::join(header, ","));
  for (const Line& line : lines_) {
    text.append(line.text).append(header.size() - line.columns, ',').push_back('\n');
    if (text.size() >= piece) write(std::exchange(text, {}));
  }
  write(text);
}

std::string cells_csv(const Result& result) {
  CellsTable table;
  table.add(SomeCells::whole(result));
  std::string text;
  table.write([&](std::string_view more) { text += more; });
  return text;
}

std::string curve_lines(std::size_t index, const CellResult& cell) {
  std::string text = index == 0 ? "cell,step,quantity,mean,sd,band\n" : "";
  const auto add = [&](const std::vector<CurvePoint>& points) {
    for (const CurvePoint& point : points) {
      text += fmt::format("{},{},{},{},{},{}\n", index, point.step, csv_text(point.quantity), csv_number(point.mean),
                          csv_number(point.sd), csv_number(point.band));
    }
  };
  add(cell.curves);
  if (cell.theory && !cell.curves.empty()) add(cell.theory->curves);
  return text;
}

std::string curves_csv(const Result& result) {
  std::string text;
  for (std::size_t index = 0; index < result.cells.size(); ++index) text += curve_lines(index, result.cells[index]);
  return text;
}

std::string analysis_csv(const SomeCells& some, const std::string& file, bool with_header) {
  const Result& result = some.result;
  std::string text;
  for (const Section* section : sections()) {
    for (std::size_t index = 0; index < result.cells.size() && section->file() == file; ++index) {
      for (const CsvRow& row : section->rows(result.cells[index])) {
        if (text.empty() && with_header) text = fmt::format("cell,{}\n", fmt::join(row.names, ","));
        text += fmt::format("{},{}\n", some.first + index, fmt::join(row.values, ","));
      }
    }
  }
  return text;
}

}  // namespace cogens
