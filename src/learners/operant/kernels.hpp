// What the proof and splitting need to know of an operant agent, and the classes of size that are compiled.
#pragma once

#include "learners/operant/agent.hpp"
#include "learners/shared/selection/splitting.hpp"

namespace cogens {

template <class L, class Tree>
class AnalysedOperant : public OperantAgent<L, Tree> {
  using U = typename L::U;
  using F = typename L::F;
  using OperantAgent<L, Tree>::selection_;

 public:
  using Params = OperantParams;

  COGENS_INLINE const Selection<L, Tree>& selection() const { return selection_; }

  template <class Site>
  COGENS_INLINE F next_reward(const Params& params, const Site& site, u32 step) const {
    const auto word = [&](Purpose purpose) { return element(site.random(purpose, {step / 4}), step % 4); };
    const U arm = selection_.choose(selection_.context(params.selection, site), word(Purpose::choice)).candidate;
    return min(this->pull(params, site, this->chances(params, site), arm, word(Purpose::reward)), params.max_reward);
  }

  template <class Site, class Index>
  COGENS_INLINE static F mean_reward(const Params& params, const Site& site, const Index& arm) {
    return from_bits(load_pair(site.hot_tables, arm)[1]) * params.capped_share;
  }
  template <class Site>
  COGENS_INLINE static auto mean_rewards_in_order(const Params& params, const Site& site) {
    return [&params, &site](u32 arm) { return mean_reward(params, site, arm); };
  }
  COGENS_INLINE static u32 special_candidate(const Params& /*params*/) { return 0; }
  template <class Site>
  COGENS_INLINE static F special_mean(const Params& params, const Site& site) {
    return mean_reward(params, site, 0U);
  }
  COGENS_INLINE static bool special_mean_moves(const Params& /*params*/) { return false; }

  template <class Site>
  COGENS_INLINE static F least_kappa(const Params& /*params*/, const Site& /*site*/, const ScoreTable& table, u32 arm) {
    return table.term(arm, ScoreTable::least_kappa);
  }
};

struct Operant {
  using Params = OperantParams;

  template <class Target>
  static Kernels kernels(const Params& params) {
    using L = typename Target::Lanes;
    const u32 arms = params.selection.candidates;
    using Pair = AnalysedOperant<L, PairUrn>;
    using Small = AnalysedOperant<L, typename Target::SmallUrn>;
    using Large = AnalysedOperant<L, LargeUrn>;
    const bool pair = arms == 2 && params.payoffs == 0;
    const bool plain = !params.selection.varied;
    if (params.proof.windows > 0) {
      if (pair && plain) return Target::template build<Plain<Proof<Pair>>>(params);
      if (arms <= small_urn_size) return Target::template build<Proof<Small>>(params);
      return Target::template build<Proof<Large>>(params);
    }
    if (pair && plain) return Target::template build<Plain<Splittable<Pair>>>(params);
    if (pair) return Target::template build<Splittable<Pair>>(params);
    if (arms > small_urn_size) return Target::template build<Splittable<Large>>(params);
    if constexpr (!Target::is_gpu) {
      using Flat = AnalysedOperant<L, FlatUrn>;
      if (plain && arms <= FlatUrn::fanout) return Target::template build<Plain<Splittable<Flat>>>(params);
    }
    if (plain) return Target::template build<Plain<Splittable<Small>>>(params);
    return Target::template build<Splittable<Small>>(params);
  }
};

}  // namespace cogens
