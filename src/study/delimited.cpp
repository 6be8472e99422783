#include "study/delimited.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "cogens/error.hpp"
#include "study/cell_text.hpp"
#include "study/unicode.hpp"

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

struct Marks {
  MarkUse point, comma;
};

class TableReader {
 public:
  TableReader(const std::string& file, std::string_view text, const TableLayout& layout,
              const std::vector<std::string>& wanted)
      : file_(file),
        text_(text),
        layout_(layout),
        chosen_(!wanted.empty()),
        found_(choose_columns(file, layout.names, layout.text, wanted)),
        marks_(found_.columns.size()) {
    if (!layout.doubt.empty()) found_.notes.push_back(layout.doubt);
    std::size_t lines = 0;
    for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++lines;
    for (FileColumn& column : found_.columns) {
      column.unnamed_label = column.position < layout.unnamed_columns;
      column.values.reserve(std::min({lines + 1, text.size() / layout.names.size(), max_points}));
    }
  }

  FileColumns read(Extent extent) {
    RecordReader reader(text_, layout_.delimiter);
    for (Record record; reader.next(record) && (extent == Extent::whole_file || !reader.at_end());) {
      if (record.open_quote) refuse(record.line, "a quote opens here and is never closed; close or remove it");
      if (record.line >= layout_.first_line) add_record(record);
    }
    if (extent == Extent::whole_file) check_marks();
    if (commented_rows_ > 0) {
      found_.notes.push_back(
          fmt::format("rows left out as comments: {}, the first at line {}", commented_rows_, first_commented_));
    }
    return std::move(found_);
  }

 private:
  void add_record(const Record& record) {
    if (is_comment(record, layout_.names.size())) {
      if (record.fields.size() == layout_.names.size() && is_number(record.fields.back()) && ++commented_rows_ == 1)
        first_commented_ = record.line;
      return;
    }
    check_row_limit(file_, record.line, ++rows_);
    check_shape(record);
    if (rows_ == 1 && !chosen_) check_text_columns(record);
    for (std::size_t i = 0; i < marks_.size(); ++i) {
      FileColumn& column = found_.columns[i];
      add_cell(column, marks_[i], {record.line, record.fields[column.position]});
    }
  }

  [[noreturn]] void refuse(std::size_t line, const std::string& message) const {
    throw InputError(fmt::format("{}:{}: {}", file_, line, message));
  }

  [[noreturn]] void refuse(const std::string& column, const Sighting& cell, const std::string& message) const {
    refuse(cell.line, fmt::format("column {} has \"{}\", {}", column, valid_utf8(cell.text.substr(0, 40)), message));
  }

  void check_shape(const Record& record) const {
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

  void check_text_columns(const Record& record) {
    for (std::size_t i = 0; i < layout_.names.size(); ++i) {
      if (!layout_.text[i]) continue;
      const std::string_view cell = record.fields[i];
      if (is_formatted_number(cell)) {
        refuse(layout_.names[i], {record.line, cell},
               "a formatted number; save plain numbers, or choose the other columns with data.columns");
      }
      if (!is_number_with_unit(cell)) continue;
      found_.notes.push_back(fmt::format("column {} has \"{}\" at line {}; to use it, move the unit to its name",
                                         layout_.names[i], valid_utf8(cell), record.line));
    }
  }

  void add_cell(FileColumn& column, Marks& marks, const Sighting& cell) const {
    const CellValue value = read_cell(cell.text);
    if (value.kind == Kind::text) {
      refuse(column.name, cell, "which is not a number; mend it, write NA, or choose other columns with data.columns");
    }
    if (value.kind == Kind::infinite)
      refuse(column.name, cell, "which is infinite or out of range; mend it or write NA");
    column.values.push_back(value.kind == Kind::number ? value.number : std::numeric_limits<double>::quiet_NaN());
    if (value.kind != Kind::number || value.mark == Mark::none) return;
    MarkUse& use = value.mark == Mark::point ? marks.point : marks.comma;
    if (use.first.line == 0) use.first = cell;
    use.certain = use.certain || !value.maybe_thousands;
  }

  /// A file has one decimal mark. The other may be grouping thousands, and so may a comma that never shows otherwise.
  void check_marks() const {
    const bool commas = std::ranges::any_of(marks_, [](const Marks& marks) { return marks.comma.certain; });
    for (std::size_t i = 0; i < marks_.size(); ++i) {
      const Sighting& other = commas ? marks_[i].point.first : marks_[i].comma.first;
      if (other.line == 0 || (!commas && chosen_ && layout_.decimal_commas)) continue;
      refuse(found_.columns[i].name, other,
             fmt::format("whose {} could mark decimals or thousands; save the file with decimal points and no grouping",
                         commas ? "point, in a file with decimal commas," : "comma"));
    }
  }

  const std::string& file_;
  std::string_view text_;
  const TableLayout& layout_;
  bool chosen_;  ///< the user named the columns
  FileColumns found_;
  std::vector<Marks> marks_;
  std::size_t rows_ = 0, commented_rows_ = 0, first_commented_ = 0;
};

}  // namespace

FileColumns read_delimited_columns(const std::string& file, std::string_view text, const TableLayout& layout,
                                   const std::vector<std::string>& wanted, Extent extent) {
  return TableReader(file, text, layout, wanted).read(extent);
}

}  // namespace cogens
