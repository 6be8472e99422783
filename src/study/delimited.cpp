#include "study/delimited.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <limits>

#include "cogens/error.hpp"
#include "study/cell_text.hpp"
#include "study/parallel.hpp"
#include "study/unicode.hpp"

namespace cogens {
namespace {

/// Or one of the full-width forms, among which are the digits of East Asian text.
bool has_digit(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos || text.find("\xEF\xBC") != std::string_view::npos;
}

class TableReader {
 public:
  TableReader(const std::string& file, std::string_view text, const TableLayout& layout, const Reading& reading)
      : file_(file),
        text_(text),
        layout_(layout),
        reading_(reading),
        found_(choose_columns(file, layout.names, layout.text, reading.columns)),
        cells_(found_.columns.size()) {
    found_.headed = layout.header_line > 0 || reading.header_line;
    std::size_t lines = 0;
    for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++lines;
    for (FileColumn& column : found_.columns) {
      column.unnamed_label = column.position < layout.unnamed_columns;
      column.values.reserve(std::min({lines + 1, text.size() / layout.names.size(), max_points}));
      needed_ = std::max(needed_, column.position + 1);
    }
    // Among spaces, a row that is short may lack any of its cells.
    if (layout.delimiter == ' ') needed_ = layout.names.size();
  }

  FileColumns read(Extent extent) {
    RecordReader reader(text_, layout_.delimiter);
    for (Record record; reader.next(record) && (extent == Extent::whole_file || !reader.at_end());) {
      if (record.line % 4096 == 0) allow_stopping();
      const bool inside = record.line >= layout_.first_line && reading_.takes(record.line);
      if (record.open_quote) refuse(record.line, "a quote opens here and is never closed; close or remove it");
      if (inside && !is_comment(record, layout_.names.size(), layout_.text.front()) && add_row(record)) continue;
      if (record.line != layout_.header_line && ++skipped_count_ <= 8) skipped_.push_back(record.line);
    }
    const auto doubtful = marks_.doubtful(!reading_.columns.empty() && layout_.decimal_commas);
    if (doubtful && extent == Extent::whole_file)
      refuse(doubtful->line, fmt::format("\"{:.40}\" {}", doubtful->text, DecimalMarks::advice));
    if (skipped_count_ > 0) {
      found_.notes.push_back(fmt::format("lines left out, as no rows of the table: {}{}", fmt::join(skipped_, ", "),
                                         skipped_count_ > 8 ? fmt::format(" and {} more", skipped_count_ - 8) : ""));
    }
    return std::move(found_);
  }

 private:
  [[noreturn]] void refuse(std::size_t line, const std::string& message) const {
    throw InputError(fmt::format("{}:{}: {}", file_, line, valid_utf8(message)));
  }

  [[noreturn]] void refuse_line(std::size_t line, const std::string& cause) const {
    const std::string above = line > layout_.first_line ? fmt::format("{}-{},", layout_.first_line, line - 1) : "";
    refuse(line, fmt::format("{}; mend it, or leave the line out with --set data.lines={}{}-", cause, above, line + 1));
  }

  /// Returns false for a line of prose.
  bool add_row(const Record& record) {
    const std::vector<std::string_view>& fields = record.fields;
    const std::size_t width = layout_.names.size();
    const auto extra = std::find_if(fields.begin() + static_cast<long>(std::min(width, fields.size())), fields.end(),
                                    [](std::string_view field) { return !field.empty(); });
    if (fields.size() < needed_ || (extra != fields.end() && !extra->starts_with('#'))) return add_misshapen(record);
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = read_cell(fields[found_.columns[i].position]);
    if (std::ranges::count(cells_, CellValue::Kind::text, &CellValue::kind) > 0 && is_prose(fields)) return false;
    if (misshapen_) refuse_misshapen(*misshapen_);
    check_labels(record);
    found_.lines.push_back(static_cast<std::uint32_t>(record.line));
    check_row_limit(file_, record.line, found_.lines.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) add_cell(found_.columns[i], cells_[i], record);
    return true;
  }

  /// It has no number, and does not begin as one.
  [[nodiscard]] static bool is_prose(const std::vector<std::string_view>& fields) {
    return std::ranges::none_of(fields, [](std::string_view field) {
      return has_digit(field.substr(0, 2)) && (std::isalpha(static_cast<unsigned char>(field.front())) == 0);
    });
  }

  /// A few numbers among words, such as "n = 8", may stand below the table but not within it.
  bool add_misshapen(const Record& record) {
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(record.fields, is_number));
    if (numbers >= cells_.size() || numbers == record.fields.size()) refuse_misshapen(record);
    if (numbers > 0 && !misshapen_) misshapen_ = record;
    return false;
  }

  [[noreturn]] void refuse_misshapen(const Record& record) const {
    refuse_line(record.line,
                fmt::format("this row has {} cells, but the table has {}", record.fields.size(), layout_.names.size()));
  }

  void check_labels(const Record& record) const {
    constexpr std::array<std::string_view, 9> summaries{"total", "totals", "total:",  "grand total", "sum",
                                                        "mean",  "avg",    "average", "median"};
    const std::string_view label = record.fields.front();
    if (reading_.lines.empty() && label.size() < 12 && !has_digit(label) &&
        std::ranges::count(summaries, lower_case(label)) > 0) {
      refuse(record.line,
             fmt::format(
                 "\"{}\" looks like a summary of other rows; to end the table above it, add --set data.lines={}-{}",
                 label, layout_.first_line, record.line - 1));
    }
    for (std::size_t i = 0;
         found_.lines.empty() && reading_.columns.empty() && i < std::min(record.fields.size(), layout_.text.size());
         ++i) {
      if (!layout_.text[i] || !is_formatted_number(record.fields[i])) continue;
      refuse(record.line,
             fmt::format("column {} has \"{}\", a formatted number; save plain numbers, or choose the other "
                         "columns with data.columns",
                         layout_.names[i], record.fields[i]));
    }
  }

  /// A cell without a digit is missing, and so are a spreadsheet's errors.
  void add_cell(FileColumn& column, const CellValue& value, const Record& record) {
    const std::string_view text = record.fields[column.position];
    const bool number = value.kind == CellValue::Kind::number;
    column.values.push_back(number ? value.number : std::numeric_limits<double>::quiet_NaN());
    if (number) marks_.add(value, {record.line, text});
    if (number || value.kind == CellValue::Kind::missing ||
        (reading_.missing && std::ranges::count(*reading_.missing, text) > 0))
      return;
    const bool infinite = value.kind == CellValue::Kind::infinite;
    if (!infinite && (!has_digit(text) || text.starts_with('#'))) return;
    refuse(record.line,
           fmt::format("column {} has \"{:.40}\", which is {}; mend it, list it in data.missing, or choose "
                       "with data.columns or data.lines",
                       column.name, text, infinite ? "infinite or out of range" : "not a number"));
  }

  const std::string& file_;
  std::string_view text_;
  const TableLayout& layout_;
  const Reading& reading_;
  FileColumns found_;
  std::vector<CellValue> cells_;  ///< of the present row
  std::size_t needed_ = 0;        ///< cells that a row must have
  DecimalMarks marks_;
  std::optional<Record> misshapen_;
  std::vector<std::size_t> skipped_;
  std::size_t skipped_count_ = 0;
};

}  // namespace

FileColumns read_delimited_columns(const std::string& file, std::string_view text, const TableLayout& layout,
                                   const Reading& reading, Extent extent) {
  return TableReader(file, text, layout, reading).read(extent);
}

}  // namespace cogens
