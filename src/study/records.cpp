#include "study/records.hpp"

#include <algorithm>

namespace cogens {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  while (text.starts_with(' ') || text.starts_with(no_break_space)) text.remove_prefix(text.front() == ' ' ? 1 : 2);
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(no_break_space)) {
    text.remove_suffix(text.ends_with(no_break_space) ? 2 : 1);
  }
  return text;
}

}  // namespace

std::string undoubled_quotes(std::string_view field) {
  std::string text;
  for (std::size_t at = 0; at < field.size(); at += field.substr(at).starts_with("\"\"") ? 2U : 1U) text += field[at];
  return text;
}

bool RecordReader::next(Record& record) {
  while (at_ < text_.size()) {
    record.line = line_;
    record.fields.clear();
    record.open_quote = false;
    for (bool more = true; more;) {
      record.fields.push_back(trimmed(field(record)));
      if (delimiter_ == ' ') skip_padding();
      more = !at_line_end();
      if (more && delimiter_ != ' ') ++at_;
    }
    at_ += text_.substr(at_).starts_with("\r\n") ? 2U : 1U;
    ++line_;
    if (!std::ranges::all_of(record.fields, &std::string_view::empty)) return true;
  }
  return false;
}

void RecordReader::skip_padding() {
  while (at_ < text_.size() && is_padding(text_[at_])) ++at_;
}

void RecordReader::skip_to_field_end() {
  const char delimiter = delimiter_;
  const char other = delimiter == ' ' ? '\t' : delimiter;
  const auto is_end = [=](char c) { return c == delimiter || (c <= '\r' && (c == '\n' || c == '\r' || c == other)); };
  at_ = static_cast<std::size_t>(std::find_if(text_.begin() + at_, text_.end(), is_end) - text_.begin());
}

std::string_view RecordReader::field(Record& record) {
  skip_padding();
  const std::size_t start = at_;
  if (at_ < text_.size() && text_[at_] == '"') {
    bool closed = true;
    while (at_ < text_.size() && text_[at_] == '"') {  // a doubled quote opens again
      const std::size_t close = text_.find('"', at_ + 1);
      closed = close != std::string_view::npos;
      at_ = closed ? close + 1 : text_.size();
    }
    const std::size_t end = at_;
    const std::string_view inside = text_.substr(start + 1, end - start - (closed ? 2 : 1));
    const auto line_breaks = static_cast<std::size_t>(std::ranges::count(inside, '\n'));
    line_ += line_breaks;
    skip_to_field_end();
    const bool ends_field = trimmed(text_.substr(end, at_ - end)).empty();
    record.open_quote = record.open_quote || !closed || (!ends_field && line_breaks > 0);
    if (ends_field) return inside;
  }
  skip_to_field_end();
  return text_.substr(start, at_ - start);
}

}  // namespace cogens
