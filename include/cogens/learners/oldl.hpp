// OL-DL: Ilin, Zhang, Perlovsky and Kozma (2013), eq. 13-17.
//
// For each point x the agent chooses one candidate density g and is rewarded with θ = max(0, A + log g(x))^3.
// Candidate 0 is uniform on a box; the others are Gaussians with mean 0. docs/learners.md has the whole model.
#pragma once

#include "cogens/kernel.hpp"
#include "cogens/learners/data.hpp"
#include "cogens/learners/proof.hpp"

namespace cogens {

/// A candidate's *level* is A + log g(x) + c, where c is the grid's reward offset. The tables start with a record for
/// each candidate: its level at 0, then the lower triangle of W / √2 by rows, where W'W is the inverse covariance.
struct OldlParams {
  SelectionParams selection;
  ProofParams proof;
  DataParams data;
  Array<float, max_dimensions> min_side;   ///< s_i, the floor under the box's sides; 1 in unused dimensions
  Array<float, max_dimensions> low, high;  ///< the box at the start
  u32 mean_rewards_at;  ///< table row: a pair of words for each candidate, of which the first is its mean reward
  float rate;           ///< ε
  float cutoff;         ///< A + c
  float max_reward;     ///< the reward whose step is capped
  float reward_scale;   ///< of the reward curve
  bool running_box;

  COGENS_INLINE u32 rows_per_candidate() const { return (data.dimensions * (data.dimensions + 1) / 2 + 4) / 4; }
};

/// θ, eq. 17.
template <class F>
COGENS_INLINE F reward_of(const F& level) {
  const F t = max(level, 0.F);
  return t * t * t;
}

/// The level of Gaussian `k`, which is a word for each lane or one for them all.
template <class L, int D, class Index>
COGENS_INLINE typename L::F gaussian_level(const OldlParams& params, const Row* candidates, const Index& k,
                                           const Point<L, D>& x) {
  using F = typename L::F;
  const Index first_row = D == 2 ? k : k * params.rows_per_candidate();
  auto words = load_row(candidates, first_row);
  F level = from_bits(words[0]);
  COGENS_UNROLL_IF_SHORT
  for (int i = 0; i < D; ++i) {
    if (!params.data.uses(i)) break;
    F z = 0.F;
    COGENS_UNROLL_IF_SHORT
    for (int j = 0; j <= i; ++j) {
      const int word = 1 + i * (i + 1) / 2 + j;
      if (word % 4 == 0) words = load_row(candidates + word / 4, first_row);
      const F w = from_bits(words[word % 4]);
      z = j == 0 ? w * x[0] : fma(w, x[j], z);
    }
    level = fma(-z, z, level);
  }
  return level;
}

/// The uniform candidate.
template <class L, int D>
struct Box {
  using F = typename L::F;
  using M = typename L::M;

  Point<L, D> low, high;
  F level;  ///< inside the box

  COGENS_INLINE M excludes(const OldlParams& params, const Point<L, D>& x) const {
    M outside = either(x[0] < low[0], high[0] < x[0]);
    COGENS_UNROLL_IF_SHORT
    for (int i = 1; i < D; ++i) {
      if (!params.data.uses(i)) break;
      outside = either(outside, either(x[i] < low[i], high[i] < x[i]));
    }
    return outside;
  }

  COGENS_INLINE void take_in(const Point<L, D>& x, const M& lanes) {
    COGENS_UNROLL_IF_SHORT
    for (int i = 0; i < D; ++i) {
      low[i] = select(lanes, min(low[i], x[i]), low[i]);
      high[i] = select(lanes, max(high[i], x[i]), high[i]);
    }
  }

  /// Sides are multiplied in pairs: the volume itself could overflow.
  COGENS_INLINE void measure(const OldlParams& params) {
    level = params.cutoff;
    COGENS_UNROLL_IF_SHORT
    for (int i = 0; i < D; i += 2) {
      if (!params.data.uses(i)) break;
      const F area = max(high[i] - low[i], params.min_side[i]) * max(high[i + 1] - low[i + 1], params.min_side[i + 1]);
      level = level - portable::logarithm(area);
    }
  }
};

template <class L, class Shape, int D, class Feed = AnyFeed<L, D>>
class OldlAgent {
  using U = typename L::U;
  using F = typename L::F;
  using M = typename L::M;

 public:
  using Lanes = L;
  using Params = OldlParams;

  static Footprint footprint(const Params& params) {
    const u32 own_rows = params.proof.windows > 0 || params.selection.scores_at != 0 ? mean_rows(params) : 0;
    return {.rows = Shape::rows(params.selection.candidates) + own_rows,
            .hot_table_rows = Feed::hot_table_rows(params.data)};
  }
  static constexpr bool compact = !Shape::flexible;

