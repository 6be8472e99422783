#pragma once

#include <filesystem>
#include <string>

namespace cogens {

/// Throws std::filesystem::filesystem_error if the text is not UTF-8.
inline std::u32string code_points(const std::string& text) {
  return std::filesystem::path(std::u8string(text.begin(), text.end())).u32string();
}

inline std::string utf8(const std::u32string& letters) { return std::filesystem::path(letters).string(); }

}  // namespace cogens
