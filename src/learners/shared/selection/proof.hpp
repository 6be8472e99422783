// The estimators of the convergence proof (Ilin et al. 2013, Appendix 2), for a learner that is built on Selection.
//
// With m_k the mean reward of candidate k, the expected reward is M = Σ q_k m_k, and E[ΔM | q] = ε Var_q(m) exactly,
// where ε is the rate of that step.
// For each window of steps an agent reports the change in its reward θ, the change in M, and the sum of ε Var_q(m).
// docs/proof.md has the test that is made of them.
#pragma once

#include "cogens/device/kernel.hpp"
#include "learners/shared/selection/conditions.hpp"

namespace cogens {

struct ProofParams {
  u32 windows;  ///< 0 without a proof
  u32 horizon;
  float reward_scale, gain_scale;  ///< of the fixed point of M or a change in θ, and of a change in M

  /// The step at which a window begins, or for `windows`, at which the last one ends.
  COGENS_INLINE u32 mark(u32 window) const { return static_cast<u32>(u64{window} * horizon / windows); }

  COGENS_INLINE bool begins_window(u32 step) const {
    return mark(static_cast<u32>((u64{step} * windows + horizon - 1) / horizon)) == step;
  }
};

/// What follows the curves in an observation, for the window that ends there. Signed values are offset by 2^31.
enum ProofColumn : std::uint8_t {
  mean_column,  ///< M
  raw_column,
  gain_column,
  predicted_column,
  residual_column,  ///< Z = gain - predicted
  /// Z² in two parts of 31 bits, and their sum. The sums of these columns' squares give Σ Z⁴ exactly.
  square_high_column,
  square_low_column,
  square_sum_column,
  proof_columns,
};

/// M and Var_q(m) at O(1) a step. Each is a measured value and its change since, so that small steps are not lost to
/// rounding, and deviations are taken from M, so that nothing cancels as the variance vanishes.
template <class F>
class RewardMoments {
 public:
  /// `walk(visit)` calls `visit(q_k, m_k)` for each candidate. M must be known to within a few standard deviations.
  template <class Walk>
  COGENS_INLINE void measure(const Walk& walk) {
    F first = 0.F;
    F second = 0.F;
    walk([&](const F& q, const F& m) {
      const F deviation = m - centre_;
      const F term = q * deviation;
      first = first + term;
      second = fma(term, deviation, second);
    });
    const F centre = centre_ + first;
    shift_ = first - (centre - centre_);
    centre_ = centre;
    variance_ = fma(-first, first, second);
    variance_change_ = 0.F;
  }

  /// q <- (1 - a) q + a e_k, where m_k is `m`.
  COGENS_INLINE void reinforce(const F& m, const F& a) {
    const F deviation = (m - centre_) - shift_;
    const F gain = a * deviation;
    shift_ = shift_ + gain;
    variance_change_ = fma(a, fma(deviation, deviation - gain, -variance()), variance_change_);
  }

  /// The mean reward of a candidate of probability q goes from `old_m` to `new_m`.
  COGENS_INLINE void revalue(const F& q, const F& old_m, const F& new_m) {
    const F change = new_m - old_m;
    const F gain = q * change;
    variance_change_ = fma(gain, fma((old_m - centre_) - shift_, 2.F, change - gain), variance_change_);
    shift_ = shift_ + gain;
  }

  COGENS_INLINE F variance() const { return variance_ + variance_change_; }
  COGENS_INLINE F gain_since(const F& centre, const F& shift) const { return (centre_ - centre) + (shift_ - shift); }
  COGENS_INLINE const F& centre() const { return centre_; }
  COGENS_INLINE const F& shift() const { return shift_; }

 private:
  F centre_, shift_;
  F variance_, variance_change_;
};

/// An agent that learns as `Agent` does, bit for bit, and also keeps the estimators. Passes must end at the windows'
/// ends. M is measured there from the urn itself, so the test is one of the fast arithmetic.
///
/// `Agent` supplies its `selection()`, the `next_reward` that a step would earn, and the m_k: `mean_reward(k)`, but for
/// its `special_candidate`, whose `special_mean` may move. `mean_rewards_in_order` gives the same for k = 0, 1, 2 and
/// on.
template <LearningAgent Agent>
class Proof {
  using U = typename Agent::Lanes::U;
  using F = typename Agent::Lanes::F;

 public:
  using Lanes = typename Agent::Lanes;
  using Params = typename Agent::Params;
  using Traits = typename Agent::Traits;

  static Footprint footprint(const Params& params) { return Agent::footprint(params); }
  static constexpr bool compact = Agent::compact;

  template <class Site>
    requires Scans<Agent>
  COGENS_INLINE void scan(const Params& params, const Site& site, u32 step, const Scan& scan) {
    agent_.scan(params, site, step, scan);
  }

