// What one cell of a data file holds.
#pragma once

#include <cstdint>
#include <optional>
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

/// A file has one decimal mark. The other may be grouping thousands, and so may a comma that never shows otherwise.
class DecimalMarks {
 public:
  struct Sighting {
    std::size_t line = 0;
    std::string_view text;
  };
  static constexpr const char* advice =
      "could have decimals or thousands in this file; save it with decimal points and no grouping";

  void add(const CellValue& number, const Sighting& cell) {
    if (number.mark == CellValue::Mark::none) return;
    const bool comma = number.mark == CellValue::Mark::comma;
    if (Sighting& first = comma ? first_comma_ : first_point_; first.line == 0) first = cell;
    decimal_commas_ = decimal_commas_ || (comma && !number.maybe_thousands);
  }
  [[nodiscard]] bool decimal_commas() const { return decimal_commas_; }
  [[nodiscard]] std::optional<Sighting> doubtful(bool commas_elsewhere = false) const;

 private:
  Sighting first_point_, first_comma_;
  bool decimal_commas_ = false;
};

/// Quoted if need be, and after an apostrophe if a spreadsheet would take it for a formula.
std::string csv_text(std::string text);

std::string lower_case(std::string_view text);

}  // namespace cogens
