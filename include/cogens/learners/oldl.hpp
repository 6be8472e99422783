// OL-DL: Ilin, Zhang, Perlovsky and Kozma (2013), eq. 13-17.
//
// For each point x the agent chooses one candidate density g and is rewarded with θ = max(0, A + log g(x))^3.
// Candidate 0 is uniform on a box; the others are Gaussians with mean 0. docs/learners.md has the whole model. A
// `General` agent also takes any power, and the candidates and hierarchies of docs/models.md.
#pragma once

#include "cogens/kernel.hpp"
#include "cogens/learners/oldl_means.hpp"
#include "cogens/learners/proof.hpp"

namespace cogens {

template <class L, class Shape, int D, class Feed = AnyFeed<L, D>, bool General = Shape::flexible>
class OldlAgent {
  using U = typename L::U;
  using F = typename L::F;
  using M = typename L::M;
  using Means = OldlMeans<L, Shape, D, Feed::may_be_own, General>;
  using Candidates = OldlCandidates<L, D, General>;
  using Choice = Selection<L, Shape, General>;

 public:
  using Lanes = L;
  using Params = OldlParams;

  static Footprint footprint(const Params& params) {
    return {.rows = Choice::rows(params.selection) + Means::rows(params),
            .hot_table_rows = Feed::hot_table_rows(params.data)};
  }
  static constexpr bool compact = !Shape::flexible;

  /// Before the start, an agent with its own points may need their bounds, and then the candidates' mean rewards.
  template <class Site>
    requires Feed::may_be_own
  COGENS_INLINE void scan(const Params& params, const Site& site, u32 /*step*/, const Scan& scan) {
    const u32 box_rounds = params.box.scans(params.data);
    if (scan.round >= box_rounds) return Means::scan(params, site, scan.round - box_rounds, scan.points);
    box_.scan(params.box, scan.points, running(params),
              [&](u32 row) { return generate_point_apart<L, D>(params.data, site.lineage, Purpose::point, row); });
  }

  template <class Site>
  COGENS_INLINE void start(const Params& params, const Site& site) {
    selection_.start(selection_.context(params.selection, site));
    box_.start(params.box, params.data);
    Means::start(params, site);
  }

  COGENS_INLINE M running(const Params& params) const { return selection_.running(params.selection); }

  template <class Site, class Trace, class Watch = Unwatched>
  COGENS_INLINE void advance(const Params& params, const Site& site, Steps steps, Trace& trace,
                             const Watch& watch = {}) {
    const auto context = selection_.context(params.selection, site);
    F rate = select(running(params), F(params.rate), 0.F);
    Feed feed(params.data, steps.from);
    for (u32 block = steps.from / 4; block * 4 < steps.to; ++block) {
      const Array<U, 4> choices = site.random(Purpose::choice, {block});
      feed.begin_block(params.data, site, block);
      for_each_step<Feed::unroll>(block, steps, [&](u32 step, u32 word) {
        const Point<L, D> x = feed.next(params.data, site, step, word);
        const F uniform_level = present(params, x);
        const auto draw = selection_.choose(context, element(choices, word));
        const F reward = reward_for(params, site, draw.candidate, x, uniform_level);
        const F step_size = selection_.reinforce(context, draw, rate, reward, step + 1);
        watch(step, draw.candidate, step_size);

        trace.put(draw.candidate);
        trace.put(to_bits(reward));
        trace.put(to_bits(step_size));
        for (int i = 0; i < D && static_cast<u32>(i) < params.data.dimensions; ++i) trace.put(to_bits(x[i]));
      });
    }
  }

