// Where the table is in a delimited text file, judged from its first records.
#pragma once

#include <string>
#include <vector>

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
  std::string doubt;               ///< a note for the user, if the first line could be either names or data
};

/// Throws InputError.
TableLayout find_layout(const std::string& file_name, std::string_view text);

/// Whether a record among the data is a comment. "#N/A" and "#3" are cells.
bool is_comment(const Record& record, std::size_t width);

}  // namespace cogens
