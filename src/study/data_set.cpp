#include "study/data_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "cogens/learners/data.hpp"
#include "study/cell_text.hpp"
#include "study/table_layout.hpp"

namespace cogens {
namespace {

using Kind = CellValue::Kind;
using Mark = CellValue::Mark;

struct Sighting {
  std::size_t line = 0;
  std::string_view text;
};

/// How a column uses one decimal mark.
struct MarkUse {
  Sighting first;
  bool certain = false;  ///< some use cannot be a thousands separator
};

struct FileColumn {
  std::size_t position;
  std::string name;
  std::vector<double> values = {};  ///< NaN where missing
  MarkUse point = {}, comma = {};
};

class TableReader {
 public:
  TableReader(const std::string& file_name, std::string_view text, DataReport& report)
      : file_(file_name), text_(text), layout_(find_layout(file_name, text)), report_(report) {}

  std::vector<FileColumn> read(const std::vector<std::string>& wanted) {
    std::vector<FileColumn> columns = wanted.empty() ? numeric_columns() : named_columns(wanted);
    RecordReader reader(text_, layout_.delimiter);
    std::size_t rows = 0;
    for (Record record; reader.next(record);) {
      if (record.line < layout_.first_line || is_comment(record, layout_.names.size())) continue;
      if (++rows > max_points)
        refuse(record.line, fmt::format("the limit is {} rows; use a sample of them", max_points));
      check_shape(record);
      if (rows == 1 && wanted.empty()) note_text_columns(record);
      for (FileColumn& column : columns) add_cell(column, {record.line, record.fields[column.position]});
    }
    check_marks(columns);
    if (wanted.empty()) std::erase_if(columns, [&](const FileColumn& column) { return leave_out_row_labels(column); });
    return columns;
  }

 private:
  [[noreturn]] void refuse(std::size_t line, const std::string& message) const {
    throw InputError(fmt::format("{}:{}: {}", file_, line, message));
  }

  [[noreturn]] void refuse(const std::string& column, const Sighting& cell, const std::string& message) const {
    refuse(cell.line, fmt::format("column {} has \"{:.40}\", {}", column, cell.text, message));
  }

  [[nodiscard]] std::vector<FileColumn> numeric_columns() const {
    std::vector<FileColumn> columns;
    for (std::size_t i = 0; i < layout_.names.size(); ++i) {
      if (!layout_.text[i]) columns.push_back({i, layout_.names[i]});
    }
    return columns;
  }

  [[nodiscard]] std::vector<FileColumn> named_columns(const std::vector<std::string>& wanted) const {
    std::vector<FileColumn> columns;
    for (const std::string& name : wanted) {
      const auto found = std::ranges::find(layout_.names, name);
      if (found == layout_.names.end()) {
        throw InputError(fmt::format("data.columns names \"{}\", which {} does not have; choose from {}", name, file_,
                                     to_toml(layout_.names)));
      }
      if (std::ranges::count(wanted, name) > 1)
        throw InputError(fmt::format("data.columns names \"{}\" twice; remove one", name));
      columns.push_back({static_cast<std::size_t>(found - layout_.names.begin()), name});
    }
    return columns;
  }

  void check_shape(const Record& record) const {
    if (record.open_quote) refuse(record.line, "a quote opens here and is never closed; close or remove it");
    const std::size_t width = layout_.names.size();
    if (record.fields.size() < width ||
        !std::all_of(record.fields.begin() + static_cast<long>(width), record.fields.end(),
                     [](std::string_view field) { return field.empty(); })) {
      refuse(record.line, fmt::format("this row has {} cells, but the table has {}; mend or remove it",
                                      record.fields.size(), width));
    }
    if (!layout_.text.front()) return;
    constexpr std::array<std::string_view, 7> summaries{"total", "totals", "total:", "grand total",
                                                        "sum",   "mean",   "average"};
    if (std::ranges::count(summaries, lower_case(record.fields.front())) > 0) {
      refuse(record.line,
             fmt::format("\"{}\" looks like a summary of other rows; remove the row, or label it otherwise",
                         record.fields.front()));
    }
  }

  void note_text_columns(const Record& record) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < layout_.names.size(); ++i) {
      if (!layout_.text[i]) continue;
      names.push_back(layout_.names[i]);
      if (is_formatted_number(record.fields[i])) {
        refuse(names.back(), {record.line, record.fields[i]},
               "a formatted number; save plain numbers, or choose the other columns with data.columns");
      }
    }
    if (!names.empty()) report_.notes.push_back(fmt::format("left out as text: {}", fmt::join(names, ", ")));
  }

  void add_cell(FileColumn& column, const Sighting& cell) const {
    const CellValue value = read_cell(cell.text);
    if (value.kind == Kind::text) {
      refuse(column.name, cell, "which is not a number; mend it, write NA, or choose other columns with data.columns");
    }
    if (value.kind == Kind::infinite)
      refuse(column.name, cell, "which is infinite or out of range; mend it or write NA");
    column.values.push_back(value.kind == Kind::number ? value.number : std::numeric_limits<double>::quiet_NaN());
    if (value.kind != Kind::number || value.mark == Mark::none) return;
    MarkUse& use = value.mark == Mark::point ? column.point : column.comma;
    if (use.first.line == 0) use.first = cell;
    use.certain = use.certain || !value.maybe_thousands;
  }

