// Where a guess about a table could change the numbers, the user is asked.
#pragma once

#include "study/columns.hpp"

namespace cogens {

/// Throws InputError, with the setting that settles it, for a code that may stand for "missing", a line of numbers that
/// may be no point, or a column that would cost most of the rows.
void ask_about_doubts(const std::string& file, const FileColumns& table, const Reading& reading);

}  // namespace cogens
