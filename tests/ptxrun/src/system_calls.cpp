// printf and assert in device code.
#include <cstdio>
#include <cstring>

#include "access.hpp"
#include "instructions.hpp"

namespace ptxrun {
namespace {

struct Caller {
  Warp& warp;
  const Instruction& instruction;
  u32 lane;

  template <class T>
  T read(u64 address) const {
    T value;
    std::memcpy(&value, locate_generic(warp, instruction, lane, address, sizeof value), sizeof value);
    return value;
  }

  template <class T>
  T argument(std::size_t index) const {
    return read<T>(window_of(Space::local) + get<u32>(warp[instruction.in[index]], lane));
  }

  std::string text(u64 address) const {
    std::string characters;
    while (const char c = read<char>(address++)) characters += c;
    return characters;
  }
};

void print(Warp& warp, const Instruction& instruction) {
  for (const u32 lane : LanesOf{warp.active}) {
    const Caller caller{warp, instruction, lane};
    const std::string pattern = caller.text(caller.argument<u64>(0));
    u64 cursor = caller.argument<u64>(1);
    const auto next = [&]<class T>(T) {
      return caller.read<T>((cursor = round_up(cursor, sizeof(T)) + sizeof(T)) - sizeof(T));
    };
    std::string line;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '%') {
        line += pattern[at];
        continue;
      }
      const std::size_t end = pattern.find_first_not_of("+- #.0123456789hl", at + 1);
      const char letter = end == std::string::npos ? '?' : pattern[end];
      const std::string field = pattern.substr(at, end + 1 - at);
      if (!std::strchr("%sfFeEgGaApcdiouxX", letter)) fault(warp, instruction, lane, "printf cannot write " + field);
      line += letter == '%'                     ? "%"
              : letter == 's'                   ? format(field.c_str(), caller.text(next(u64{})).c_str())
              : std::strchr("fFeEgGaA", letter) ? format(field.c_str(), next(double{}))
              : letter == 'p' || field.find('l') != std::string::npos ? format(field.c_str(), next(u64{}))
                                                                      : format(field.c_str(), next(u32{}));
      at = end;
    }
    std::fputs(line.c_str(), stdout);
  }
}

void fail_assertion(Warp& warp, const Instruction& instruction) {
  const Caller caller{warp, instruction, *LanesOf{warp.active}};
  fault(warp, instruction, caller.lane,
        format("%s:%u: assertion '%s' failed", caller.text(caller.argument<u64>(1)).c_str(), caller.argument<u32>(2),
               caller.text(caller.argument<u64>(0)).c_str()));
}

}  // namespace

Handler system_call(std::string_view name) {
  return name == "vprintf" ? print : name == "__assertfail" ? fail_assertion : nullptr;
}

}  // namespace ptxrun
