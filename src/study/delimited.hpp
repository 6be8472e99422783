// The columns of a delimited text file.
#pragma once

#include "study/columns.hpp"
#include "study/table_layout.hpp"

namespace cogens {

enum class Extent : bool { whole_file, first_part };

/// Of a first part, the last record is not read, since it may be cut. Throws InputError.
FileColumns read_delimited_columns(const std::string& file, std::string_view text, const TableLayout& layout,
                                   const Reading& reading, Extent extent);

}  // namespace cogens
