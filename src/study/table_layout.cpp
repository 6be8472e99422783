#include "study/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "cogens/error.hpp"
#include "study/cell_text.hpp"

namespace cogens {
namespace {

using Kind = CellValue::Kind;

constexpr std::size_t sampled_records = 500;
constexpr std::size_t max_columns = 10'000;

bool is_number(std::string_view field) { return read_cell(field).kind == Kind::number; }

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
    while (first_ < records_.size() && !starts_data(first_)) ++first_;
  }

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t digits() const { return digits_; }
  [[nodiscard]] bool has_data() const { return first_ < records_.size() && digits_ > 0; }
  [[nodiscard]] bool names_columns() const { return has_data() && width_ > 1 && header().size() == width_; }

  /// The last record above the data that has a name for each column, or for each but one.
  [[nodiscard]] std::vector<std::string_view> header() const {
    for (std::size_t i = first_; i-- > 0;) {
      std::vector<std::string_view> names = records_[i].fields;
      if (names.front() == "#" && delimiter_ == ' ') names.erase(names.begin());  // as NumPy writes it
      if (names.empty()) continue;
      if (names.front().starts_with("# ")) names.front().remove_prefix(2);
      const auto named = static_cast<std::size_t>(std::ranges::count(names, false, &std::string_view::empty));
      if (names.size() <= width_ && names.size() + 1 >= width_ && (named > 1 || width_ == 1 || names.front().empty())) {
        return names;
      }
    }
    return {};
  }

  [[nodiscard]] TableLayout layout(const std::string& file_name) const {
    for (std::size_t i = 0; i < first_; ++i) {
      const Record& above = records_[i];
      if (above.fields.size() != width_ && std::ranges::all_of(above.fields, is_number)) {
        throw InputError(fmt::format("{}:{}: this row has {} cells, but the table has {}; mend or remove it", file_name,
                                     above.line, above.fields.size(), width_));
      }
    }
    std::vector<std::string_view> names = header();
    const bool headed = !names.empty();
    if (headed && names.size() < width_ && !last_column_blank_) names.insert(names.begin(), "");
    names.resize(width_);
    return {delimiter_, records_[first_].line, distinct(names, headed ? "column " : ""), text_,
            headed && names.front().empty()};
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
        const Kind kind = read_cell(record.fields[i]).kind;
        texts[i] += kind == Kind::text ? 1 : 0;
        if (kind != Kind::number) continue;
        ++numbers[i];
        digits_ += static_cast<std::size_t>(
            std::ranges::count_if(record.fields[i], [](char c) { return c >= '0' && c <= '9'; }));
      }
    }
    // A few numbers among text are enough to call a column numeric, so that its text is reported and not dropped.
    for (std::size_t i = 0; i < width_; ++i) text_.push_back(texts[i] > 4 * numbers[i]);
  }

  /// pandas names an array's columns 0, 1, 2..., after an empty name for the index if it writes one.
  [[nodiscard]] bool is_pandas_header(std::size_t index) const {
    const std::vector<std::string_view>& fields = records_[index].fields;
    const std::size_t skip = fields.front().empty() ? 1 : 0;
    for (std::size_t i = skip; i < width_; ++i) {
      if (fields[i] != std::to_string(i - skip)) return false;
    }
    const auto has_fraction = [](const Record& record) {
      return read_cell(record.fields.back()).mark != CellValue::Mark::none;
    };
    return index == 0 && (skip == 1 || std::ranges::all_of(records_.begin() + 1, records_.end(), has_fraction));
  }

  [[nodiscard]] bool starts_data(std::size_t index) const {
    const Record& record = records_[index];
    if (record.fields.size() != width_ || is_comment(record, width_) || is_pandas_header(index)) return false;
    std::size_t numbers = 0;
    std::size_t texts = 0;
    std::size_t empty = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      if (text_[i]) continue;
      const std::string_view field = record.fields[i];
      const Kind kind = read_cell(field).kind;
      numbers += kind == Kind::number || is_formatted_number(field) ? 1U : 0U;
      texts += kind == Kind::text && !is_formatted_number(field) ? 1U : 0U;
      empty += field.empty() ? 1U : 0U;
    }
    if (texts == 0) return empty < static_cast<std::size_t>(std::ranges::count(text_, false));
    return numbers > 0 && !header().empty();  // below a header, this is a row with a slip in it
  }

  /// As valid UTF-8, since the results record them as JSON and `replay` looks them up again.
  static std::vector<std::string> distinct(const std::vector<std::string_view>& fields, const std::string& unnamed) {
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const std::string_view field : fields) {
      const std::string valid = nlohmann::json(field).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
      std::string name =
          field.empty() ? unnamed + std::to_string(names.size() + 1) : nlohmann::json::parse(valid).get<std::string>();
      for (std::size_t at = name.find("\"\""); at != std::string::npos; at = name.find("\"\"", at + 1))
        name.erase(at, 1);
      while (!taken.insert(name).second) name += fmt::format(".{}", names.size() + 1);
      names.push_back(name);
    }
    return names;
  }

  char delimiter_;
  std::vector<Record> records_;
  std::vector<bool> text_;
  std::size_t width_ = 0;
  std::size_t digits_ = 0;  ///< in the table's numbers: the right delimiter leaves the most
  std::size_t first_ = 0;
  bool last_column_blank_ = true;
};

}  // namespace

bool is_comment(const Record& record, std::size_t width) {
  const std::string_view first = record.fields.front();
  return (first.starts_with('#') || first.starts_with('%')) &&
         (record.fields.size() != width || first.size() == 1 || first[1] == ' ');
}

TableLayout find_layout(const std::string& file_name, std::string_view text) {
  constexpr std::size_t sampled_bytes = 4 << 20;
  text = text.substr(0, sampled_bytes);
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text; save it as \"CSV UTF-8\"", file_name));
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
  if (best.width() > max_columns) {
    throw InputError(
        fmt::format("{} has more than {} columns; put each point on a line of its own", file_name, max_columns));
  }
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
