// Where the table is in a delimited text file, judged from its first records.
#pragma once

#include <string>
#include <vector>

#include "study/columns.hpp"
#include "study/records.hpp"

namespace cogens {

inline constexpr std::size_t sampled_bytes = 4 << 20;  ///< the most that find_layout looks at

struct TableLayout {
  char delimiter;
  std::size_t first_line;          ///< of the data; titles, comments and the header come before it
  std::vector<std::string> names;  ///< distinct; "1", "2"... without a header
  std::vector<bool> text;          ///< whether a column holds mostly text
  std::size_t unnamed_columns;     ///< before a header's first name, which is how R and pandas write row labels
  bool decimal_commas;             ///< some number has a comma that cannot be grouping thousands
  std::size_t header_line;         ///< or 0
};

/// Throws InputError.
TableLayout find_layout(const std::string& file_name, std::string_view text, const Reading& reading);

/// Whether a record among the data is a comment. "#N/A" is a cell, and so is "#3" in a column of text.
bool is_comment(const Record& record, std::size_t width, bool begins_with_text);

}  // namespace cogens