  template <class Site>
  COGENS_INLINE void start(const Params& params, const Site& site) {
    selection_.start(selection_.context(params.selection, site));
    COGENS_UNROLL_IF_SHORT
    for (int i = 0; i < D; ++i) {
      box_.low[i] = params.low[i];
      box_.high[i] = params.high[i];
    }
    if (params.data.mode == DataMode::own && !params.running_box) {
      for (u32 row = 0; row < params.data.grid.size; ++row) {
        box_.take_in(generate_point<L, D>(params.data, site.lineage, Purpose::point, row), running(params));
      }
    }
    box_.measure(params);
    if (!Feed::may_be_own || params.data.mode != DataMode::own) return;
    if (params.proof.windows > 0 || params.selection.scores_at != 0) tabulate_means(params, site);
    if (params.selection.scores_at != 0) turn_means_into_kappas(params, site);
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
      if (!params.running_box) uniform_level = select(box_.excludes(params, x), 0.F, uniform_level);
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

  /// Of Gaussian `k`, which is a word for each lane or one for them all.
  template <class Site, class Index>
  COGENS_INLINE static F mean_reward(const Params& params, const Site& site, const Index& k) {
    if (!Feed::may_be_own || params.data.mode != DataMode::own)
      return from_bits(load_pair(site.tables + params.mean_rewards_at, k)[0]);
    const Array<U, 4> row = site.memory.load((k >> 2) + Shape::rows(params.selection.candidates));
    const M even = (U(k) & 1U) == U(0U);
    return from_bits(select((U(k) & 2U) == U(0U), select(even, row[0], row[1]), select(even, row[2], row[3])));
  }

  /// The reward inside the box, unless a stream's points can fall outside a fixed one.
  template <class Site>
  COGENS_INLINE F first_mean(const Params& params, const Site& site) const {
    if (params.data.mode == DataMode::stream && !params.running_box) return mean_reward(params, site, 0U);
    return min(reward_of(box_.level), params.max_reward);
  }
  COGENS_INLINE static bool first_mean_moves(const Params& params) { return params.running_box; }

 private:
  /// For the proof or for splitting, an agent with its own points keeps its mean rewards, four to a row after the urn.
  COGENS_INLINE static u32 mean_rows(const Params& params) {
    return params.data.mode == DataMode::own ? (params.selection.candidates + 3) / 4 : 0;
  }

  /// Sets the row's four values to `value(i, k)`.
  template <class Site, class Value>
  COGENS_INLINE static void store_means(const Params& params, const Site& site, u32 row, const Value& value) {
    Array<U, 4> words;
    COGENS_UNROLL_IF_SHORT
    for (int i = 0; i < 4; ++i)
      words[i] = to_bits(value(i, min(4 * row + static_cast<u32>(i), params.selection.candidates - 1)));
    site.memory.store(Shape::rows(params.selection.candidates) + row, words);
  }

  /// The uniform candidate gets the source's.
  template <class Site>
  COGENS_INLINE static void tabulate_means(const Params& params, const Site& site) {
    constexpr int rows = 4;  // whose candidates share the making of each point
    const u32 points = params.data.grid.size;
    for (u32 row = 0; row < mean_rows(params); row += rows) {
      Array<portable::CompensatedSum<F>, 4 * rows> sums;
      const auto count = static_cast<int>(min(4 * rows, params.selection.candidates - 4 * row));
      for (u32 n = 0; n < points; ++n) {
        const Point<L, D> x = generate_point<L, D>(params.data, site.lineage, Purpose::point, n);
        COGENS_GPU_UNROLL(D == 2 ? 4 * rows : 1)
        for (int i = 0; i < 4 * rows && i < count; ++i) {
          const F level = gaussian_level<L, D>(params, site.hot_tables, 4 * row + static_cast<u32>(i), x);
          sums[i].add_product(min(reward_of(level), params.max_reward), 1.F);
        }
      }
      COGENS_GPU_UNROLL(rows)
      for (int r = 0; r < rows && 4 * r < count; ++r) {
        store_means(params, site, row + static_cast<u32>(r), [&](int i, u32 k) {
          return k > 0 ? sums[4 * r + i].sum / to_float(points)
                       : F(from_bits(load_pair(site.tables + params.mean_rewards_at, k)[0]));
        });
      }
    }
  }

  /// Luck in an agent's points changes its chance of going wrong by orders of magnitude, so its score must know.
  template <class Site>
  COGENS_INLINE static void turn_means_into_kappas(const Params& params, const Site& site) {
    const ScoreTable table(params.selection, site.tables);
    F best_wrong = 0.F;
    for (u32 k = 0; k < params.selection.candidates; ++k) {
      if (table.score_of_winner(k) == reached_score) best_wrong = max(best_wrong, mean_reward(params, site, k));
    }
    for (u32 row = 0; row < mean_rows(params); ++row) {
      store_means(params, site, row, [&](int, u32 k) {
        return max(mean_reward(params, site, k) - best_wrong, 0.F) * table.kappa_per_lead(k);
      });
    }
  }

  template <class Site>
  COGENS_INLINE static F reward_for(const Params& params, const Site& site, const U& candidate, const Point<L, D>& x,
                                    const F& uniform_level) {
    const F gaussian = gaussian_level<L, D>(params, site.hot_tables, candidate, x);
    return reward_of(select(candidate == U(0U), uniform_level, gaussian));
  }

  /// Lets a running box take in x, and returns the uniform candidate's level there.
  COGENS_INLINE F present(const Params& params, const Point<L, D>& x) {
    const M outside = box_.excludes(params, x);
    if (COGENS_RARELY(any(outside))) {
      if (!params.running_box) return select(outside, 0.F, box_.level);
      box_.take_in(x, running(params));
      box_.measure(params);
    }
    return box_.level;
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
