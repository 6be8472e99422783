#pragma once

#include "cogens/result.hpp"

namespace cogens::cli {

/// Pictures side by side under their names, in five shades, within 100 columns.
std::string picture_lines(const std::vector<Picture>& pictures);

}  // namespace cogens::cli
