#include "study/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "cogens/error.hpp"

namespace cogens {

std::string read_file(const std::filesystem::path& path, std::uintmax_t max_mib) {
  const auto unreadable = [&](const std::error_code& error) {
    return InputError(
        fmt::format("cannot read {}: {}; give the path of a readable file", path.string(), error.message()));
  };
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw unreadable(error);
  if (size > max_mib << 20) {
    throw InputError(fmt::format("{} is larger than the limit of {} MiB; use a smaller file", path.string(), max_mib));
  }
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) throw unreadable({errno, std::generic_category()});
  return bytes;
}

}  // namespace cogens
