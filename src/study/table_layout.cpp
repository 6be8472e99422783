#include "study/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "cogens/error.hpp"
#include "study/cell_text.hpp"
#include "study/columns.hpp"

namespace cogens {
namespace {

using Kind = CellValue::Kind;

constexpr std::size_t sampled_records = 500;

std::string undoubled_quotes(std::string_view field) {
  std::string name;
  for (std::size_t at = 0; at < field.size(); at += field.substr(at).starts_with("\"\"") ? 2U : 1U) name += field[at];
  return name;
}

bool is_whole_number(std::string_view field) {
  return is_number(field) && field.find_first_of(".,eE") == std::string_view::npos;
}

/// Such as (mm), [s] or ----.
bool is_unit_or_rule(std::string_view field) {
  return field.find_first_not_of("-=:") == std::string_view::npos || (field.starts_with('(') && field.ends_with(')')) ||
         (field.starts_with('[') && field.ends_with(']'));
}

/// pandas names an array's columns 0, 1, 2..., after an empty name for the index if it writes one.
bool counts_columns(const Record& record) {
  const std::size_t skip = record.fields.front().empty() ? 1 : 0;
  for (std::size_t i = skip; i < record.fields.size(); ++i) {
    if (record.fields[i] != std::to_string(i - skip)) return false;
  }
  return true;
}

/// Those of a record such as "country,2019,2020". None unless all its cells from the first number on are such.
std::vector<double> rising_whole_numbers(const Record& record) {
  std::vector<double> numbers;
  for (const std::string_view field : record.fields) {
    if (field.empty() || (numbers.empty() && !is_number(field))) continue;
    const double number = read_cell(field).number;
    if (!is_whole_number(field) || (!numbers.empty() && number <= numbers.back())) return {};
    numbers.push_back(number);
  }
  return numbers;
}

/// The first records, as one delimiter splits them.
class Sample {
 public:
  Sample(std::string_view text, char delimiter) : delimiter_(delimiter) {
    RecordReader reader(text, delimiter);
    std::map<std::size_t, std::size_t> widths;
    for (Record record; records_.size() < sampled_records && reader.next(record);) {
      records_.push_back(record);
      if (is_comment(record, record.fields.size()) || std::ranges::none_of(record.fields, is_number)) continue;
      if (++widths[record.fields.size()] >= widths[width_]) width_ = record.fields.size();
    }
    classify_columns();
    skip_to_data();
    if (!has_data() || !header().empty() || !names_by_numbers(first_)) return;
    const Record& names = records_[first_++];
    if (!names.fields.front().empty() || !counts_columns(names)) doubtful_names_ = names.line;
    skip_to_data();
  }

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t digits() const { return digits_; }
  [[nodiscard]] bool has_data() const { return first_ < records_.size() && digits_ > 0; }
  [[nodiscard]] bool names_columns() const { return has_data() && width_ > 1 && header().size() == width_; }

  /// The last record above the data that has a name for each column, or for each but one. A row of units or a rule
  /// serves only if there is no other.
  [[nodiscard]] std::vector<std::string_view> header() const {
    std::vector<std::string_view> units;
    for (std::size_t i = first_; i-- > 0;) {
      std::vector<std::string_view> names = records_[i].fields;
      if ((names.front() == "#" || names.front() == "%") && delimiter_ == ' ') {  // as NumPy writes it
        names.erase(names.begin());
        if (names.empty() || names.front().ends_with(':')) continue;  // Octave's "# columns: 2"
      }
      if (names.front().starts_with("# ")) names.front().remove_prefix(2);
      const auto named = static_cast<std::size_t>(std::ranges::count(names, false, &std::string_view::empty));
      if (names.size() > width_ || names.size() + 1 < width_ || (named < 2 && width_ > 1 && !names.front().empty()))
        continue;
      if (!std::ranges::all_of(names, is_unit_or_rule)) return names;
      if (units.empty()) units = names;
    }
    return units;
  }

  [[nodiscard]] TableLayout layout(const std::string& file_name) const {
    for (std::size_t i = 0; i < first_; ++i) {
      const Record& above = records_[i];
      if (above.fields.size() != width_ && std::ranges::all_of(above.fields, is_number) &&
          (above.fields.size() + 1 != width_ || !counts_columns(above))) {
        throw InputError(fmt::format("{}:{}: this row has {} cells, but the table has {}; mend or remove it", file_name,
                                     above.line, above.fields.size(), width_));
      }
    }
    std::vector<std::string_view> names = header();
    const bool headed = !names.empty();
    if (headed && names.size() < width_ && !last_column_blank_) names.insert(names.begin(), "");
    names.resize(width_);
    std::vector<std::string> spelled(width_);
    std::ranges::transform(names, spelled.begin(), undoubled_quotes);
    const auto unnamed =
        static_cast<std::size_t>(std::ranges::find(names, false, &std::string_view::empty) - names.begin());
    return {delimiter_,   records_[first_].line, distinct_names(spelled, headed ? "column " : ""),
            text_,        headed ? unnamed : 0,  decimal_commas_,
            doubt(headed)};
  }

