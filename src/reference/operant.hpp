// Operant learning as printed (Ilin et al. 2013, eq. 6-7), in double precision.
#pragma once

#include <algorithm>

#include "reference/drift.hpp"
#include "reference/random.hpp"
#include "reference/selection.hpp"

namespace cogens::reference {

struct Bandit {
  Bandit(SelectionSpec learning, std::vector<double> arm_means)
      : spec(std::move(learning)), means(std::move(arm_means)) {}

  SelectionSpec spec;
  std::vector<double> means;
};

class OperantAgent final : public ReferenceAgent {
 public:
  OperantAgent(std::shared_ptr<const Bandit> bandit, Random random, const ProofParams& proof)
      : bandit_(std::move(bandit)),
        random_(random),
        progress_(bandit_->spec),
        drift_(bandit_->spec, proof),
        p_(bandit_->spec.priors) {}

  void step(u32 n, ReferenceTrace* trace) override {
    const auto [h, theta] = pull(n);
    if (drift_.wanted()) drift_.note_step(n, p_, capped_means(), theta * cap());
    const double a = progress_.step_size(theta);
    reinforce_model(p_, h, a, bandit_->spec.control);
    const auto leader = std::ranges::max_element(p_);
    progress_.test(static_cast<std::size_t>(leader - p_.begin()), *leader);
    if (trace != nullptr) trace->row = {static_cast<double>(h), theta, a};
  }

  [[nodiscard]] bool running() const override { return progress_.running(); }
  [[nodiscard]] std::vector<double> observe(u32 step) const override {
    std::vector<double> values = progress_.observe(p_, p_, bandit_->means);
    if (drift_.wanted()) drift_.observe(p_, capped_means(), pull(step).second * cap(), values);
    return values;
  }
  [[nodiscard]] std::vector<double> record() const override { return progress_.record(p_, p_); }

 private:
  /// The arm of step `n`, and its reward θ.
  [[nodiscard]] std::pair<std::size_t, double> pull(u32 n) const {
    const std::size_t h = pick(p_, random_.uniform(Purpose::choice, n));
    return {h, random_.uniform(Purpose::reward, n) < bandit_->means[h] ? 1 : 0};
  }

  /// What a reward of 1 is worth after the cap on steps.
  [[nodiscard]] double cap() const { return std::min(1.0, bandit_->spec.max_step / bandit_->spec.rate); }

  [[nodiscard]] std::vector<double> capped_means() const {
    std::vector<double> m = bandit_->means;
    for (double& mean : m) mean *= cap();
    return m;
  }

  std::shared_ptr<const Bandit> bandit_;
  Random random_;
  Progress progress_;
  Drift drift_;
  std::vector<double> p_;
};

}  // namespace cogens::reference
