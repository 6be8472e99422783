// A candidates file as a table: its header, and its rows' cells.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/cell_text.hpp"
#include "study/records.hpp"

namespace cogens {

/// In lower case, with _ for each space or dot, since R and MATLAB exchange those.
std::string column_name(std::string_view text);

/// The header is the first line that names `path` and `kind`, and its delimiter is the file's. Throws InputError.
class CandidateTable {
 public:
  CandidateTable(std::string file, std::string_view text, std::size_t max_rows);

  /// As `column_name` spells them. Until `next` is called, `refuse` points to their line.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] bool holds_numbers(std::size_t column) const { return numeric_[column]; }

  bool next();
  [[nodiscard]] std::size_t line() const { return record_.line; }
  [[nodiscard]] std::string path() const;
  [[nodiscard]] bool uniform() const { return uniform_; }
  /// Nothing, if the cell is blank or NA.
  std::optional<double> number(std::size_t column);

  /// After the last row: refuses numbers whose commas or points may have been grouping thousands.
  void check_decimal_marks() const;

  [[noreturn]] void refuse(const std::string& message) const { refuse(record_.line, message); }
  [[noreturn]] void refuse(std::size_t line, const std::string& message) const;

 private:
  bool find_header(std::string_view text, char delimiter);
  bool next_record(RecordReader& reader, Record& record) const;
  void survey_rows(std::size_t max_rows);
  void check_line_lengths(std::string_view text) const;

  std::string file_;
  RecordReader reader_;
  Record record_;
  std::vector<std::string> names_;
  std::vector<bool> numeric_;
  std::size_t rows_ = 0, path_column_ = 0, kind_column_ = 0;
  bool uniform_ = false;
  DecimalMarks marks_;
};

}  // namespace cogens
