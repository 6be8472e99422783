#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <span>
#include <sstream>

#include "backends/reference_random.hpp"
#include "cogens/device/shuffle.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

TEST(Philox, GivesRandom123sKnownAnswers) {
  SKIP_WITHOUT_OUTSIDE_DATA();
  int checked = 0;
  for (const std::string& line : split(read_text(outside_data("random123/kat_vectors")), '\n')) {
    if (!line.starts_with("philox4x32 10")) continue;
    std::istringstream fields(line.substr(13));
    std::array<u32, 10> w{};
    for (u32& word : w) fields >> std::hex >> word;
    const auto words = philox<u32>(RandomKey::from_seed(u64{w[5]} << 32 | w[4]), {w[0], w[1], w[2], w[3]});
    EXPECT_EQ((std::array{words[0], words[1], words[2], words[3]}), (std::array{w[6], w[7], w[8], w[9]}));
    ++checked;
  }
  EXPECT_EQ(checked, 3);
}

TEST(Philox, StreamsAgreeWithTheRandom123Library) {
  std::mt19937_64 engine(1);
  for (int i = 0; i < 10'000; ++i) {
    const u64 seed = engine();
    const u64 agent = engine();
    const Position<u32> position{static_cast<u32>(engine()), static_cast<u32>(engine() >> 40)};
    const auto purpose = static_cast<Purpose>(i % 8);
    const RandomKey key = RandomKey::from_seed(seed);
    const auto ours =
        RandomStream<ScalarLanes>{&key, {static_cast<u32>(agent >> 32), static_cast<u32>(agent)}}(purpose, position);
    const auto theirs = reference::Random(seed, agent)(purpose, position);
    for (int word = 0; word < 4; ++word) ASSERT_EQ(ours[word], theirs[word]);
  }
}

std::vector<u32> order(const ShuffleGrid& grid, u64 agent, u32 from, u32 count) {
  const reference::Random random(1, agent);
  Shuffle<ScalarLanes> shuffle(grid, from);
  std::vector<u32> rows(count);
  for (u32& row : rows) row = shuffle.next(grid, random, from++);
  return rows;
}

/// Pearson's statistic for equally likely cells, in standard deviations from its mean.
template <class Cell>
double uniformity_z(const std::map<Cell, int>& counts, double cells, double trials) {
  double chi_square = -trials;
  for (const auto& [cell, count] : counts) chi_square += 1.0 * count * count / (trials / cells);
  return (chi_square - (cells - 1)) / std::sqrt(2 * (cells - 1));
}

TEST(Shuffle, EveryEpochIsAPermutationAndCanBeResumedAnywhere) {
  for (const u32 size : {1U, 2U, 7U, 63U, 64U, 65U, 272U, 800U, 997U, 100'003U}) {
    const ShuffleGrid grid = ShuffleGrid::covering(size);
    const std::vector<u32> whole = order(grid, size, 0, 2 * size);
    const u32 middle = size / 3 + 1;
    EXPECT_TRUE(std::ranges::equal(order(grid, size, middle, size), std::span(whole).subspan(middle, size)));
    for (const u32 start : {0U, size}) {
      std::vector<u32> epoch(whole.begin() + start, whole.begin() + start + size);
      std::ranges::sort(epoch);
      for (u32 row = 0; row < size; ++row) ASSERT_EQ(epoch[row], row) << size;
    }
  }
}

TEST(Shuffle, AllOrdersOfFiveAreEquallyLikely) {
  const ShuffleGrid grid = ShuffleGrid::covering(5);
  std::map<std::vector<u32>, int> counts;
  constexpr u32 trials = 100'000;
  for (u32 epoch = 0; epoch < trials; ++epoch) ++counts[order(grid, 0, 5 * epoch, 5)];
  EXPECT_LT(std::abs(uniformity_z(counts, 120, trials)), 4);
}

TEST(Shuffle, PairsOfPlacesGetAllPairsOfRowsEqually) {
  constexpr u32 trials = 400'000;
  for (const u32 size : {64U, 90U}) {
    const ShuffleGrid grid = ShuffleGrid::covering(size);
    for (const u32 gap :
         {1U, grid.width, grid.width + 1}) {  // in the same line of the grid, the same column, and neither
      std::map<u32, int> counts;
      for (u32 agent = 0; agent < trials; ++agent)
        ++counts[order(grid, agent, 0, 1)[0] * size + order(grid, agent, gap, 1)[0]];
      EXPECT_LT(std::abs(uniformity_z(counts, size * (size - 1.0), trials)), 4) << size << ' ' << gap;
    }
  }
}

// For sampling without replacement, the count of marked rows in half an epoch is hypergeometric. A weak shuffle keeps
// the lines or columns of its grid together, and inflates the variance.
TEST(Shuffle, HalfEpochSumsHaveTheVarianceOfSamplingWithoutReplacement) {
  constexpr u32 size = 800;
  constexpr double trials = 20'000;
  const ShuffleGrid grid = ShuffleGrid::covering(size);
  std::array<double, 2> squares{};
  for (u32 agent = 0; agent < trials; ++agent) {
    std::array<double, 2> excess{-200, -200};
    for (const u32 row : order(grid, agent, 0, size / 2)) {
      excess[0] += row < size / 2 ? 1 : 0;
      excess[1] += row % 2;
    }
    for (std::size_t i = 0; i < 2; ++i) squares[i] += excess[i] * excess[i];
  }
  const double variance = 400 * 0.25 * 400 / 799;
  for (const double sum : squares) EXPECT_NEAR(sum / trials / variance, 1, 4 * std::sqrt(2 / trials));
}

}  // namespace
}  // namespace cogens::test