  template <class Site>
  COGENS_INLINE void start(const Params& params, const Site& site) {
    agent_.start(params, site);
    special_mean_ = agent_.special_mean(params, site);
    moments_ = measured(*this, params, site);  // from a centre of 0, which only finds M
    *this = opened(*this, params, site, 0);
  }

  COGENS_INLINE typename Lanes::M running(const Params& params) const { return agent_.running(params); }

  template <bool Varied = true, class... Options, class Site, class Trace>
  COGENS_INLINE void advance(const Params& params, const Site& site, Steps steps, Trace& trace) {
    if (steps.from > 0 && params.proof.begins_window(steps.from)) *this = opened(*this, params, site, steps.from);
    agent_.template advance<Varied, Options...>(params, site, steps, trace,
                                                [&](u32 step, const U& candidate, const F& a, const F& decay) {
                                                  variances_.add_product(moments_.variance(), decay);
                                                  moments_.reinforce(mean_reward(params, site, candidate), a);
                                                  if (Agent::special_mean_moves(params))
                                                    follow_special_mean(params, site);
                                                  // Halving rounds the weights, and no less often than this.
                                                  if (COGENS_RARELY(params.selection.halves_after(step + 1)))
                                                    measure(params, site, moments_);
                                                });
  }

  template <class Site, class Out>
  COGENS_INLINE void observe(const Params& params, const Site& site, u32 step, Out& out) const {
    agent_.observe(params, site, step, out);
    const RewardMoments<F> now = measured(*this, params, site);
    const F gain = now.gain_since(opening_centre_, opening_shift_) * params.proof.gain_scale;
    const F rate = Conditions<Lanes>(agent_.selection().context(params.selection, site), params.rate).rate;
    const F predicted = variances_.sum * rate * params.proof.gain_scale;
    out.put(portable::signed_word(now.centre() * params.proof.reward_scale));
    out.put(
        portable::signed_word((agent_.next_reward(params, site, step) - opening_reward_) * params.proof.reward_scale));
    out.put(portable::signed_word(gain));
    out.put(portable::signed_word(predicted));
    const U residual = portable::signed_word(gain - predicted);
    out.put(residual);
    const U size = max(residual, 0U - residual) - (1U << 31);
    const Wide<U> square = multiply_wide(size, size);
    const U high = square.high << 1 | square.low >> 31;
    const U low = square.low & 0x7FFFFFFFU;
    out.put(high);
    out.put(low);
    out.put(high + low);
  }

  template <class Site, class Out>
  COGENS_INLINE void finish(const Params& params, const Site& site, u32 horizon, Out& out) const {
    agent_.finish(params, site, horizon, out);
  }

 private:
  template <class Site, class Index>
  COGENS_INLINE F mean_reward(const Params& params, const Site& site, const Index& k) const {
    return select(U(k) == U(Agent::special_candidate(params)), special_mean_, Agent::mean_reward(params, site, k));
  }

  template <class Site>
  COGENS_INLINE void measure(const Params& params, const Site& site, RewardMoments<F>& moments) const {
    auto next_mean = Agent::mean_rewards_in_order(params, site);
    moments.measure([&](const auto& visit) {
      agent_.selection().for_each_probability(agent_.selection().context(params.selection, site),
                                              [&](u32 k, const F& q) {
                                                const F mean = next_mean(k);
                                                visit(q, k == Agent::special_candidate(params) ? special_mean_ : mean);
                                              });
    });
  }

  template <class Site>
  COGENS_INLINE void follow_special_mean(const Params& params, const Site& site) {
    const F mean = agent_.special_mean(params, site);
    if (!COGENS_RARELY(any(mean < special_mean_))) return;  // a box only grows
    const auto& selection = agent_.selection();
    const F q = selection.probability(selection.context(params.selection, site), Agent::special_candidate(params));
    moments_.revalue(q, special_mean_, mean);
    special_mean_ = mean;
  }

  // These two take copies, so that the caller's own can stay in registers.

  template <class Site>
  COGENS_CALLED static RewardMoments<F> measured(Proof proof, Params params, Site site) {
    proof.measure(params, site, proof.moments_);
    return proof.moments_;
  }

  /// The agent at the start of a new window.
  template <class Site>
  COGENS_CALLED static Proof opened(Proof proof, Params params, Site site, u32 step) {
    proof.moments_ = measured(proof, params, site);
    proof.opening_centre_ = proof.moments_.centre();
    proof.opening_shift_ = proof.moments_.shift();
    proof.opening_reward_ = proof.agent_.next_reward(params, site, step);
    proof.variances_ = {};
    return proof;
  }

  Agent agent_;
  RewardMoments<F> moments_;
  F special_mean_;
  F opening_centre_, opening_shift_, opening_reward_;
  portable::CompensatedSum<F> variances_;
};

}  // namespace cogens
