#pragma once

#include <algorithm>
#include <cmath>

#include "backends/backend.hpp"

namespace cogens {

/// Chooses how many steps each pass takes, which changes the speed and nothing else.
///
/// An agent that stops idles its lane for the rest of the pass. If a share h of agents stop each step, a pass of n
/// steps wastes h n / 2 of its work and spends `cost` / n on refilling, which is least at n = √(2 cost / h).
class Pacer {
 public:
  Pacer(const Program& program, bool stops, const PassCosts& costs)
      : stops_(stops),
        lags_(costs.lags),
        cost_(costs.refill / program.step_cost),
        longest_(std::max(shortest, 4096 / program.step_cost)) {}

  [[nodiscard]] Steps next(u32 from, u32 limit) const {
    // No pass outlasts a quarter of the time so far, since agents may begin to stop at any moment. If the news of that
    // comes several passes late, they are shorter still, as far as that is cheap.
    const double wary = std::clamp(lags_ ? 24 * cost_ : longest_, from / 32.0, from / 4.0);
    const double best = std::min(std::sqrt(2 * cost_ * exposure_ / std::max(stopped_, 1e-9)), wary);
    const auto length = static_cast<u64>(stops_ ? std::clamp(best, shortest, longest_) : longest_);
    const u64 to = (from + length) / 4 * 4;  // a block of random words serves four steps
    return {from, to + length / 2 < limit ? static_cast<u32>(to) : limit};
  }

  /// The most steps in a pass, which is also the most points in a scan.
  [[nodiscard]] u32 longest() const { return static_cast<u32>(longest_); }

  void record(Steps steps, Advanced told) {
    exposure_ = exposure_ / 2 + 1.0 * (told.running + told.stopped) * (steps.to - steps.from);
    stopped_ = stopped_ / 2 + told.stopped;
  }

 private:
  static constexpr double shortest = 16;

  bool stops_, lags_;
  double cost_;
  double longest_;                     // so that an interruption is noticed soon
  double exposure_ = 0, stopped_ = 0;  // recent agent-steps, and the stops among them
};

}  // namespace cogens
