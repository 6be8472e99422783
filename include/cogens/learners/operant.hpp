// Operant learning on a Bernoulli bandit: Ilin, Zhang, Perlovsky and Kozma (2013), eq. 6-7.
//
// This is the smallest learner, and the one to copy for a new one. kernel.hpp says what each member is for.
#pragma once

#include "cogens/kernel.hpp"
#include "cogens/learners/selection.hpp"

namespace cogens {

struct OperantParams {
  SelectionParams selection;
  float rate;  ///< ε
};

/// The tables start with a pair of words for each arm: its mean reward in units of 2^-31, and as a float.
template <class L, class Shape>
class OperantAgent {
  using U = typename L::U;
  using F = typename L::F;

 public:
  using Lanes = L;
  using Params = OperantParams;

  static Footprint footprint(const Params& params) {
    const u32 arms = params.selection.candidates;
    return {.rows = Shape::rows(arms), .hot_table_rows = (arms + 1) / 2};
  }
  static constexpr bool compact = !Shape::flexible;

  template <class Site>
  COGENS_INLINE void start(const Params& params, const Site& site) {
    selection_.start(selection_.context(params.selection, site));
  }

  COGENS_INLINE typename L::M running(const Params& params) const { return selection_.running(params.selection); }

  template <class Site, class Trace>
  COGENS_INLINE void advance(const Params& params, const Site& site, Steps steps, Trace& trace) {
    const auto context = selection_.context(params.selection, site);
    F rate = select(running(params), F(params.rate), 0.F);
    for (u32 block = steps.from / 4; block * 4 < steps.to; ++block) {
      const Array<U, 4> choices = site.random(Purpose::choice, {block});
      const Array<U, 4> rewards = site.random(Purpose::reward, {block});
      for_each_step<Shape::max_levels == 0>(block, steps, [&](u32 step, u32 word) {
        const auto draw = selection_.choose(context, element(choices, word));
        const U chance = load_pair(site.hot_tables, draw.candidate)[0];
        const F reward = select(element(rewards, word) >> 1 < chance, F(1.F), 0.F);  // θ
        const F step_size = selection_.reinforce(context, draw, rate, reward, step + 1);
        trace.put(draw.candidate);
        trace.put(to_bits(reward));
        trace.put(to_bits(step_size));
      });
    }
  }

  template <class Site, class Out>
  COGENS_INLINE void observe(const Params& params, const Site& site, u32 /*step*/, Out& out) const {
    const auto mean_reward = [&](u32 arm) { return F(from_bits(load_pair(site.hot_tables, arm)[1])); };
    selection_.observe(selection_.context(params.selection, site), mean_reward, probability_scale, out);
  }

  template <class Site, class Out>
  COGENS_INLINE void finish(const Params& params, const Site& site, u32 horizon, Out& out) const {
    selection_.finish(selection_.context(params.selection, site), horizon, out);
  }

 private:
  Selection<L, Shape> selection_;
};

struct Operant {
  using Params = OperantParams;

  template <class Target>
  static Kernels kernels(const Params& params) {
    using L = typename Target::Lanes;
    const u32 arms = params.selection.candidates;
    if (arms == 2) return Target::template build<OperantAgent<L, PairUrn>>(params);
    if (arms <= small_urn_size) return Target::template build<OperantAgent<L, typename Target::SmallUrn>>(params);
    return Target::template build<OperantAgent<L, LargeUrn>>(params);
  }
};

}  // namespace cogens
