// Random data sets for tests, as CSV.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <numbers>
#include <random>

namespace cogens::test {

/// The same numbers with any standard library.
class Sampler {
 public:
  explicit Sampler(unsigned seed) : bits_(seed) {}

  double uniform() { return (static_cast<double>(bits_() >> 11) + 0.5) * 0x1p-53; }
  double angle() { return 2 * std::numbers::pi * uniform(); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }

 private:
  std::mt19937_64 bits_;
};

using Point = std::vector<double>;

/// `point` is given the row's number.
inline std::string sample_csv(int rows, const std::function<Point(int)>& point) {
  std::string text;
  for (int row = 0; row < rows; ++row) text += fmt::format("{:.9f}\n", fmt::join(point(row), ","));
  return text;
}

}  // namespace cogens::test
