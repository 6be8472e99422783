#include "study/cell_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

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

/// The bytes in a sign, space or grouping mark that `text` starts with, or 0.
std::size_t decoration_size(std::string_view text) {
  if (std::string_view(",.' _$%()").find(text.front()) != std::string_view::npos) return 1;
  // In UTF-8, whose order is that of the code points: no-break space to yen, degree, punctuation, currencies, minus.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> ranges{{{"\u00A0", "\u00A5"},
                                                                                 {"\u00B0", "\u00B0"},
                                                                                 {"\u2000", "\u203F"},
                                                                                 {"\u20A0", "\u20BF"},
                                                                                 {minus_sign, minus_sign}}};
  if (static_cast<unsigned char>(text.front()) < 0x80) return 0;
  for (const auto& [first, last] : ranges) {
    const std::string_view letter = text.substr(0, first.size());
    if (first <= letter && letter <= last) return first.size();
  }
  return 0;
}

}  // namespace

CellValue read_cell(std::string_view text) {
  const CellValue plain = read_plain(text);
  std::array<char, 128> respelled;
  if (plain.kind != Kind::text || text.size() >= respelled.size()) return plain;
  const bool negative = text.starts_with(minus_sign);
  if (negative) text.remove_prefix(minus_sign.size() - 1);
  const std::size_t comma = text.find(',');
  if (!negative && comma == std::string_view::npos) return plain;
  text.copy(respelled.data(), text.size());
  if (negative) respelled[0] = '-';
  if (comma != std::string_view::npos) respelled[comma] = '.';
  CellValue value = read_plain({respelled.data(), text.size()});
  if (comma != std::string_view::npos) value.mark = Mark::comma;
  return value;
}

bool is_formatted_number(std::string_view text) {
  std::string bare;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t size = decoration_size(text.substr(at));
    if (size == 0) bare += text[at];
    at += std::max<std::size_t>(size, 1);
  }
  const bool date = text.size() == 10 && std::ranges::count(text, '.') == 2;
  return !date && read_plain(bare).kind == Kind::number;
}

bool is_number_with_unit(std::string_view text) {
  const std::size_t last_digit = text.find_last_of("0123456789");
  return last_digit != std::string_view::npos && text.size() - last_digit <= 8 &&
         is_number(text.substr(0, last_digit + 1));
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
