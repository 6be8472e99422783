// What the proof and splitting need to know of an OL-DL agent, and the classes of size that are compiled.
#pragma once

#include "learners/oldl/agent.hpp"
#include "learners/oldl/means.hpp"

namespace cogens {

template <class L, class Tree, int D, class Feed = AnyFeed<L, D>, bool General = Tree::flexible>
class AnalysedOldl : public OldlAgent<L, Tree, D, Feed, General> {
  using U = typename L::U;
  using F = typename L::F;
  using Agent = OldlAgent<L, Tree, D, Feed, General>;
  using Means = OldlMeans<L, Tree, D, Feed::may_be_own, General>;
  using Candidates = OldlCandidates<L, D, General>;
  using Agent::box_, Agent::level_of, Agent::selection_;

 public:
  using Params = OldlParams;

  static Footprint footprint(const Params& params) {
    Footprint footprint = Agent::footprint(params);
    footprint.rows += Means::rows(params);
    return footprint;
  }

  /// After its bounds, an agent with its own points finds the candidates' mean rewards on them.
  template <class Site>
    requires Feed::may_be_own
  COGENS_INLINE void scan(const Params& params, const Site& site, u32 step, const Scan& scan) {
    const u32 box_rounds = params.box.scans(params.data);
    if (scan.round < box_rounds) return Agent::scan(params, site, step, scan);
    Means::scan(params, site, scan.round - box_rounds, scan.points);
  }

  template <class Site>
  COGENS_INLINE void start(const Params& params, const Site& site) {
    Agent::start(params, site);
    Means::start(params, site);
  }

  COGENS_INLINE const auto& selection() const { return selection_; }

  template <class Site>
  COGENS_CALLED F next_reward(const Params& params, const Site& site, u32 step) const {
    Feed feed(params.data, step);
    feed.begin_block(params.data, site, step / 4);
    const Point<L, D> x = feed.next(params.data, site, step, step % 4);
    const U word = element(site.random(Purpose::choice, {step / 4}), step % 4);
    const U candidate = selection_.choose(selection_.context(params.selection, site), word).candidate;
    return Candidates::capped_reward(params,
                                     level_of(params, site, candidate, x, AnalysedOldl(*this).present(params, x)));
  }

  template <class Site, class Index>
  COGENS_INLINE static F mean_reward(const Params& params, const Site& site, const Index& k) {
    return Means::of(params, site, k);
  }

  template <class Site>
  COGENS_INLINE static auto mean_rewards_in_order(const Params& params, const Site& site) {
    return Means::in_order(params, site);
  }

  COGENS_INLINE static u32 special_candidate(const Params& params) { return Candidates::box_candidate(params); }

  /// The reward inside the box, unless a stream's points can fall outside a fixed one.
  template <class Site>
  COGENS_INLINE F special_mean(const Params& params, const Site& site) const {
    if (params.data.mode == DataMode::stream && !params.box.running)
      return mean_reward(params, site, special_candidate(params));
    return Candidates::capped_reward(params, box_.level);
  }
  COGENS_INLINE static bool special_mean_moves(const Params& params) {
    return params.box.running && (!General || params.box_candidate < params.selection.candidates);
  }

  template <class Site>
  COGENS_INLINE static F least_kappa(const Params& params, const Site& site, const ScoreTable& table, u32 k) {
    return params.data.mode == DataMode::own ? Means::of(params, site, k) : F(table.term(k, ScoreTable::least_kappa));
  }
};

struct Oldl {
  using Params = OldlParams;

  static ScanPlan scans(const Params& params) {
    return {.points = params.data.grid.size, .rounds_before_start = params.box.scans(params.data) + mean_scans(params)};
  }

  /// Sizes are run-time values within a few compiled classes, which all give the same bits.
  template <class Target>
  static Kernels kernels(const Params& params) {
    using L = typename Target::Lanes;
    using SmallUrn = typename Target::SmallUrn;
    using Resampled = Splittable<AnalysedOldl<L, SmallUrn, 2, ResampledFeed<L, 2>>>;
    const u32 dimensions = params.data.dimensions;
    if (params.proof.windows > 0) return proof_kernels<Target>(params);
    const bool large = params.selection.candidates > small_urn_size;
    const bool varied = params.selection.varied;
    if (!large && !params.general() && dimensions <= 2 && ResampledFeed<L, 2>::serves(params.data)) {
      if (varied) return Target::template build<Resampled>(params);
      return Target::template build<Plain<Resampled>>(params);
    }
    if (!varied && OwnFeed<L>::serves(params.data)) {
      if (large) return Target::template build<Plain<Splittable<AnalysedOldl<L, LargeUrn, 2>>, OwnFeed<L>>>(params);
      if (!params.general())
        return Target::template build<Plain<Splittable<AnalysedOldl<L, SmallUrn, 2>>, OwnFeed<L>>>(params);
    }
    if (large || params.general() || varied) {
      if (dimensions > 2) return Target::template build<Splittable<AnalysedOldl<L, LargeUrn, max_dimensions>>>(params);
      if (large) return Target::template build<Splittable<AnalysedOldl<L, LargeUrn, 2>>>(params);
      return Target::template build<Splittable<AnalysedOldl<L, SmallUrn, 2, AnyFeed<L, 2>, true>>>(params);
    }
    if constexpr (!Target::is_gpu) {  // which has no registers for four such points
      using Wide = OwnFeed<L, max_dimensions>;
      if (Wide::serves(params.data))
        return Target::template build<Plain<Splittable<AnalysedOldl<L, SmallUrn, max_dimensions>>, Wide>>(params);
    }
    if (dimensions > 4)
      return Target::template build<Plain<Splittable<AnalysedOldl<L, SmallUrn, max_dimensions>>>>(params);
    if (dimensions > 2) return Target::template build<Plain<Splittable<AnalysedOldl<L, SmallUrn, 4>>>>(params);
    return Target::template build<Plain<Splittable<AnalysedOldl<L, SmallUrn, 2>>>>(params);
  }

  template <class Target>
  static Kernels proof_kernels(const Params& params) {
    using L = typename Target::Lanes;
    using SmallUrn = typename Target::SmallUrn;
    if (params.selection.candidates > small_urn_size || params.data.dimensions > 2 || params.general()) {
      return Target::template build<Proof<AnalysedOldl<L, LargeUrn, max_dimensions>>>(params);
    }
    if (ResampledFeed<L, 2>::serves(params.data) && !params.selection.varied) {
      return Target::template build<Plain<Proof<AnalysedOldl<L, SmallUrn, 2, ResampledFeed<L, 2>>>>>(params);
    }
    if (OwnFeed<L>::serves(params.data) && !params.selection.varied) {
      return Target::template build<Plain<Proof<AnalysedOldl<L, SmallUrn, 2>>, OwnFeed<L>>>(params);
    }
    return Target::template build<Proof<AnalysedOldl<L, SmallUrn, 2>>>(params);
  }
};

}  // namespace cogens
