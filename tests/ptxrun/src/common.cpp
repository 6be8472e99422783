#include "common.hpp"

#include <cxxabi.h>

#include <cctype>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace ptxrun {

// NOLINTNEXTLINE(cert-dcl50-cpp, modernize-avoid-variadic-functions): the compiler checks it like printf
std::string format(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char* text = nullptr;
  if (vasprintf(&text, pattern, arguments) < 0) std::abort();
  va_end(arguments);
  std::string result = text;
  std::free(text);
  return result;
}

void note(const std::string& message) { std::fprintf(stderr, "ptxrun: %s\n", message.c_str()); }

void fatal(const std::string& message) {
  std::fflush(stdout);
  note("error: " + message);
  std::abort();
}

std::string readable_name(std::string_view mangled) {
  char* text = abi::__cxa_demangle(std::string(mangled).c_str(), nullptr, nullptr, nullptr);
  if (text == nullptr) return std::string(mangled);
  std::string_view rest = text;
  if (rest.starts_with("void ")) rest.remove_prefix(5);
  std::string name;
  for (int depth = 0; !rest.empty() && (depth > 0 || rest[0] != '(' || rest.starts_with("(anonymous"));) {
    if (rest.starts_with("(anonymous namespace)::")) {
      rest.remove_prefix(23);
    } else if (rest.starts_with("::")) {
      while (!name.empty() && (std::isalnum(name.back()) || name.back() == '_')) name.pop_back();
      if (name.ends_with('>') || name.ends_with(')')) name += "::";
      rest.remove_prefix(2);
    } else {
      depth += (rest[0] == '<') - (rest[0] == '>');
      name += rest[0];
      rest.remove_prefix(1);
    }
  }
  std::free(text);
  return name;
}

}  // namespace ptxrun