 private:
  void classify_columns() {
    std::vector<std::size_t> numbers(width_);
    std::vector<std::size_t> texts(width_);
    bool begun = false;
    for (const Record& record : records_) {
      if (record.fields.size() != width_ || is_comment(record, width_)) continue;
      begun = begun || std::ranges::any_of(record.fields, is_number);
      if (!begun) continue;
      last_column_blank_ = last_column_blank_ && record.fields.back().empty();
      for (std::size_t i = 0; i < width_; ++i) {
        const CellValue value = read_cell(record.fields[i]);
        texts[i] += value.kind == Kind::text ? 1 : 0;
        if (value.kind != Kind::number) continue;
        decimal_commas_ = decimal_commas_ || (value.mark == CellValue::Mark::comma && !value.maybe_thousands);
        ++numbers[i];
        digits_ += static_cast<std::size_t>(
            std::ranges::count_if(record.fields[i], [](char c) { return c >= '0' && c <= '9'; }));
      }
    }
    // A few numbers among text are enough to call a column numeric, so that its text is reported and not dropped.
    for (std::size_t i = 0; i < width_; ++i) text_.push_back(texts[i] > 4 * numbers[i]);
  }

  void skip_to_data() {
    while (first_ < records_.size() && !starts_data(first_)) ++first_;
  }

  /// Whether a record names the columns, though it has numbers: pandas' or years, and none like them in the last
  /// column.
  [[nodiscard]] bool names_by_numbers(std::size_t index) const {
    const Record& record = records_[index];
    std::size_t last = width_ - 1;
    while (record.fields[last].empty()) --last;
    const auto none_below = [&](const auto& alike) {
      return std::ranges::none_of(std::span(records_).subspan(index + 1), [&](const Record& below) {
        return last < below.fields.size() && alike(below.fields[last]);
      });
    };
    if (counts_columns(record)) return record.fields.front().empty() || none_below(is_whole_number);
    const std::vector<double> years = rising_whole_numbers(record);
    return years.size() > 1 && years.front() >= 1800 && years.back() <= 2200 && none_below([](std::string_view field) {
             const double number = read_cell(field).number;
             return number > 1000 && number < 4000;
           });
  }

  [[nodiscard]] std::string doubt(bool headed) const {
    if (doubtful_names_ > 0)
      return fmt::format("line {} is read as names; if it is a point, put a header above it", doubtful_names_);
    if (headed || rising_whole_numbers(records_[first_]).size() < 2) return "";
    return fmt::format("line {} is read as a point; if it names the columns, put a letter in each name",
                       records_[first_].line);
  }

  [[nodiscard]] bool starts_data(std::size_t index) const {
    const Record& record = records_[index];
    if (record.fields.size() != width_ || is_comment(record, width_)) return false;
    std::size_t numbers = 0;
    std::size_t texts = 0;
    std::size_t empty = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      if (text_[i]) continue;
      const std::string_view field = record.fields[i];
      const Kind kind = read_cell(field).kind;
      const bool number = kind == Kind::number || is_formatted_number(field);
      numbers += number ? 1U : 0U;
      texts += kind == Kind::text && !number ? 1U : 0U;
      empty += field.empty() ? 1U : 0U;
    }
    if (texts == 0) return empty < static_cast<std::size_t>(std::ranges::count(text_, false));
    return numbers > 0 && !header().empty();  // below a header, this is a row with a slip in it
  }

  char delimiter_;
  std::vector<Record> records_;
  std::vector<bool> text_;
  std::size_t width_ = 0;
  std::size_t digits_ = 0;  ///< in the table's numbers: the right delimiter leaves the most
  std::size_t first_ = 0;
  std::size_t doubtful_names_ = 0;  ///< the line of a header that could be a point
  bool last_column_blank_ = true, decimal_commas_ = false;
};

}  // namespace

bool is_comment(const Record& record, std::size_t width) {
  const std::string_view first = record.fields.front();
  return (first.starts_with('#') || first.starts_with('%')) &&
         (record.fields.size() != width || first.size() == 1 || first[1] == ' ');
}

TableLayout find_layout(const std::string& file_name, std::string_view text) {
  text = text.substr(0, sampled_bytes);
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(
        fmt::format("{} is neither UTF-8 text nor a .npy array; unpack it, or save it as \"CSV UTF-8\"", file_name));
  }
  std::vector<Sample> samples;
  for (const char delimiter : {'\t', ';', '|', ' ', ','}) samples.emplace_back(text, delimiter);
  const Sample& best = *std::ranges::max_element(samples, {}, [](const Sample& sample) {
    return std::tuple(sample.has_data(), sample.names_columns(), sample.digits(), -static_cast<long>(sample.width()));
  });
  if (!best.has_data()) {
    throw InputError(
        fmt::format("{} has no column of numbers; give a table whose cells are separated by commas, "
                    "semicolons, tabs or spaces",
                    file_name));
  }
  check_column_limit(file_name, best.width());
  TableLayout layout = best.layout(file_name);
  const Sample& commas = samples.back();
  if (best.width() == 1 && best.header().empty() && commas.width() == 2 && commas.digits() == best.digits()) {
    throw InputError(
        fmt::format("{}:{}: these lines could be two columns of whole numbers, or one with decimal commas; "
                    "add a header line that names each column",
                    file_name, layout.first_line));
  }
  return layout;
}

}  // namespace cogens
