// Splitting delimited text into records and fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cogens {

struct Record {
  std::size_t line = 0;  ///< where it starts, from 1
  std::vector<std::string_view> fields;
  bool open_quote = false;  ///< a quote is never closed, or only by what opens a field on a later line
};

/// A quoted field has two quotes for each one.
std::string undoubled_quotes(std::string_view field);

/// Reads RFC 4180 records with any line ending, skipping those that are blank. Fields lose their quotes and padding.
class RecordReader {
 public:
  /// A space as the delimiter stands for any run of spaces and tabs.
  RecordReader(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  bool next(Record& record);
  [[nodiscard]] bool at_end() const { return at_ >= text_.size(); }

 private:
  [[nodiscard]] bool at_line_end() const { return at_end() || text_[at_] == '\n' || text_[at_] == '\r'; }
  [[nodiscard]] bool is_padding(char c) const { return c == ' ' || (c == '\t' && delimiter_ != '\t'); }
  void skip_padding();
  void skip_to_field_end();
  std::string_view field(Record& record);

  std::string_view text_;
  char delimiter_;
  std::size_t at_ = 0, line_ = 1;
};

}  // namespace cogens
