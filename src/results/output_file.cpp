#include "results/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace cogens {

// Mode "x" fails if the file exists, so of two runs aimed at one folder only one gets it.
OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), partial_(path_.string() + ".partial"), file_(std::fopen(partial_.c_str(), "wbx")) {
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  static_cast<void>(std::fclose(file_));
  std::error_code already_renamed;
  std::filesystem::remove(partial_, already_renamed);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::overwrite_start(std::string_view bytes) {
  if (std::fseek(file_, 0, SEEK_SET) != 0) fail();
  write(bytes);
}

void OutputFile::commit() {
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0) fail();
  std::filesystem::rename(partial_, path_);
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace cogens
