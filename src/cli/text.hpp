// Numbers and bars for people.
#pragma once

#include <cstdint>
#include <string>

namespace cogens::cli {

/// 1,234,567.
std::string grouped(std::uint64_t count);

/// "173 G", or "950 " with no prefix; a unit follows it.
std::string with_prefix(double value);

std::string duration(double seconds);

/// A share in per cent, with the digits to tell it from 0 and from 100.
std::string percent(double share);

/// A bar of this many characters, to an eighth.
std::string bar(double length);

/// Text from a user's file, without the control characters that a terminal would obey.
std::string printable(std::string text);

}  // namespace cogens::cli
