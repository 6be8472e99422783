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

/// Only a name marks row labels: a column that merely counts 1, 2, 3 may be a measurement.
bool is_row_label(const FileColumn& column, bool has_y) {
  constexpr std::array<std::string_view, 6> always{"rownames", "row.names", "rowname", "...1", "id", "rowid"};
  constexpr std::array<std::string_view, 9> if_counting{"index", "idx", "row", "obs", "no", "no.", "nr", "n", "#"};
  const std::string name = lower_case(column.name);
  if (column.unnamed_label || std::ranges::count(always, name) > 0 || name.starts_with("unnamed: 0")) return true;
  // What pandas calls its index when it makes a column of it, and R the row names of a file that it has read back.
  if (column.position < 2 &&
      (column.name == "index" || name == "level_0" || column.name == "X.1" || (column.name == "X" && !has_y))) {
    return column.name.front() == 'X' ? counts_rows(column.values) : are_row_numbers(column.values);
  }
  return std::ranges::count(if_counting, name) > 0 && counts_rows(column.values);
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

void leave_out_row_labels(FileColumns& found) {
  const bool has_y = std::ranges::count(found.columns, "Y", &FileColumn::name) > 0;
  std::erase_if(found.columns, [&](const FileColumn& column) {
    if (is_row_label(column, has_y)) {
      found.notes.push_back(fmt::format("left out as row labels: {}", column.name));
      return true;
    }
    if (counts_rows(column.values)) {
      found.notes.push_back(fmt::format(
          "column {} counts the rows, yet is used; if it is no measurement, choose the others with data.columns",
          column.name));
    }
    return false;
  });
}

std::vector<std::string> distinct_names(std::vector<std::string> names, const std::string& unnamed) {
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string& name = names[i];
    name = name.empty() ? unnamed + std::to_string(i + 1) : valid_utf8(name);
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
