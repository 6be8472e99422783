#include "learners/oldl_rewards.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cogens/numerics/table_maths.hpp"

namespace cogens {
namespace {

constexpr u32 max_survey_points = 1U << 20;
constexpr double max_survey_work = 4e9;  // multiply-adds
constexpr double clear_lead = 5;         // standard errors

constexpr std::size_t part_count = 8;  // of a survey, whose spread gives its errors

/// Sums of each candidate's reward, its square, and its log density.
class RewardSums {
 public:
  explicit RewardSums(const OldlProblem& problem)
      : problem_(problem),
        sums_(problem.selection.priors.size()),
        squares_(sums_.size()),
        log_densities_(sums_.size()),
        parts_(part_count, {0, sums_}) {}

  /// Points are scored in blocks, a coordinate at a time, so that the loops vectorise without changing any sum.
  void add(const Points& points, const Bounds& box) {
    std::vector<Block> x(points.dimensions);
    for (std::size_t first = 0; first < points.size(); first += block_size) {
      const std::size_t count = std::min(block_size, points.size() - first);
      for (std::size_t i = 0; i < x.size(); ++i) {
        for (std::size_t n = 0; n < count; ++n) x[i][n] = points.at(first + n, i);
      }
      // Small sets stay together, since each has its own box.
      part_ = (first == 0 || points.size() > 32 * block_size ? part_ + 1 : part_) % part_count;
      parts_[part_].first += static_cast<double>(count);
      add_rewards(0, uniform_log_density(box, x, count), count);
      for (std::size_t k = 1; k < sums_.size(); ++k) add_rewards(k, log_density(problem_.gaussian(k), x, count), count);
    }
    points_ += static_cast<double>(points.size());
    uniform_peak_ = std::max(uniform_peak_, inside(box));
  }

  /// `uniform_draws` is the number of independent values among the uniform model's rewards; 0 means no sampling error.
  [[nodiscard]] MeanRewards result(double uniform_draws) const {
    MeanRewards rewards;
    double peak = uniform_peak_;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      rewards.by_candidate.push_back(sums_[k] / points_);
      rewards.mean_squares.push_back(squares_[k] / points_);
      rewards.log_likelihoods.push_back(log_densities_[k] / points_);
      if (k > 0) peak = std::max(peak, problem_.gaussian(k).log_peak);
    }
    rewards.largest = problem_.capped_reward(peak);
    if (uniform_draws > 0) rewards.replicates = replicates(rewards.by_candidate);
    const std::vector<double>& m = rewards.by_candidate;
    const auto variance_of_mean = [&](std::size_t k) {
      const double draws = k == 0 ? uniform_draws : points_;
      return uniform_draws == 0 ? 0 : std::max(0.0, squares_[k] / points_ - m[k] * m[k]) / draws;
    };
    const auto best_in = [&](u32 first, u32 end) {
      return static_cast<std::size_t>(std::max_element(m.begin() + first, m.begin() + end) - m.begin());
    };
    const std::vector<u32>& ends = problem_.selection.group_ends;
    const std::size_t best = best_in(0, ends.back());
    for (u32 model = 0; model < ends.size(); ++model) {
      const std::size_t k = best_in(model == 0 ? 0 : ends[model - 1], ends[model]);
      const double margin = clear_lead * std::sqrt(variance_of_mean(best) + variance_of_mean(k)) + 1e-12 * m[best];
      if (m[best] - m[k] <= margin) rewards.best_models.push_back(model);
    }
    return rewards;
  }

 private:
  static constexpr std::size_t block_size = 128;
  using Block = std::array<double, block_size>;

  /// Each part's means, drawn in towards the whole's until they vary as those do.
  [[nodiscard]] std::vector<std::vector<double>> replicates(const std::vector<double>& m) const {
    std::vector<std::vector<double>> all;
    for (const auto& [points, sums] : parts_) {
      if (points == 0) continue;
      std::vector<double>& replicate = all.emplace_back(m);
      for (std::size_t k = 0; k < m.size(); ++k)
        replicate[k] += (sums[k] / points - m[k]) * std::sqrt(points / points_);
    }
    return all;
  }

  /// The uniform model's log density in its box.
  [[nodiscard]] double inside(const Bounds& box) const {
    double log_g = 0;
    for (std::size_t i = 0; i < problem_.dimensions(); ++i)
      log_g -= table::log(std::max(box.high[i] - box.low[i], problem_.sds[i]));
    return log_g;
  }

  [[nodiscard]] Block uniform_log_density(const Bounds& box, const std::vector<Block>& x, std::size_t count) const {
    Block log_g;
    log_g.fill(inside(box));
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t n = 0; n < count; ++n) {
        if (x[i][n] < box.low[i] || x[i][n] > box.high[i]) log_g[n] = -std::numeric_limits<double>::infinity();
      }
    }
    return log_g;
  }

  static Block log_density(const Gaussian& gaussian, const std::vector<Block>& x, std::size_t count) {
    Block log_g;
    log_g.fill(gaussian.log_peak);
    for (std::size_t i = 0; i < x.size(); ++i) {
      Block z{};
      for (std::size_t j = 0; j <= i; ++j) {
        const double w = gaussian.whitening[i][j];
        if (w == 0) continue;
        for (std::size_t n = 0; n < count; ++n) z[n] += w * x[j][n];
      }
      for (std::size_t n = 0; n < count; ++n) log_g[n] -= 0.5 * z[n] * z[n];
    }
    return log_g;
  }

  void add_rewards(std::size_t k, const Block& log_g, std::size_t count) {
    double sum = 0;
    double squares = 0;
    double logs = 0;
    for (std::size_t n = 0; n < count; ++n) {
      const double reward = problem_.capped_reward(log_g[n]);
      sum += reward;
      squares += reward * reward;
      logs += log_g[n];
    }
    sums_[k] += sum;
    squares_[k] += squares;
    log_densities_[k] += logs;
    parts_[part_].second[k] += sum;
  }

  const OldlProblem& problem_;
  std::vector<double> sums_, squares_, log_densities_;
  std::vector<std::pair<double, std::vector<double>>> parts_;  ///< each one's points, and sums of rewards
  std::size_t part_ = 0;
  double uniform_peak_ = -std::numeric_limits<double>::infinity();
  double points_ = 0;
};

}  // namespace

MeanRewards mean_rewards(const OldlProblem& problem, const Points& points) {
  RewardSums sums(problem);
  sums.add(points, Bounds::of(points));
  return sums.result(0);
}

MeanRewards survey_rewards(const OldlProblem& problem, const std::function<Points(u32, u32)>& draw,
                           const std::optional<Bounds>& box, bool thorough) {
  const u32 set_size = std::min(problem.points, max_survey_points);
  const auto d = static_cast<double>(problem.dimensions());
  const double work_per_point = static_cast<double>(problem.selection.priors.size()) * (8 + d * d / 2);
  RewardSums sums(problem);
  u32 sets = 0;
  u32 drawn = 0;
  for (u32 wanted = 4096;; wanted *= 4) {
    for (; drawn < wanted || (sets < part_count && set_size <= 4096); drawn += set_size, ++sets) {
      const Points set = draw(drawn, set_size);
      sums.add(set, box ? *box : Bounds::of(set));
    }
    MeanRewards rewards = sums.result(box ? drawn : sets);
    if ((rewards.best_models.size() == 1 && !thorough) || drawn >= max_survey_points ||
        4 * work_per_point * drawn > max_survey_work) {
      return rewards;
    }
  }
}

}  // namespace cogens
