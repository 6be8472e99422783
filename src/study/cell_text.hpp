// What one cell of a data file holds.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cogens {

struct CellValue {
  enum class Kind : std::uint8_t { number, missing, infinite, text };
  enum class Mark : std::uint8_t { none, point, comma };

  Kind kind;
  double number = 0;
  Mark mark = Mark::none;        ///< what was read as its decimal mark
  bool maybe_thousands = false;  ///< as in 1,234 or 12.345
};

CellValue read_cell(std::string_view text);

inline bool is_number(std::string_view text) { return read_cell(text).kind == CellValue::Kind::number; }

/// Whether text is a number but for grouping, a currency or a percent sign.
bool is_formatted_number(std::string_view text);

/// Such as "39.1 mm" or "5kg".
bool is_number_with_unit(std::string_view text);

/// Quoted if need be, and after an apostrophe if a spreadsheet would take it for a formula.
std::string csv_text(std::string text);

std::string lower_case(std::string_view text);

}  // namespace cogens
