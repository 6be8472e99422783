// Operant learning as printed (Ilin et al. 2013, eq. 6-7), in double precision.
#pragma once

#include <algorithm>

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
  OperantAgent(std::shared_ptr<const Bandit> bandit, Random random)
      : bandit_(std::move(bandit)), random_(random), progress_(bandit_->spec), p_(bandit_->spec.priors) {}

  void step(u32 n, ReferenceTrace* trace) override {
    const std::size_t h = pick(p_, random_.uniform(Purpose::choice, n));
    const double theta = random_.uniform(Purpose::reward, n) < bandit_->means[h] ? 1 : 0;
    const double a = progress_.step_size(theta);
    reinforce(p_, h, a);
    const auto leader = std::ranges::max_element(p_);
    progress_.test(static_cast<std::size_t>(leader - p_.begin()), *leader);
    if (trace != nullptr) trace->row = {static_cast<double>(h), theta, a};
  }

  [[nodiscard]] bool running() const override { return progress_.running(); }
  [[nodiscard]] std::vector<double> observe(u32 /*step*/) const override {
    return progress_.observe(p_, p_, bandit_->means);
  }
  [[nodiscard]] std::vector<double> record() const override { return progress_.record(p_, p_); }

 private:
  std::shared_ptr<const Bandit> bandit_;
  Random random_;
  Progress progress_;
  std::vector<double> p_;
};

}  // namespace cogens::reference
