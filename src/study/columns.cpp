#include "study/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "cogens/error.hpp"
#include "study/cell_text.hpp"
#include "study/unicode.hpp"

namespace cogens {
namespace {

bool counts_rows(const std::vector<double>& values) {
  return values.size() > 2 && (values.front() == 0 || values.front() == 1) &&
         std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) == values.end();
}

/// As row numbers stay when rows are filtered or sorted.
bool are_row_numbers(std::vector<double> values) {
  if (!std::ranges::all_of(values, [](double x) { return x >= 0 && x == std::floor(x); })) return false;
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

/// What R calls row names that it has written and read back.
bool is_named_by_r(const FileColumn& column, const std::vector<FileColumn>& all) {
  return column.position < 3 &&
         (column.name == "X.1" || (column.name == "X" && std::ranges::count(all, "Y", &FileColumn::name) == 0));
}

/// A column that merely counts 1, 2, 3 may be a measurement, so its name or its place must agree.
bool is_row_label(const FileColumn& column, const std::vector<FileColumn>& all) {
  constexpr std::array<std::string_view, 6> always{"rownames", "row.names", "rowname", "...1", "id", "rowid"};
  constexpr std::array<std::string_view, 9> if_counting{"index", "idx", "row", "obs", "no", "no.", "nr", "n", "#"};
  const std::string name = lower_case(column.name);
  if (column.unnamed_label || std::ranges::count(always, name) > 0 || name.starts_with("unnamed: 0")) return true;
  if (column.position < 3 && (column.name == "index" || column.name == "level_0"))  // from pandas' reset_index
    return are_row_numbers(column.values);
  const bool first_without_header = column.position == 0 && name == "1" && all.size() > 1;
  return (first_without_header || is_named_by_r(column, all) || std::ranges::count(if_counting, name) > 0) &&
         counts_rows(column.values);
}

/// Such as a spreadsheet's count of days, or 20240131, under a name with the word "date".
bool holds_dates(const FileColumn& column) {
  std::string words = " " + lower_case(column.name) + " ";
  std::ranges::replace_if(words, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  return words.find(" date ") != std::string::npos &&
         std::ranges::none_of(column.values, [](double x) { return x < 20'000; });
}

}  // namespace

FileColumns choose_columns(const std::string& file, const std::vector<std::string>& names,
                           const std::vector<bool>& text, const std::vector<std::string>& wanted) {
  FileColumns found;
  for (const std::string& name : wanted) {
    const auto place = std::ranges::find(names, name);
    if (place == names.end()) {
      throw InputError(
          fmt::format("data.columns names \"{}\", which {} does not have; choose from {}", name, file, names));
    }
    if (std::ranges::count(wanted, name) > 1)
      throw InputError(fmt::format("data.columns names \"{}\" twice; remove one", name));
    found.columns.push_back({static_cast<std::size_t>(place - names.begin()), name});
  }
  if (!wanted.empty()) return found;

  std::vector<std::string> left_out;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (text[i]) {
      left_out.push_back(names[i]);
    } else {
      found.columns.push_back({i, names[i]});
    }
  }
  if (!left_out.empty()) found.notes.push_back(fmt::format("left out as text: {}", fmt::join(left_out, ", ")));
  return found;
}

void leave_out_labels(FileColumns& found) {
  std::set<std::size_t> left_out;
  for (const FileColumn& column : found.columns) {
    const bool label = is_row_label(column, found.columns);
    const bool counts = counts_rows(column.values);
    if (label || holds_dates(column)) {
      found.notes.push_back(fmt::format("left out as {}: {}", label ? "row labels" : "dates", column.name));
      left_out.insert(column.position);
    } else if (counts || (is_named_by_r(column, found.columns) && are_row_numbers(column.values))) {
      found.notes.push_back(fmt::format(
          "column {} {} the rows, yet is used; if it is no measurement, choose the others with data.columns",
          column.name, counts ? "counts" : "may number"));
    }
  }
  std::erase_if(found.columns, [&](const FileColumn& column) { return left_out.contains(column.position); });
}

std::vector<std::string> distinct_names(std::vector<std::string> names, const std::string& unnamed) {
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string& name = names[i];
    name = name.empty() ? fmt::format("{}{}", unnamed, i + 1) : valid_utf8(name);
    while (!taken.insert(name).second) name += fmt::format(".{}", i + 1);
  }
  return names;
}

void check_column_limit(const std::string& file, std::size_t columns) {
  if (columns <= max_columns) return;
  throw InputError(fmt::format("{} has more than {} columns; put each point in a row of its own", file, max_columns));
}

void check_row_limit(const std::string& file, std::size_t line, std::size_t rows) {
  if (rows <= max_points) return;
  throw InputError(fmt::format("{}{}: the limit is {} rows; use a sample of them", file,
                               line == 0 ? "" : fmt::format(":{}", line), max_points));
}

}  // namespace cogens
