#include "results/comparison_section.hpp"

#include <algorithm>

#include "results/comparison.hpp"

namespace cogens {
namespace {

/// A share's is in percentage points.
std::string difference_text(bool is_share, double difference, const Interval& interval) {
  if (std::isnan(difference)) return "none";
  const double scale = is_share ? 100 : 1;
  const double half_width = scale * (interval[1] - interval[0]) / 2;
  const auto text = [&](double value) {
    return half_width >= 1e-5 ? fmt::format("{:+.{}f}", scale * value, decimals_for(half_width))
                              : fmt::format("{:+.3g}", scale * value);
  };
  return text(difference) + (is_share ? " points" : "") +
         (std::isnan(half_width) ? "" : fmt::format(" ({} to {})", text(interval[0]), text(interval[1])));
}

std::string difference_text(const Difference& found) {
  return difference_text(found.is_share, found.difference, found.interval);
}

/// The figures of a cell that the table of a sweep shows with their intervals.
std::vector<std::string> headlines(const CellResult& cell) {
  std::vector<std::string> names{cell.best.empty() ? cell.outcomes.front().name : "wrong"};
  if (!cell.time.name.empty()) names.push_back(cell.time.name);
  if (!cell.phases.empty()) names.push_back(fmt::format("passed_phase{}", cell.phases.size() - 1));
  names.insert(names.end(), cell.layout.sweep_metrics.begin(), cell.layout.sweep_metrics.end());
  return names;
}

class ComparisonSection final : public Section {
 public:
  void add_json(const CellResult& cell, Json& json) const override {
    if (cell.comparison) json["comparison"] = to_json(*cell.comparison);
  }

  [[nodiscard]] std::string file() const override { return "differences.csv"; }

  [[nodiscard]] std::vector<CsvRow> rows(const CellResult& cell) const override {
    std::vector<CsvRow> all;
    if (!cell.comparison) return all;
    for (const Difference& found : cell.comparison->differences) {
      all.push_back({{"from_cell", "quantity", "difference", "low", "high", "paired"},
                     {fmt::to_string(cell.comparison->a), csv_text(found.name), csv_number(found.difference),
                      csv_number(found.interval[0]), csv_number(found.interval[1]), found.paired ? "1" : "0"}});
    }
    return all;
  }

  [[nodiscard]] std::string text(const CellResult& /*cell*/) const override { return ""; }

  [[nodiscard]] bool needs_all_cells(const Result& result) const override { return result.variants.size() > 1; }

  [[nodiscard]] std::string sweep_text(const Result& result) const override {
    TextTable table;
    for (std::size_t index = 0; index < result.cells.size(); ++index) {
      const CellResult& cell = result.cells[index];
      if (!cell.comparison) continue;
      CsvRow row{{"cell", "less cell"}, {fmt::to_string(index), fmt::to_string(cell.comparison->a)}};
      for (const std::string& name : headlines(cell)) {
        const auto found = std::ranges::find(cell.comparison->differences, name, &Difference::name);
        if (found != cell.comparison->differences.end()) row.add(printable(name), difference_text(*found));
      }
      table.add(std::move(row));
    }
    if (table.empty()) return "";
    return printable(fmt::format("Differences from the variant {}, with their 95% intervals", result.variants.front()))
               .insert(0, "\n") +
           "\n" + table.take_text();
  }

  void add_sentences(const Json& /*cell*/, Sentences& /*sentences*/) const override {}

  [[nodiscard]] Brief brief(const Json& cell) const override {
    if (!cell.contains("comparison")) return {};
    const std::string headline = cell.at("schema").at("headline");
    const Json found = cell["comparison"].at("differences").value(headline, Json());
    if (found.is_null()) return {};
    const Interval interval{number(found.at("interval").at(0)), number(found["interval"].at(1))};
    return {.addition =
                fmt::format("against the first variant, “{}” differs by {}", headline,
                            difference_text(found.at("kind") == "share", number(found.at("difference")), interval))};
  }
};

}  // namespace

const Section* comparison_section() {
  static const ComparisonSection section;
  return &section;
}

std::string comparison_lines(const Comparison& comparison) {
  std::vector<std::vector<std::string>> rows{{"figure", fmt::format("cell {}", comparison.a),
                                              fmt::format("cell {}", comparison.b), "difference (95% interval)",
                                              "paired"}};
  for (const Difference& found : comparison.differences) {
    const auto text = [&](double value) {
      return std::isnan(value) ? "none" : found.is_share ? chance_text(value) : fmt::format("{:.5g}", value);
    };
    rows.push_back(
        {printable(found.name), text(found.a), text(found.b), difference_text(found), found.paired ? "yes" : "no"});
  }
  return fmt::format("Cell {} less cell {}\n{}", comparison.b, comparison.a, aligned(rows)) +
         "  A paired interval goes agent by agent, and needs the agents' rows. The others hold under any "
         "correlation.\n";
}

}  // namespace cogens
