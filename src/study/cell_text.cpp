#include "study/cell_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <regex>
#include <sstream>
#include <utility>

namespace cogens {
namespace {

using Kind = CellValue::Kind;
using Mark = CellValue::Mark;

constexpr std::string_view minus_sign = "\u2212";

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 11> names{"",     "na",      "n/a", "#n/a", "<na>", "null",
                                                   "none", "missing", ".",   "?",    "-"};
  return text.size() < 8 && std::ranges::count(names, lower_case(text)) > 0;
}

CellValue read_plain(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end() || error == std::errc::invalid_argument) return {is_missing(text) ? Kind::missing : Kind::text};
  if (error != std::errc{} || std::isinf(number)) return {Kind::infinite};
  if (std::isnan(number)) return {Kind::missing};
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos) return {Kind::number, number};
  return {Kind::number, number, Mark::point,
          text.size() == point + 4 && std::abs(number) >= 1 && std::abs(number) < 1000};
}

}  // namespace

CellValue read_cell(std::string_view text) {
  const CellValue plain = read_plain(text);
  if (plain.kind != Kind::text || text.size() > 128) return plain;
  std::string respelled(text.substr(0, text.find(" #")));
  if (respelled.starts_with(minus_sign)) respelled.replace(0, minus_sign.size(), "-");
  const std::size_t mark = respelled.find_first_of(",.");
  const bool comma = mark != std::string::npos && std::exchange(respelled[mark], '.') == ',';
  if (const std::size_t fortran = respelled.find_first_of("dD", mark); fortran != std::string::npos)
    respelled[fortran] = 'e';
  CellValue value = read_plain(respelled);
  if (comma) value.mark = Mark::comma;
  return value;
}

bool is_formatted_number(std::string_view text) {
  static const std::regex formatted = [] {
    const std::string sign = "(?:[-+$%() ]|€|£|¥|°|\u00A0|\u202F|\u2212)*";
    return std::regex(sign + "(?:\\d+|\\d{1,3}(?:(?:[,.'_ ]|\u00A0|\u202F|’)\\d{3})+)(?:[.,]\\d+)?" + sign);
  }();
  return text.size() < 40 && !is_number(text) && std::regex_match(text.begin(), text.end(), formatted);
}

std::optional<DecimalMarks::Sighting> DecimalMarks::doubtful(bool commas_elsewhere) const {
  const Sighting& other = decimal_commas_ || commas_elsewhere ? first_point_ : first_comma_;
  return other.line == 0 ? std::nullopt : std::optional(other);
}

std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return lower;
}

}  // namespace cogens
