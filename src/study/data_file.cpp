#include "study/data_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cogens/error.hpp"
#include "study/data_set.hpp"
#include "study/delimited.hpp"
#include "study/files.hpp"
#include "study/npy_values.hpp"
#include "study/unicode.hpp"

namespace cogens {
namespace {

constexpr std::uintmax_t max_file_mib = 2048;
constexpr std::size_t max_line_mib = 1, max_line_bytes = max_line_mib << 20;

/// Counts a table's rows without splitting them into cells, which would take seconds in the largest files.
class RowCounter {
 public:
  RowCounter(const std::string& path, const TableLayout& layout, std::string_view head)
      : path_(path),
        layout_(layout),
        line_end_(std::ranges::count(head, '\r') > 2 * std::ranges::count(head, '\n') + 1 ? '\r' : '\n') {}

  /// Returns the size of the whole lines in `part`.
  std::size_t add_lines(std::string_view part, bool last) {
    const bool quotes = part.find('"') != std::string_view::npos;
    std::size_t at = 0;
    while (at < part.size()) {
      const std::size_t end = std::min(part.find(line_end_, at), part.size());
      if (end - at > max_line_bytes) {
        throw InputError(
            fmt::format("{}:{}: this line is longer than the limit of {} MiB; put each point in a row of its own",
                        path_, line_, max_line_mib));
      }
      if (end == part.size() && !last) break;
      const std::string_view line = part.substr(at, end - at);
      if (!quoted_ && is_row(line)) check_row_limit(path_, line_, ++rows_);
      if (quotes) quoted_ = quoted_ != has_odd_quotes(line);
      ++line_;
      at = end + 1;
    }
    return at;
  }

 private:
  [[nodiscard]] bool is_row(std::string_view line) const {
    const auto* const first = std::ranges::find_if(
        line, [&](char c) { return c != layout_.delimiter && c != '"' && static_cast<unsigned char>(c) > ' '; });
    return line_ >= layout_.first_line && first != line.end() && *first != '#' && *first != '%';
  }

  static bool has_odd_quotes(std::string_view line) {
    std::uint8_t count = 0;  // a byte, so that the loop vectorises
    for (const char c : line) count = static_cast<std::uint8_t>(count + (c == '"' ? 1 : 0));
    return count % 2 != 0;
  }

  const std::string& path_;
  const TableLayout& layout_;
  char line_end_;  ///< the other may occur in quoted cells
  std::size_t line_ = 1, rows_ = 0;
  bool quoted_ = false;  ///< the next line goes on with a quoted cell
};

void check_text(const std::string& path, FileReader& file, std::string_view head, const Reading& reading) {
  const std::string_view text = without_byte_order_mark(head);
  const TableLayout layout = find_layout(path, text, reading);
  keep_measurements(path, reading, read_delimited_columns(path, text, layout, reading, Extent::first_part));
  RowCounter counter(path, layout, head);
  for (std::size_t at = 0; at < file.size();) {
    const std::string part = file.read(at, 2 * max_line_bytes);
    at += counter.add_lines(part, at + part.size() == file.size());
  }
}

void check_array(const std::string& path, FileReader& file, std::string_view head, const Reading& reading) {
  const NpyHeader header = read_npy_header(path, head);
  check_npy_size(path, header, file.size());
  NpyHeader first_rows = header;
  first_rows.rows = std::min(header.rows, sampled_bytes / header.row_size);
  std::string values;
  if (header.by_columns) {
    for (const NpyColumn& column : header.columns)
      values += file.read(header.size + column.offset * header.rows, column.size * first_rows.rows);
  } else {
    values = file.read(header.size, header.row_size * first_rows.rows);
  }
  keep_measurements(path, reading, read_npy_columns(path, first_rows, values, reading));
}

}  // namespace

std::string read_data_file(const std::string& path, const Reading& reading) {
  FileReader file(path, max_file_mib);
  if (file.size() > max_line_bytes && reading.lines.empty() && reading.encoding.empty()) {
    const std::string head = file.read(0, sampled_bytes);
    (is_npy(head) ? check_array : check_text)(path, file, head, reading);
  }
  return file.read(0, file.size());
}

}  // namespace cogens
