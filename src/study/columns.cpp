#include "study/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>
#include <set>

#include "cogens/error.hpp"
#include "study/cell_text.hpp"
#include "study/unicode.hpp"

namespace cogens {
namespace {

/// In lower case. "subjID" has two.
std::vector<std::string> words_in(const std::string& name) {
  static const std::regex word("[A-Z]?[a-z]+|[A-Z]+(?![a-z])");
  const std::string start = name.substr(0, 100);
  std::vector<std::string> words(std::sregex_token_iterator(start.begin(), start.end(), word), {});
  std::ranges::transform(words, words.begin(), lower_case);
  return words;
}

bool is_named_as_label(const std::vector<std::string>& words) {
  const auto among = [](std::string_view list) {
    return [=](const std::string& word) { return list.find(" " + word + " ") != std::string_view::npos; };
  };
  const auto labels = among(
      " id rowid row rowname rownames index idx obs unnamed subject subj subjid participant patient trial block session"
      " item group class label category condition cluster species sex gender code ");
  const auto fillers = among(" n no nr num number names sample this level type ");
  return !words.empty() &&
         (words.back() == "id" ||
          (std::ranges::any_of(words, labels) &&
           std::ranges::all_of(words, [&](const std::string& word) { return labels(word) || fillers(word); })));
}

/// Whether whole numbers count up from 0 or 1, with any repeats and restarts, or are the codes of two or three classes.
bool only_numbers(const std::vector<double>& values, std::size_t least_rows) {
  if (values.size() < least_rows) return false;
  const auto [low, high] = std::ranges::minmax(values);
  const auto jumps = [first = low](double a, double b) { return b != a && b != a + 1 && b != first; };
  if (std::abs(low) > 1 || low == high) return false;
  return high - low <= 2
             ? values.size() >= 8 || std::ranges::adjacent_find(values, std::greater_equal{}) == values.end()
             : std::ranges::adjacent_find(values, jumps) == values.end();
}

/// Why it is no measurement, if it is none.
std::string label_kind(const FileColumn& column, bool among_measurements) {
  const std::vector<double>& values = column.values;
  if (column.unnamed_label) return "row labels";
  if (std::ranges::any_of(values, [](double x) { return std::abs(x - std::floor(x)) > 0; })) return "";
  const std::vector<std::string> words = words_in(column.name);
  // Such as a spreadsheet's count of days, or 20240131.
  if (std::ranges::count(words, "date") > 0 && std::ranges::none_of(values, [](double x) { return x < 20'000; }))
    return "dates";
  if (is_named_as_label(words) || column.name == "level_0" || column.name == "...1") return "labels";
  std::vector<double> present;
  std::ranges::copy_if(values, std::back_inserter(present), [](double x) { return !std::isnan(x); });
  return among_measurements && only_numbers(present, column.position < 2 ? 3 : 6) ? "numbering or class codes" : "";
}

}  // namespace

std::optional<std::size_t> find_column(const std::vector<std::string>& names, const std::string& name) {
  if (const auto named = std::ranges::find(names, name); named != names.end()) return named - names.begin();
  std::size_t number = 0;
  const char* const end = name.data() + name.size();
  const bool whole = std::from_chars(name.data(), end, number).ptr == end;
  return whole && number >= 1 && number <= names.size() ? std::optional(number - 1) : std::nullopt;
}

FileColumns choose_columns(const std::string& file, const std::vector<std::string>& names,
                           const std::vector<bool>& text, const std::vector<std::string>& wanted) {
  FileColumns found;
  for (const std::string& name : wanted) {
    const std::optional<std::size_t> place = find_column(names, name);
    if (!place) {
      throw InputError(
          fmt::format("data.columns names \"{}\", which {} does not have; choose from {}", name, file, names));
    }
    if (std::ranges::count(found.columns, *place, &FileColumn::position) > 0)
      throw InputError(fmt::format("data.columns names \"{}\" twice; remove one", name));
    found.columns.push_back({*place, names[*place]});
  }
  if (!wanted.empty()) return found;

  std::vector<std::string> left_out;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (text[i]) {
      left_out.push_back(names[i]);
    } else {
      found.columns.push_back({i, names[i]});
    }
  }
  if (!left_out.empty()) found.notes.push_back(fmt::format("left out as text: {}", fmt::join(left_out, ", ")));
  return found;
}

void leave_out_labels(FileColumns& found) {
  // Unless two others are left, a column that counts may well be a measurement, such as the X of an X and a Y.
  const bool among_measurements = std::ranges::count_if(found.columns, [](const FileColumn& column) {
                                    return label_kind(column, true).empty();
                                  }) > 1;
  std::erase_if(found.columns, [&](const FileColumn& column) {
    const std::string kind = label_kind(column, among_measurements);
    if (!kind.empty()) found.notes.push_back(fmt::format("left out as {}: {}", kind, column.name));
    if (kind != label_kind(column, true))
      found.notes.push_back(
          fmt::format("column {} may only number things, yet is used; data.columns chooses", column.name));
    return !kind.empty();
  });
}

std::vector<std::string> distinct_names(std::vector<std::string> names, const std::string& unnamed) {
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string& name = names[i];
    name = name.empty() ? fmt::format("{}{}", unnamed, i + 1) : valid_utf8(name);
    while (!taken.insert(name).second) name += fmt::format(".{}", i + 1);
  }
  return names;
}

void check_column_limit(const std::string& file, std::size_t columns) {
  if (columns <= max_columns) return;
  throw InputError(fmt::format("{} has more than {} columns; put each point in a row of its own", file, max_columns));
}

void check_row_limit(const std::string& file, std::size_t line, std::size_t rows) {
  if (rows <= max_points) return;
  throw InputError(fmt::format("{}{}: the limit is {} rows; use a sample of them", file,
                               line == 0 ? "" : fmt::format(":{}", line), max_points));
}

}  // namespace cogens
