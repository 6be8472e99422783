#include "study/cell_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <regex>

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
  if (text.starts_with('+')) text.remove_prefix(1);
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
  if (plain.kind != Kind::text) return plain;
  const bool negative = text.starts_with(minus_sign);
  std::string respelled = negative ? "-" + std::string(text.substr(minus_sign.size())) : std::string(text);
  const std::size_t comma = respelled.find(',');
  if (comma != std::string::npos) respelled[comma] = '.';
  CellValue value = read_plain(respelled);
  if (comma != std::string::npos) value.mark = Mark::comma;
  return value;
}

bool is_formatted_number(std::string_view text) {
  // The last three are UTF-8's no-break and thin spaces, punctuation and currency signs.
  static const std::regex decoration("[,.' _$%()]|\u2212|\xC2[\xA0-\xA5\xB0]|\xE2\x80.|\xE2\x82[\xA0-\xBF]");
  const std::string bare = std::regex_replace(std::string(text), decoration, "");
  const bool date = text.size() == 10 && std::ranges::count(text, '.') == 2;
  return !date && read_plain(bare).kind == Kind::number;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return lower;
}

}  // namespace cogens
