// OL-DL as printed (Ilin et al. 2013, eq. 13-17), in double precision: two stages, no urn and no shortcuts.
#pragma once

#include <mutex>

#include "learners/oldl_problem.hpp"
#include "reference/drift.hpp"
#include "reference/random.hpp"
#include "reference/selection.hpp"

namespace cogens::reference {

using Point = std::array<double, max_dimensions>;

class Box {
 public:
  Box();
  void take_in(const Point& x);
  /// log g inside the box, whose sides count as at least `min_sides`.
  [[nodiscard]] double log_density(std::span<const double> min_sides) const;
  [[nodiscard]] bool contains(const Point& x) const;

 private:
  Point low_{}, high_{};
};

/// What all agents have in common.
class OldlWorld {
 public:
  struct SharedSet {
    Box box;
    std::vector<double> mean_rewards;
  };

  OldlWorld(std::shared_ptr<const OldlProblem> problem, u64 seed);

  [[nodiscard]] const OldlProblem& problem() const { return *problem_; }
  [[nodiscard]] const ShuffleGrid& shuffle_grid() const { return shuffle_grid_; }
  [[nodiscard]] Point draw(const Random& random, Purpose purpose, u32 index) const;
  [[nodiscard]] Point shared_point(u32 row) const;
  [[nodiscard]] const SharedSet& shared_set() const;
  /// Of the Gaussians, on a set of N points.
  [[nodiscard]] std::vector<double> mean_rewards(const std::function<Point(u32)>& point) const;

  /// θ, eq. 17.
  [[nodiscard]] double reward(double log_g) const;
  [[nodiscard]] double capped_reward(double log_g) const;
  [[nodiscard]] double log_density(std::size_t k, const Box& box, const Point& x) const;

 private:
  std::shared_ptr<const OldlProblem> problem_;
  Random common_;
  ShuffleGrid shuffle_grid_;
  mutable std::once_flag once_;  // most studies never run the reference, so the shared set waits for its first use
  mutable SharedSet shared_set_;
};

class OldlAgent final : public ReferenceAgent {
 public:
  OldlAgent(std::shared_ptr<const OldlWorld> world, Random random, const ProofParams& proof = {});

  /// One update on the point x, with u1 choosing the model and u2 its candidate. Returns the reward, after the cap.
  double learn(const Point& x, double u1, double u2, ReferenceTrace* trace);

  [[nodiscard]] std::span<const double> model_probabilities() const { return p_; }

  void step(u32 n, ReferenceTrace* trace) override;
  [[nodiscard]] bool running() const override { return progress_.running(); }
  [[nodiscard]] std::vector<double> observe(u32 step) const override;
  [[nodiscard]] std::vector<double> record() const override { return progress_.record(p_, joint()); }

 private:
  double take_step(u32 n, ReferenceTrace* trace);
  [[nodiscard]] std::vector<double> mean_rewards() const;
  [[nodiscard]] Point data_point(u32 row) const;
  [[nodiscard]] std::vector<double> joint() const;
  void test_threshold();

  std::shared_ptr<const OldlWorld> world_;
  const OldlProblem& problem_;
  Random random_;
  Shuffle<ScalarLanes> shuffle_;
  Progress progress_;
  Drift drift_;
  std::vector<double> means_;  ///< m_k on the agent's points, for the proof
  Box box_;
  std::vector<double> p_;                    ///< p_h
  std::vector<std::vector<double>> within_;  ///< p_s|h
};

}  // namespace cogens::reference