  /// The reward curve is M = Σ q_k m_k. On shared points the mean rewards m_k are known. Otherwise every candidate is
  /// scored on one point drawn from the agent's data, which gives M on average at 1/N of the cost.
  template <class Site, class Out>
  COGENS_INLINE void observe(const Params& params, const Site& site, u32 step, Out& out) const {
    const DataParams& data = params.data;
    if (params.selection.scores_at != 0) {
      const ScoreTable table(params.selection, site.tables);
      return out.put(selection_.score(selection_.context(params.selection, site), [&](u32 k) {
        return data.mode == DataMode::own ? mean_reward(params, site, k) : F(table.term(k, ScoreTable::least_kappa));
      }));
    }
    Point<L, D> x{};
    F uniform_level = box_.level;
    if (data.mode != DataMode::shared) {
      const bool own = data.mode == DataMode::own;
      const U index =
          own ? multiply_high(draw_seldom(site.random, Purpose::probe, Position<U>{step})[0], data.grid.size) : U(step);
      x = generate_point_apart<L, D>(data, own ? site.lineage : site.random, own ? Purpose::point : Purpose::probe,
                                     index);
      if (!params.box.running) uniform_level = select(box_.excludes(data, x), 0.F, uniform_level);
    }
    const auto expected = [&](u32 k) -> F {
      const bool boxed = k == Candidates::box_candidate(params);
      if (!boxed && data.mode == DataMode::shared) return mean_reward(params, site, k);
      return Candidates::capped_reward(params,
                                       boxed ? uniform_level : Candidates::level(params, site.hot_tables, k, x));
    };
    selection_.observe(selection_.context(params.selection, site), expected, params.reward_scale, out);
  }

  template <class Site, class Out>
  COGENS_INLINE void finish(const Params& params, const Site& site, u32 horizon, Out& out) const {
    selection_.finish(selection_.context(params.selection, site), horizon, out);
  }

  // What Proof needs.

  COGENS_INLINE const Choice& selection() const { return selection_; }

  template <class Site>
  COGENS_CALLED F next_reward(const Params& params, const Site& site, u32 step) const {
    Feed feed(params.data, step);
    feed.begin_block(params.data, site, step / 4);
    const Point<L, D> x = feed.next(params.data, site, step, step % 4);
    const U word = element(site.random(Purpose::choice, {step / 4}), step % 4);
    const U candidate = selection_.choose(selection_.context(params.selection, site), word).candidate;
    return min(reward_for(params, site, candidate, x, OldlAgent(*this).present(params, x)), params.max_reward);
  }

  template <class Site, class Index>
  COGENS_INLINE static F mean_reward(const Params& params, const Site& site, const Index& k) {
    return Means::of(params, site, k);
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

 private:
  template <class Site>
  COGENS_INLINE static F reward_for(const Params& params, const Site& site, const U& candidate, const Point<L, D>& x,
                                    const F& uniform_level) {
    const F level = Candidates::level(params, site.hot_tables, candidate, x);
    return Candidates::reward(params, select(candidate == U(Candidates::box_candidate(params)), uniform_level, level));
  }

  /// Lets a running box take in x, and returns the uniform candidate's level there.
  COGENS_INLINE F present(const Params& params, const Point<L, D>& x) {
    return box_.present(params.box, params.data, x, 0.F, [&] { return running(params); });
  }

  Choice selection_;
  Box<L, D> box_;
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
    const u32 dimensions = params.data.dimensions;
    if (params.proof.windows > 0) return proof_kernels<Target>(params);
    const bool large = params.selection.candidates > small_urn_size;
    if (large || params.general()) {
      if (dimensions > 2) return Target::template build<OldlAgent<L, LargeUrn, max_dimensions>>(params);
      if (large) return Target::template build<OldlAgent<L, LargeUrn, 2>>(params);
      return Target::template build<OldlAgent<L, SmallUrn, 2, AnyFeed<L, 2>, true>>(params);
    }
    if (dimensions > 4) return Target::template build<OldlAgent<L, SmallUrn, max_dimensions>>(params);
    if (dimensions > 2) return Target::template build<OldlAgent<L, SmallUrn, 4>>(params);
    if (ResampledFeed<L, 2>::serves(params.data)) {
      return Target::template build<OldlAgent<L, SmallUrn, 2, ResampledFeed<L, 2>>>(params);
    }
    return Target::template build<OldlAgent<L, SmallUrn, 2>>(params);
  }

  template <class Target>
  static Kernels proof_kernels(const Params& params) {
    using L = typename Target::Lanes;
    using SmallUrn = typename Target::SmallUrn;
    if (params.selection.candidates > small_urn_size || params.data.dimensions > 2 || params.general()) {
      return Target::template build<Proof<OldlAgent<L, LargeUrn, max_dimensions>>>(params);
    }
    if (ResampledFeed<L, 2>::serves(params.data)) {
      return Target::template build<Proof<OldlAgent<L, SmallUrn, 2, ResampledFeed<L, 2>>>>(params);
    }
    return Target::template build<Proof<OldlAgent<L, SmallUrn, 2>>>(params);
  }
};

}  // namespace cogens
