// Where the table is in a delimited text file, judged from its first records.
#pragma once

#include <string>
#include <vector>

#include "study/records.hpp"

namespace cogens {

struct TableLayout {
  char delimiter;
  std::size_t first_line;          ///< of the data; titles, comments and the header come before it
  std::vector<std::string> names;  ///< distinct; "1", "2"... without a header
  std::vector<bool> text;          ///< whether a column holds mostly text
  bool unnamed_first_column;       ///< in a header, which is how R and pandas write row labels
};

/// Throws InputError.
TableLayout find_layout(const std::string& file_name, std::string_view text);

/// Whether a record among the data is a comment. "#N/A" and "#3" are cells.
bool is_comment(const Record& record, std::size_t width);

}  // namespace cogens
