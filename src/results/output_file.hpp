#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace cogens {

/// A file that appears whole or not at all: it is written under another name until `commit`. Failures throw.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void overwrite_start(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_, partial_;
  std::FILE* file_;
};

}  // namespace cogens
