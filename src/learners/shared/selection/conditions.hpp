// What a selection learner's steps need for a falling rate, a population and regret.
#pragma once

#include "cogens/device/population.hpp"
#include "learners/shared/selection/selection.hpp"

namespace cogens {

/// The first traits of a learner that is built on Selection. Its own follow.
enum SelectionTrait : std::uint8_t {
  rate_trait,
  threshold_trait,
  decay_steps_trait,
  decay_power_trait,
  selection_traits
};

COGENS_INLINE u32 float_word(double value) { return to_bits(static_cast<float>(value)); }

COGENS_INLINE void derive_selection_traits(const Individual& own, Row* extra) {
  store_row(extra, traits_row,
            {float_word(own[rate_trait]), float_word(1 / (1 - own[threshold_trait])),
             float_word(own[decay_steps_trait]), float_word(own[decay_power_trait])});
}

/// The agents' rate and regret during a pass. Unless they are `Varied`, the rate does not fall, there is no regret, and
/// the cap is above every plain step.
template <class L, bool Varied = true>
class Conditions {
  using U = typename L::U;
  using F = typename L::F;

 public:
  /// `c` is the selection's context.
  template <class C>
  COGENS_INLINE Conditions(const C& c, float common_rate)
      : rate(common_rate), falling_(c.params.decay.steps, c.params.decay.power) {
    if (c.params.individual) {
      const auto own = [&](TraitWord which) { return from_bits(c.extra.word(traits_row, which)); };
      rate = own(own_rate);
      if (Varied) falling_ = {own(own_decay_steps), own(own_decay_power)};
    }
    if (Varied && c.params.regret) regret_ = {c.extra.word(regret_row, 0), c.extra.word(regret_row, 1)};
  }

  /// The others have stopped. A rate of 0 leaves them as they are while these go on.
  COGENS_INLINE void keep_only(const typename L::M& running) {
    rate = select(running, rate, 0.F);
    if (Varied) gap_bits_ = select(running, gap_bits_, 0U);
  }

  /// Up to this a, a step needs neither the cap nor a division.
  COGENS_INLINE static float plain_step(const SelectionParams& params) {
    return Varied ? min(params.max_step, largest_plain_step) : largest_plain_step;
  }

  /// The rate of a step, over ε.
  COGENS_INLINE F decay(const SelectionParams& params, u32 step) {
    return Varied && params.decay.steps > 0 ? falling_.at(params.decay, step) : F(1.F);
  }

  /// Counts the regret of a step, given its candidate's standing.
  COGENS_INLINE void count(const U& standing) { regret_.low = regret_.low + (standing & gap_bits_); }

  /// After each block of four steps.
  COGENS_INLINE void end_block() {
    if (Varied) regret_.carry();
  }

  template <class C>
  COGENS_INLINE void save(const C& c) const {
    if (Varied && c.params.regret) c.extra.store(regret_row, {regret_.low, regret_.high, 0U, 0U});
  }

  F rate;  ///< ε

 private:
  FallingRate<L> falling_;
  Regret<U> regret_{0U, 0U};
  U gap_bits_ = ~not_best;
};

}  // namespace cogens
