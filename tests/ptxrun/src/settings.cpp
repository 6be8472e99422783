#include "settings.hpp"

#include <cstdlib>
#include <vector>

namespace ptxrun {
namespace {

constexpr Card cards[] = {
    {"h100", "ptxrun H100", 90, 132, 2048, 32, 228 << 10, 227 << 10, u64{80} << 30},
    {"l4", "ptxrun L4", 89, 58, 1536, 24, 100 << 10, 99 << 10, u64{22} << 30},
    {"a100", "ptxrun A100", 80, 108, 2048, 32, 164 << 10, 163 << 10, u64{40} << 30},
    {"t4", "ptxrun T4", 75, 40, 1024, 16, 64 << 10, 64 << 10, u64{15} << 30},
};

/// A whole number, with an optional K, M or G for powers of 1024.
u64 number(const char* variable, u64 otherwise, u64 most) {
  const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  if (text == nullptr || *text == 0) return otherwise;
  char* end = nullptr;
  const u64 value = std::strtoull(text, &end, 0);
  const std::string_view unit = end;
  const int shift = unit.empty() ? 0 : unit == "K" ? 10 : unit == "M" ? 20 : unit == "G" ? 30 : -1;
  if (end == text || shift < 0 || value > most >> shift)
    fatal(format("%s is '%s'; choose a number up to %lu", variable, text, most));
  return value << shift;
}

/// The index of the variable's value. The first option is the default.
std::size_t choice(const char* variable, const std::vector<const char*>& options) {
  const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  if (text == nullptr || *text == 0) return 0;
  std::string list;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (std::string_view(text) == options[i]) return i;
    list += std::string(i > 0 ? ", " : "") + options[i];
  }
  fatal(format("%s is '%s'; choose %s", variable, text, list.c_str()));
}

Settings read_settings() {
  std::vector<const char*> keys;
  for (const Card& card : cards) keys.push_back(card.key);
  Card card = cards[choice("PTXRUN_CARD", keys)];
  card.memory = number("PTXRUN_MEMORY", card.memory, u64{1} << 40);
  return {
      .card = card,
      .devices = static_cast<int>(number("PTXRUN_DEVICES", 1, max_devices)),
      .fault = static_cast<Fault>(choice("PTXRUN_FAULT", {"none", "busy", "old-driver"})),
      .taken_memory = number("PTXRUN_TAKEN", 0, card.memory),
      .approximation = static_cast<Approximation>(choice("PTXRUN_APPROX", {"nearest", "farther", "up", "down"})),
      .poison = static_cast<u8>(number("PTXRUN_POISON", 0xcd, 0xff)),
      .reverse_warps = choice("PTXRUN_WARP_ORDER", {"forward", "reverse"}) == 1,
      .check_races = number("PTXRUN_RACES", 0, 1) == 1,
      .check_uninitialised = number("PTXRUN_UNINITIALISED", 0, 1) == 1,
      .profile = static_cast<int>(number("PTXRUN_PROFILE", 0, 2)),
      .trace = number("PTXRUN_TRACE", 0, 1) == 1,
  };
}

}  // namespace

const Settings& settings() {
  static const Settings read = read_settings();
  return read;
}

}  // namespace ptxrun
