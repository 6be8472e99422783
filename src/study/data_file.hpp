// Getting a data file into memory, unless it is past a limit.
#pragma once

#include "study/columns.hpp"

namespace cogens {

/// The file's bytes, for read_data_set. The limits are checked first, in a few MiB of memory. Throws InputError.
std::string read_data_file(const std::string& path, const Reading& reading);

}  // namespace cogens
