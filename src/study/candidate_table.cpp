#include "study/candidate_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cogens/error.hpp"
#include "study/cell_text.hpp"
#include "study/table_layout.hpp"
#include "study/unicode.hpp"

namespace cogens {
namespace {

constexpr std::size_t longest_candidate_line = 1 << 16;
constexpr std::size_t max_lines_above_header = 100;

bool names_a_kind(std::string_view field) {
  const std::string kind = lower_case(field);
  return kind == "uniform" || kind == "gaussian" || kind == "normal";
}

}  // namespace

std::string column_name(std::string_view text) {
  std::string name = lower_case(text);
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '.'; }, '_');
  return name;
}

CandidateTable::CandidateTable(std::string file, std::string_view text, std::size_t max_rows)
    : file_(std::move(file)), reader_("", ',') {
  text = without_byte_order_mark(text);
  if (text.find('\0') != std::string_view::npos)
    throw InputError(fmt::format("{} is not UTF-8 text; save it as \"CSV UTF-8\"", file_));
  check_line_lengths(text);
  if (std::ranges::none_of(std::string_view(",;\t| "), [&](char delimiter) { return find_header(text, delimiter); })) {
    throw InputError(
        fmt::format("{} has no header that names the columns path and kind; begin it with a line such as "
                    "path,kind,prior,mean_1,mean_2,cov_1_1,cov_1_2,cov_2_2",
                    file_));
  }
  survey_rows(max_rows);
}

void CandidateTable::check_line_lengths(std::string_view text) const {
  for (std::size_t at = 0; at + longest_candidate_line < text.size();) {
    const std::size_t end = text.substr(at, longest_candidate_line + 1).find_last_of("\r\n");
    if (end == std::string_view::npos) {
      refuse(static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1,
             fmt::format("this line is longer than the limit of {} bytes; give a candidate a line",
                         longest_candidate_line));
    }
    at += end + 1;
  }
}

bool CandidateTable::find_header(std::string_view text, char delimiter) {
  reader_ = RecordReader(text, delimiter);
  for (std::size_t tried = 0; tried <= max_lines_above_header && reader_.next(record_); ++tried) {
    names_.clear();
    for (const std::string_view field : record_.fields) names_.push_back(column_name(field));
    if (names_.front().starts_with("#_")) names_.front().erase(0, 2);  // as NumPy writes it
    const auto position = [&](std::string_view name) {
      return static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    };
    path_column_ = position("path");
    kind_column_ = position("kind");
    if (std::max(path_column_, kind_column_) < names_.size() && !names_.front().starts_with('#')) return true;
  }
  return false;
}

bool CandidateTable::next_record(RecordReader& reader, Record& record) const {
  while (reader.next(record)) {
    if (is_comment(record, names_.size(), true)) continue;
    std::vector<std::string_view>& fields = record.fields;
    // R's write.table has no name for its row labels.
    if (fields.size() == names_.size() + 1 && !names_a_kind(fields[kind_column_]) &&
        names_a_kind(fields[kind_column_ + 1]))
      fields.erase(fields.begin());
    return true;
  }
  return false;
}

void CandidateTable::survey_rows(std::size_t max_rows) {
  RecordReader reader = reader_;
  numeric_.resize(names_.size());
  for (Record record; next_record(reader, record);) {
    if (++rows_ > max_rows) refuse(record.line, fmt::format("the limit is {} candidates; use fewer", max_rows));
    for (std::size_t i = 0; i < std::min(names_.size(), record.fields.size()); ++i) {
      const std::string_view cell = record.fields[i];
      if (numeric_[i] || cell.empty()) continue;
      numeric_[i] = is_number(cell) || (rows_ == 1 && is_formatted_number(cell));
    }
  }
}

bool CandidateTable::next() {
  if (!next_record(reader_, record_)) return false;
  if (record_.open_quote) refuse("a quote opens here and is never closed; close or remove it");
  std::vector<std::string_view>& fields = record_.fields;
  const std::size_t width = names_.size();
  while (fields.size() > width && fields.back().empty()) fields.pop_back();
  uniform_ = kind_column_ < fields.size() && lower_case(fields[kind_column_]) == "uniform";
  if (fields.size() > width || (fields.size() < width && !uniform_))
    refuse(fmt::format("this row has {} cells, but the header has {}; mend or remove it", fields.size(), width));
  fields.resize(width);
  if (!names_a_kind(fields[kind_column_]))
    refuse(fmt::format("kind is \"{:.40}\"; write uniform or gaussian", valid_utf8(fields[kind_column_])));
  return true;
}

std::string CandidateTable::path() const {
  std::string path = undoubled_quotes(record_.fields[path_column_]);
  if (path != valid_utf8(path)) refuse("this path is not UTF-8 text; save the file as \"CSV UTF-8\"");
  return path;
}

std::optional<double> CandidateTable::number(std::size_t column) {
  const std::string_view text = record_.fields[column];
  const CellValue value = read_cell(text);
  if (value.kind == CellValue::Kind::missing) return std::nullopt;
  if (value.kind != CellValue::Kind::number)
    refuse(fmt::format("{} is \"{:.40}\"; write a plain, finite number", names_[column], valid_utf8(text)));
  marks_.add(value, {record_.line, text});
  return value.number;
}

void CandidateTable::check_decimal_marks() const {
  if (const auto cell = marks_.doubtful())
    refuse(cell->line, fmt::format("\"{:.40}\" {}", cell->text, DecimalMarks::advice));
}

void CandidateTable::refuse(std::size_t line, const std::string& message) const {
  throw InputError(fmt::format("{}:{}: {}", file_, line, message));
}

}  // namespace cogens
