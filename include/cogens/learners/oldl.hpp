// OL-DL: Ilin, Zhang, Perlovsky and Kozma (2013), eq. 13-17.
//
// For each point x the agent chooses one candidate density g and is rewarded with θ = max(0, A + log g(x))^3.
// Candidate 0 is uniform on a box; the others are Gaussians with mean 0. docs/learners.md has the whole model.
#pragma once

#include "cogens/kernel.hpp"
#include "cogens/learners/oldl_means.hpp"
#include "cogens/learners/proof.hpp"

namespace cogens {

template <class L, class Shape, int D, class Feed = AnyFeed<L, D>>
class OldlAgent {
  using U = typename L::U;
  using F = typename L::F;
  using M = typename L::M;
  using Means = OldlMeans<L, Shape, D, Feed::may_be_own>;

 public:
  using Lanes = L;
  using Params = OldlParams;

  static Footprint footprint(const Params& params) {
    return {.rows = Shape::rows(params.selection.candidates) + Means::rows(params),
            .hot_table_rows = Feed::hot_table_rows(params.data)};
  }
  static constexpr bool compact = !Shape::flexible;

  template <class Site>
  COGENS_INLINE void start(const Params& params, const Site& site) {
    selection_.start(selection_.context(params.selection, site));
    box_.start(params.box, params.data, running(params),
               [&](u32 row) { return generate_point<L, D>(params.data, site.lineage, Purpose::point, row); });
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
      const U index = own ? multiply_high(site.random(Purpose::probe, {step})[0], data.grid.size) : U(step);
      x = generate_point<L, D>(data, own ? site.lineage : site.random, own ? Purpose::point : Purpose::probe, index);
      if (!params.box.running) uniform_level = select(box_.excludes(data, x), 0.F, uniform_level);
    }
    const auto expected = [&](u32 k) -> F {
      if (k > 0 && data.mode == DataMode::shared) return mean_reward(params, site, k);
      return min(reward_of(k == 0 ? uniform_level : gaussian_level<L, D>(params, site.hot_tables, k, x)),
                 params.max_reward);
    };
    selection_.observe(selection_.context(params.selection, site), expected, params.reward_scale, out);
  }

  template <class Site, class Out>
  COGENS_INLINE void finish(const Params& params, const Site& site, u32 horizon, Out& out) const {
    selection_.finish(selection_.context(params.selection, site), horizon, out);
  }

  // What Proof needs.

  COGENS_INLINE const Selection<L, Shape>& selection() const { return selection_; }

  template <class Site>
  COGENS_INLINE F next_reward(const Params& params, const Site& site, u32 step) const {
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

  /// The reward inside the box, unless a stream's points can fall outside a fixed one.
  template <class Site>
  COGENS_INLINE F first_mean(const Params& params, const Site& site) const {
    if (params.data.mode == DataMode::stream && !params.box.running) return mean_reward(params, site, 0U);
    return min(reward_of(box_.level), params.max_reward);
  }
  COGENS_INLINE static bool first_mean_moves(const Params& params) { return params.box.running; }

 private:
  template <class Site>
  COGENS_INLINE static F reward_for(const Params& params, const Site& site, const U& candidate, const Point<L, D>& x,
                                    const F& uniform_level) {
    const F gaussian = gaussian_level<L, D>(params, site.hot_tables, candidate, x);
    return reward_of(select(candidate == U(0U), uniform_level, gaussian));
  }

  /// Lets a running box take in x, and returns the uniform candidate's level there.
  COGENS_INLINE F present(const Params& params, const Point<L, D>& x) {
    return box_.present(params.box, params.data, x, 0.F, [&] { return running(params); });
  }

  Selection<L, Shape> selection_;
  Box<L, D> box_;
};

struct Oldl {
  using Params = OldlParams;

  /// Sizes are run-time values within a few compiled classes, which all give the same bits.
  template <class Target>
  static Kernels kernels(const Params& params) {
    using L = typename Target::Lanes;
    using SmallUrn = typename Target::SmallUrn;
    const u32 dimensions = params.data.dimensions;
    if (params.proof.windows > 0) return proof_kernels<Target>(params);
    if (params.selection.candidates > small_urn_size) {
      if (dimensions <= 2) return Target::template build<OldlAgent<L, LargeUrn, 2>>(params);
      return Target::template build<OldlAgent<L, LargeUrn, max_dimensions>>(params);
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
    if (params.selection.candidates > small_urn_size || params.data.dimensions > 2) {
      return Target::template build<Proof<OldlAgent<L, LargeUrn, max_dimensions>>>(params);
    }
    if (ResampledFeed<L, 2>::serves(params.data)) {
      return Target::template build<Proof<OldlAgent<L, SmallUrn, 2, ResampledFeed<L, 2>>>>(params);
    }
    return Target::template build<Proof<OldlAgent<L, SmallUrn, 2>>>(params);
  }
};

}  // namespace cogens