  /// A file has one decimal mark. The other may be grouping thousands, and so may a comma that never shows otherwise.
  void check_marks(const std::vector<FileColumn>& columns) const {
    const bool commas = std::ranges::any_of(columns, [](const FileColumn& column) { return column.comma.certain; });
    for (const FileColumn& column : columns) {
      const Sighting& other = commas ? column.point.first : column.comma.first;
      if (other.line == 0) continue;
      refuse(column.name, other,
             fmt::format("whose {} could mark decimals or thousands; save the file with decimal points and no grouping",
                         commas ? "point, in a file with decimal commas," : "comma"));
    }
  }

  /// Only a name marks row labels. A column that merely counts 1, 2, 3 may be a measurement, so it stays, with a note.
  bool leave_out_row_labels(const FileColumn& column) {
    const std::vector<double>& values = column.values;
    const bool counts =
        values.size() > 2 && (values.front() == 0 || values.front() == 1) &&
        std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) == values.end();
    constexpr std::array<std::string_view, 7> always{"rownames", "row.names", "rowname", "unnamed: 0",
                                                     "...1",     "id",        "rowid"};
    constexpr std::array<std::string_view, 9> if_counting{"index", "idx", "row", "obs", "no", "no.", "nr", "n", "#"};
    const std::string name = lower_case(column.name);
    if ((column.position == 0 && layout_.unnamed_first_column) || std::ranges::count(always, name) > 0 ||
        (counts && std::ranges::count(if_counting, name) > 0)) {
      report_.notes.push_back(fmt::format("left out as row labels: {}", column.name));
      return true;
    }
    if (counts) {
      report_.notes.push_back(fmt::format(
          "column {} counts the rows, yet is used; if it is no measurement, choose the others with data.columns",
          column.name));
    }
    return false;
  }

  const std::string& file_;
  std::string_view text_;
  TableLayout layout_;
  DataReport& report_;
};

bool varies(const std::vector<double>& values) {
  const auto present = [](double x) { return !std::isnan(x); };
  const auto first = std::ranges::find_if(values, present);
  return std::any_of(first, values.end(), [&](double x) { return present(x) && x != *first; });
}

void drop_constant_columns(std::vector<FileColumn>& columns, DataReport& report) {
  std::erase_if(columns, [&](const FileColumn& column) {
    const bool constant = !varies(column.values);
    if (constant) report.notes.push_back(fmt::format("left out as constant or empty: {}", column.name));
    return constant;
  });
  for (const FileColumn& column : columns) report.columns.push_back(column.name);
  if (columns.empty())
    throw InputError(fmt::format("{} has no column of numbers that vary; at least one must", report.file));
  if (columns.size() > max_dimensions) {
    throw InputError(fmt::format("{} has {} columns of measurements; choose at most {} with data.columns", report.file,
                                 columns.size(), max_dimensions));
  }
}

void drop_incomplete_rows(std::vector<FileColumn>& columns, DataReport& report) {
  const std::size_t rows = columns.front().values.size();
  for (std::size_t row = 0; row < rows; ++row) {
    if (std::ranges::any_of(columns, [&](const FileColumn& column) { return std::isnan(column.values[row]); }))
      continue;
    for (FileColumn& column : columns) column.values[report.rows] = column.values[row];
    ++report.rows;
  }
  report.rows_left_out = rows - report.rows;
  for (FileColumn& column : columns) {
    column.values.resize(report.rows);
    if (varies(column.values)) continue;
    throw InputError(
        fmt::format("{} has {} complete rows, in which column {} does not vary; choose columns with fewer "
                    "missing values with data.columns",
                    report.file, report.rows, column.name));
  }
}

/// Scaling by a power of two, then shifting by a value of the column, keeps any finite numbers accurate.
void standardise(std::vector<double>& values, DataSet& data) {
  int exponent = 0;
  std::frexp(std::ranges::max(values, {}, [](double x) { return std::abs(x); }), &exponent);
  const double origin = std::ldexp(values.front(), -exponent);
  for (double& x : values) x = std::ldexp(x, -exponent) - origin;
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  for (double& x : values) x -= mean;
  const double sd = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / n);
  for (double& x : values) x /= sd;
  data.means.push_back(std::ldexp(origin + mean, exponent));
  data.sds.push_back(std::ldexp(sd, exponent));
}

}  // namespace

Bounds Bounds::of(const Points& points) {
  const std::vector<double> first(points.values.begin(), points.values.begin() + static_cast<long>(points.dimensions));
  Bounds bounds{first, first};
  for (std::size_t n = 0; n < points.size(); ++n) {
    for (std::size_t i = 0; i < points.dimensions; ++i) {
      bounds.low[i] = std::min(bounds.low[i], points.at(n, i));
      bounds.high[i] = std::max(bounds.high[i], points.at(n, i));
    }
  }
  return bounds;
}

DataSet read_data_set(const std::string& file_name, std::string_view text, const std::vector<std::string>& wanted) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  DataSet data;
  data.report.file = file_name;
  std::vector<FileColumn> columns = TableReader(file_name, text, data.report).read(wanted);
  drop_constant_columns(columns, data.report);
  drop_incomplete_rows(columns, data.report);

  data.points = {columns.size(), std::vector<double>(columns.size() * data.report.rows)};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::vector<double> values = std::move(columns[i].values);
    standardise(values, data);
    for (std::size_t row = 0; row < values.size(); ++row) data.points.values[row * columns.size() + i] = values[row];
  }
  return data;
}

}  // namespace cogens
