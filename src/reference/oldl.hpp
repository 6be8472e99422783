// OL-DL as printed (Ilin et al. 2013, eq. 13-17), in double precision: two stages, no urn and no shortcuts.
#pragma once

#include <mutex>

#include "learners/oldl_problem.hpp"
#include "reference/data.hpp"
#include "reference/drift.hpp"
#include "reference/selection.hpp"

namespace cogens::reference {

/// What all agents have in common.
class OldlWorld : public DataWorld {
 public:
  OldlWorld(std::shared_ptr<const OldlProblem> problem, u64 seed);

  [[nodiscard]] const OldlProblem& problem() const { return *problem_; }
  [[nodiscard]] const std::vector<double>& shared_rewards() const;
  /// Of the Gaussians, on a set of N points.
  [[nodiscard]] std::vector<double> mean_rewards(const std::function<Point(u32)>& point) const;

  /// θ, eq. 17.
  [[nodiscard]] double reward(double log_g) const;
  [[nodiscard]] double capped_reward(double log_g) const;
  [[nodiscard]] double log_density(std::size_t k, const Box& box, const Point& x) const;

 private:
  std::shared_ptr<const OldlProblem> problem_;
  mutable std::once_flag once_;
  mutable std::vector<double> shared_rewards_;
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
  [[nodiscard]] std::vector<double> joint() const;
  void test_threshold();

  std::shared_ptr<const OldlWorld> world_;
  const OldlProblem& problem_;
  Random random_;
  Feed feed_;
  Progress progress_;
  Drift drift_;
  std::vector<double> means_;  ///< m_k on the agent's points, for the proof
  Box box_;
  std::vector<double> p_;                    ///< p_h
  std::vector<std::vector<double>> within_;  ///< p_s|h
};

}  // namespace cogens::reference
