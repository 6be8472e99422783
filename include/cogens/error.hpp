#pragma once

#include <stdexcept>

namespace cogens {

/// Bad input, found before any work is done. The message gives the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The run was asked to stop while its cells or folders were still being checked, so there is no result.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted before there was any new result") {}
};

}  // namespace cogens
