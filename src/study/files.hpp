#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace cogens {

/// A file's bytes. Throws InputError if it cannot be read or is larger than `max_mib` MiB.
std::string read_file(const std::filesystem::path& path, std::uintmax_t max_mib);

}  // namespace cogens
