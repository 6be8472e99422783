// The entry point of a fuzz target, which includes this once and defines `fuzz`.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "cogens/error.hpp"

namespace cogens::test {

/// May throw InputError. Any other exception is a finding.
void fuzz(std::string_view bytes);

inline void require(bool holds, const char* property) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "broken: %s\n", property));
  std::abort();
}

}  // namespace cogens::test

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    cogens::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const cogens::InputError& error) {
    cogens::test::require(*error.what() != '\0', "a refusal says why");
  }
  return 0;
}
