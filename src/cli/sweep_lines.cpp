#include "cli/sweep_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cogens::cli {
namespace {

constexpr std::size_t most_outcome_columns = 5;

std::string value_text(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  const auto* real = std::get_if<double>(&value);
  if (const auto* names = std::get_if<std::vector<std::string>>(&value)) return printable(counted_names(*names));
  return printable(real != nullptr ? fmt::format("{:.6g}", *real)
                                   : fmt::format("{:.40}", text != nullptr ? *text : to_toml(value)));
}

/// Where there is a `wrong`, it is the one share with an interval.
void add_shares(const CellResult& cell, CsvRow& row) {
  for (const Outcome& outcome : cell.outcomes) {
    const bool headline = cell.best.empty() && &outcome == cell.outcomes.data();
    if (cell.outcomes.size() <= most_outcome_columns || &outcome == &cell.outcomes.back())
      row.add(printable(outcome.name), headline ? with_interval(outcome.agents) : percent(outcome.agents.share));
  }
  if (cell.rare && cell.rare->event == "wrong" && cell.rare->problem.empty()) {
    row.add("wrong", fmt::format("{} ({} to {})", probability(cell.wrong.share, 3),
                                 probability(cell.wrong.interval[0], 3), probability(cell.wrong.interval[1], 3)));
  } else if (!cell.best.empty()) {
    row.add("wrong", cell.converged == 0 ? "none converged" : with_interval(cell.wrong));
  }
  if (cell.first_passage && !cell.best.empty()) row.add("at first passage", percent(cell.first_passage->wrong.share));
  if (!cell.reward_prefers.empty())
    row.add("reward prefers", printable(fmt::format("{:.40}", fmt::to_string(fmt::join(cell.reward_prefers, " or ")))));
}

}  // namespace

CsvRow sweep_row(const Result& result, const CellResult& cell, std::size_t index,
                 const std::vector<const Section*>& all) {
  CsvRow row{{"cell"}, {fmt::to_string(index)}};
  for (const auto& [key, value] : result.labels(cell)) row.add(key, value_text(value));
  row.add("agents", grouped(cell.agents));
  if (cell.agents == 0) return row;
  add_shares(cell, row);
  for (const auto& [name, total] : cell.totals) row.add(in_words(name), grouped(total));
  if (const Estimate& time = cell.time.converged; !cell.time.name.empty() && time.n > 0)
    row.add(cell.time.name, with_interval(time));
  for (const std::string& name : cell.layout.sweep_metrics) row.add(name, with_interval(cell.metric(name)));
  for (const Section* section : all) section->add_sweep_columns(cell, row);
  return row;
}

}  // namespace cogens::cli
