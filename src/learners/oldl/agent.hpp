// OL-DL: Ilin, Zhang, Perlovsky and Kozma (2013), eq. 13-17.
//
// For each point x the agent chooses one candidate density g and is rewarded with θ = max(0, A + log g(x))^3.
// Candidate 0 is uniform on a box; the others are Gaussians with mean 0. docs/learners.md has the whole model. A
// `General` agent also takes any power, and the candidates and hierarchies of docs/models.md.
#pragma once

#include "cogens/device/kernel.hpp"
#include "learners/oldl/candidates.hpp"
#include "learners/shared/selection/proof.hpp"

namespace cogens {

template <class L, class Tree, int D, class Feed = AnyFeed<L, D>, bool General = Tree::flexible>
class OldlAgent {
  using U = typename L::U;
  using F = typename L::F;
  using M = typename L::M;
  using Candidates = OldlCandidates<L, D, General>;
  using Choice = Selection<L, Tree, General>;

 public:
  using Lanes = L;
  using Params = OldlParams;
  using Traits = OldlTraits;

  static Footprint footprint(const Params& params) {
    return {.rows = Choice::rows(params.selection),
            .hot_table_rows = Feed::hot_table_rows(params.data),
            .extra_rows = params.selection.extra_rows};
  }
  static constexpr bool compact = !Tree::flexible;

  /// Before the start, an agent with its own points and a fixed box finds their bounds.
  template <class Site>
    requires Feed::may_be_own
  COGENS_INLINE void scan(const Params& params, const Site& site, u32 /*step*/, const Scan& scan) {
    box_.scan(params.box, scan.points, running(params),
              [&](u32 row) { return generate_point_apart<L, D>(params.data, site.lineage, Purpose::point, row); });
  }

  template <class Site>
  COGENS_INLINE void start(const Params& params, const Site& site) {
    selection_.start(selection_.context(params.selection, site));
    box_.start(params.box, params.data);
  }

  template <class Site>
  COGENS_INLINE void change_task(const Params& params, const Site& site) {
    selection_.change_task(selection_.context(params.selection, site));
    box_.change_data(params.box, params.data);
  }

  COGENS_INLINE M running(const Params& params) const { return selection_.running(params.selection); }

  /// `Points` may be a quicker feed that gives the same points.
  template <bool Varied = true, class Points = Feed, class Site, class Trace, class Watch = Unwatched>
  COGENS_INLINE void advance(const Params& params, const Site& site, Steps steps, Trace& trace,
                             const Watch& watch = {}) {
    const auto context = selection_.context(params.selection, site);
    Conditions<L, Varied> conditions(context, params.rate);
    conditions.keep_only(running(params));
    const F shift = Varied ? cutoff_shift(params, site) : F(0.F);
    Points feed(params.data, steps.from);
    for (u32 block = steps.from / 4; block * 4 < steps.to; ++block) {
      const Array<U, 4> choices = site.random(Purpose::choice, {block});
      feed.begin_block(params.data, site, block);
      for_each_step<Points::unroll>(block, steps, [&](u32 step, u32 word) {
        const Point<L, D>& x = feed.next(params.data, site, step, word);
        const F uniform_level = present(params, x);
        const auto draw = selection_.choose(context, element(choices, word));
        const F level = level_of(params, site, draw.candidate, x, uniform_level);
        const F reward = Candidates::reward(params, Varied ? level + shift : level);  // θ, eq. 17
        const F decay = conditions.decay(params.selection, step);
        if (Varied && params.selection.regret) conditions.count(context.standing(draw.candidate));
        const F step_size = selection_.reinforce(context, draw, conditions, reward * decay, step + 1);
        watch(step, draw.candidate, step_size, decay);
        if (!trace.begin(step)) return;
        trace.put(draw.candidate);
        trace.put(to_bits(reward));
        trace.put(to_bits(step_size));
        for (int i = 0; i < D && static_cast<u32>(i) < params.data.dimensions; ++i) trace.put(to_bits(x[i]));
      });
      conditions.end_block();
    }
    conditions.save(context);
  }

  /// The reward curve is M = Σ q_k m_k. On shared points with one cutoff, the mean rewards m_k are known. Otherwise
  /// every candidate is scored on one point drawn from the agent's data, which gives M on average at 1/N of the cost.
  template <class Site, class Out>
  COGENS_INLINE void observe(const Params& params, const Site& site, u32 step, Out& out) const {
    const DataParams& data = params.data;
    Point<L, D> x{};
    F uniform_level = box_.level;
    const bool known = data.mode == DataMode::shared && !params.own_cutoff;
    if (!known) {
      const bool own = data.mode == DataMode::own;
      const U index =
          data.mode == DataMode::stream
              ? U(step)
              : multiply_high(draw_seldom(site.random, Purpose::probe, Position<U>{step})[0], data.grid.size);
      x = data.mode == DataMode::shared ? load_point<L, D>(data, site.tables, index)
                                        : generate_point_apart<L, D>(data, own ? site.lineage : site.random,
                                                                     own ? Purpose::point : Purpose::probe, index);
      if (!params.box.running) uniform_level = select(box_.excludes(data, x), ruled_out, uniform_level);
    }
    const F shift = cutoff_shift(params, site);
    const auto expected = [&](u32 k) -> F {
      const bool boxed = k == Candidates::box_candidate(params);
      if (!boxed && known) return from_bits(load_pair(site.tables + params.mean_rewards_at, k)[0]);
      return Candidates::capped_reward(
          params, (boxed ? uniform_level : Candidates::level(params, site.hot_tables, k, x)) + shift);
    };
    selection_.observe(selection_.context(params.selection, site), expected, params.reward_scale, out);
  }

  /// Declares further columns of the record, or writes them: see RecordWriter.
  template <class Columns>
  COGENS_INLINE void columns(const Params& /*params*/, Columns& column) const {
    selection_.columns(column);
  }

  template <class Site, class Out>
  COGENS_INLINE void finish(const Params& params, const Site& site, u32 horizon, Out& out) const {
    selection_.finish(selection_.context(params.selection, site), horizon, out, [&] { columns(params, out); });
  }

 protected:
  /// A + log g(x).
  template <class Site>
  COGENS_INLINE static F level_of(const Params& params, const Site& site, const U& candidate, const Point<L, D>& x,
                                  const F& uniform_level) {
    const F level = Candidates::level(params, site.hot_tables, candidate, x);
    return select(candidate == U(Candidates::box_candidate(params)), uniform_level, level);
  }

  /// What the agent's own cutoff adds to every level.
  template <class Site>
  COGENS_INLINE static F cutoff_shift(const Params& params, const Site& site) {
    return params.own_cutoff ? from_bits(site.extra.word(cutoff_row, 0)) : F(0.F);
  }

  /// Lets a running box take in x, and returns the uniform candidate's level there.
  COGENS_INLINE F present(const Params& params, const Point<L, D>& x) {
    return box_.present(params.box, params.data, x, ruled_out, [&] { return running(params); });
  }

  Choice selection_;
  Box<L, D> box_;
};

}  // namespace cogens
