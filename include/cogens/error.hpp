#pragma once

#include <stdexcept>

namespace cogens {

/// Bad input, found before any work is done. The message gives the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cogens
