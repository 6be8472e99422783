// Dynamic logic: Ilin, Zhang, Perlovsky and Kozma (2013), eq. 3-5 (batch) and 8-12 (sequential).
//
// A step is one point for both. The sequential learner moves at every step, along a momentum. The batch learner sums an
// epoch's points with its parameters frozen, and then makes the same move. docs/dl.md has the whole model.
#pragma once

#include "learners/dl/components.hpp"

namespace cogens::dl {

inline constexpr float probability_scale = 0x1p30F, vagueness_scale = 0x1p20F;
inline constexpr float likelihood_scale = 0x1p16F, likelihood_limit = 0x1p14F;  ///< the curve's, for a point

/// The outcomes of a mixture. Otherwise they are the components, then `diverged` and `censored`. The kernel calls every
/// agent with a narrow component `collapsed`, and the host then looks at the points that the component holds.
enum Fit : std::uint8_t { fitted, collapsed, diverged };

/// A batch's sum does not depend on the order of its points, so they are not shuffled.
COGENS_INLINE bool in_order(const Params& params) {
  return params.batch && params.data.mode != DataMode::stream && params.data.order == DataOrder::shuffle;
}

/// The agent's rows hold a value each: its parameter, its direction, and the part of a batch's sum that is set aside.
/// A mixture has one more, with the sum of its log-likelihood and that sum's rounding error.
template <class L, class Sizes>
class Agent {
  using U = typename L::U;
  using F = typename L::F;
  using M = typename L::M;
  using Belief = Components<L, Sizes>;
  using X = typename Belief::X;
  static constexpr int dimensions = Sizes::dimensions;
  using Feed = AnyFeed<L, dimensions, true>;

 public:
  using Lanes = L;
  using Params = dl::Params;
  using Traits = dl::Traits;
  static constexpr bool plain = Sizes::plain;

  COGENS_INLINE static Footprint footprint(const Params& params) {
    u32 rows = static_cast<u32>(params.components) + (params.mixture ? 1 : 0);
    Belief::for_each_gaussian(
        params, [&](int, const Form& form) { Belief::Values::for_each(form, [&](const auto&) { ++rows; }); });
    return {
        .rows = rows, .hot_table_rows = 0, .extra_rows = params.varied ? constant_count / 4 + params.phase.count : 0};
  }
  static constexpr bool compact = false;

  template <class Site>
  COGENS_INLINE void scan(const Params& given, const Site& site, u32 step, const Scan& scan) {
    const Params& params = Sizes::known(given);
    if (scan.before == Scan::Before::start) {
      box_.scan(params.box, scan.points, running(params), [&](u32 row) { return data_point(params, site, row); });
    } else if (scan.before == Scan::Before::step) {
      if (params.batch) take_in_epoch(params, site, step, scan.points);
    } else if (params.mixture) {
      add_log_likelihood(params, site, scan.points);
    }
  }

  template <class Site>
  COGENS_INLINE void start(const Params& given, const Site& site) {
    const Params& params = Sizes::known(given);
    box_.start(params.box, params.data);
    State state;
    clear(params, state);
    // Distinct rows are the first of a random order.
    Shuffle<L> rows(params.data.grid, 0);
    u32 taken = 0;
    const auto keys = [&](Purpose, const Position<U>& position) {
      return draw_seldom(site.random, Purpose::starting_row, position);
    };
    Belief::for_each(params, [&](int h) { state.model.p[h] = 1.F / to_float(static_cast<u32>(params.components)); });
    Array<X, Belief::capacity> means;
    COGENS_GPU_UNROLL(1)
    for (int h = 0; h < params.components; ++h) {
      const bool drawn = params.mixture && params.kinds[h] != Kind::uniform;
      means[h] = drawn ? data_point(params, site, rows.next(params.data.grid, keys, taken++)) : X{};
    }
    Belief::for_each_gaussian(params, [&](int h, const Form& form) {
      auto& w = state.model.gaussians[h].w;
      w.for_each_row(form, [&](int i) {
        w.mean[i] = means[h][i];
        w.for_each_left(form, i, [&](int j) { w.at(i, j) = 0.F; });
        w.at(i, i) = params.first_precisions[i];
      });
    });
    u32 row = 0;
    for_each_value(params, state,
                   [&](const F& value, const F&) { site.memory.store(row++, {to_bits(value), 0U, 0U, 0U}); });
  }

  template <class Site>
    requires(!plain)
  COGENS_INLINE void change_task(const Params& params, const Site& site) {
    // The weights are the first rows.
    Belief model;
    Belief::for_each(params, [&](int h) { model.p[h] = from_bits(site.memory.word(static_cast<u32>(h), 0)); });
    params.phase.note_previous(site.extra, ended_at_, leading_outcome(params, model, diverged_ == U(0U)));
    ended_at_ = 0U;
    box_.change_data(params.box, params.data);
  }

  COGENS_INLINE M running(const Params& params) const { return (ended_at_ * u32{params.stops} | diverged_) == U(0U); }

  template <class Site, class Trace>
  COGENS_INLINE void advance(const Params& given, const Site& site, Steps steps, Trace& trace) {
    const Params& params = Sizes::known(given);
    const u32 points = params.data.grid.size;
    State state;
    load(params, site, state);
    Feed feed(params.data, steps.from);
    feed.begin_block(params.data, site, steps.from / 4);
    u32 place = steps.from % points;
    const Constants<F> own = constants_of(params, site);
    FallingRate<L> falling(own.decay_steps, own.decay_power);
    Array<F, 2> rates = rates_in(params, own, steps.from / points);
    COGENS_GPU_UNROLL(1)
    for (u32 step = steps.from; step < steps.to; ++step) {
      const X x = next_point(params, site, feed, step, place);
      typename Belief::Association point;
      state.model.associate(params, x, uniform_level(params, box_, x), point);
      notice_divergence(params, point.squares, step + 1);
      Belief::add_point(params, own, point, state.direction);

      const bool epoch_over = ++place == points;
      if (COGENS_RARELY(params.batch && (epoch_over || place % block == 0)))
        set_sums_aside(params, site, state, epoch_over);
      if (!params.batch || epoch_over) {
        const F rate = params.decay.steps > 0 ? rates[0] * falling.at(params.decay, step) : rates[0];
        state.model.step(params, state.direction, rate, rates[1], own.clip, running(params));
        if (!params.mixture) test_threshold(params, state.model, own.threshold, step + 1);
      }
      if (COGENS_RARELY(epoch_over)) {
        place = 0;
        rates = rates_in(params, own, (step + 1) / points);
        if (params.batch) for_each_value(params, state, [](const F&, F& sum) { sum = 0.F; });
      }
      if (trace.begin(step)) trace_step(params, x, point, trace);
    }
    u32 row = 0;
    for_each_value(params, state, [&](const F& value, const F& direction) {
      site.memory.store(row, {to_bits(value), to_bits(direction), params.batch ? site.memory.load(row)[2] : U(0U), 0U});
      ++row;
    });
  }

  /// The likelihood is that of one random point of the agent's data, which is right on average at 1/N of the cost.
  /// The agent keeps that point for life, so that the curve is smooth.
  template <class Site, class Out>
  COGENS_INLINE void observe(const Params& given, const Site& site, u32 /*step*/, Out& out) const {
    const Params& params = Sizes::known(given);
    State state;
    load(params, site, state);
    put_weights(params, state.model, out);
    const X x = params.data.mode == DataMode::stream
                    ? generate_point_apart<L, dimensions, true>(params.data, site.random, Purpose::probe, 0U)
                    : data_point(params, site,
                                 multiply_high(draw_seldom(site.random, Purpose::probe, Position<U>{0U})[0],
                                               params.data.grid.size));
    Box<L, dimensions> box = box_;
    typename Belief::Association point;
    state.model.associate(params, x, box.present(params.box, params.data, x, -runaway, [&] { return U(0U) == U(0U); }),
                          point);
    const M sound = diverged_ == U(0U);
    out.put(portable::signed_word(
        select(sound, clamp_magnitude(point.log_likelihood(), likelihood_limit), -likelihood_limit) *
        likelihood_scale));
    out.put(to_word(select(sound, min(state.model.vagueness(params), 2047.F), 0.F) * vagueness_scale));
  }

  /// The columns are declared in learner.cpp. A diverged agent's parameters are written as 0.
  template <class Site, class Out>
  COGENS_INLINE void finish(const Params& given, const Site& site, u32 horizon, Out& out) const {
    const Params& params = Sizes::known(given);
    State state;
    load(params, site, state);
    M sound = diverged_ == U(0U);
    for_each_value(params, state, [&](const F& value, const F&) { sound = both(sound, absolute(value) < runaway); });
    const U steps = select(diverged_ == U(0U), select(running(params), horizon, ended_at_), diverged_);
    const bool phased = params.phase.count > 0;
    U first_passed = 0U;
    if (params.mixture) {
      const F likelihood = from_bits(site.memory.load(likelihood_row(params))[0]);
      sound = both(sound, absolute(likelihood) < runaway);
      out.put(select(sound, select(has_collapsed(params, state.model), U(collapsed), U(fitted)), U(diverged)));
      out.put(U(0U));
      out.put(steps);
      out.put(to_bits(select(sound, likelihood, 0.F)));
    } else {
      const auto components = static_cast<u32>(params.components);
      const U leader = leader_of(params, state.model);
      const F threshold = constants_of(params, site).threshold;
      const U above = select(threshold < largest_weight(params, state.model), leader, components + 1);
      first_passed = select(sound, select(ended_at_ == U(0U), components + 1, winner_), components);
      const U last = params.stops ? first_passed : select(sound, above, components);
      out.put_outcome(phased ? last : first_passed, last);
      out.put(phased ? U(0U) : select(sound, ended_at_, 0U));
      out.put(steps);
      Belief::for_each(params,
                       [&](int h) { out.put(select(both(sound, leader == U(static_cast<u32>(h))), U(1U), 0U)); });
    }
    put_weights(params, state.model, out);
    for_each_value(params, state, [&](const F& value, const F&) { out.put(to_bits(select(sound, value + 0.F, 0.F))); });
    if (phased) params.phase.put_all(site.extra, ended_at_, leading_outcome(params, state.model, sound), out);
    if (!params.mixture && !params.stops && !phased) out.put_unhashed(first_passed);
  }

 private:
  static constexpr u32 block = 1024;  ///< points whose sum is set aside, so that a long epoch's loses no digits

  /// Only the part that the study uses is ever set.
  struct State {
    Belief model;
    typename Belief::Direction direction;
  };

  template <class Visit>
  COGENS_INLINE static void for_each_value(const Params& params, State& state, const Visit& visit) {
    Belief::for_each_value(params, state.model, state.direction, visit);
  }

  /// A small shape's state is all set, so that the compiler can keep it in registers.
  COGENS_INLINE static void clear(const Params& params, State& state) {
    if constexpr (Sizes::small) state = {};
    Belief::for_each_gaussian(params, [&](int h, const Form& form) {
      Belief::Values::for_each_row(form, [&](int i) { state.model.gaussians[h].w.mean[i] = 0.F; });
    });
  }

  template <class Site>
  COGENS_INLINE static void load(const Params& params, const Site& site, State& state) {
    clear(params, state);
    u32 row = 0;
    for_each_value(params, state, [&](F& value, F& direction) {
      const Array<U, 4> words = site.memory.load(row++);
      value = from_bits(words[0]);
      direction = from_bits(words[1]);
    });
  }

  /// Moves the sums so far to the agent's memory. At the end of an epoch, it takes them all back instead.
  template <class Site>
  COGENS_INLINE static void set_sums_aside(const Params& params, const Site& site, State& state, bool epoch_over) {
    if (params.data.grid.size <= block) return;
    u32 row = 0;
    for_each_value(params, state, [&](const F&, F& sum) {
      const F total = from_bits(site.memory.load(row)[2]) + sum;
      site.memory.store(row++, {0U, 0U, epoch_over ? U(0U) : to_bits(total), 0U});
      sum = epoch_over ? total : F(0.F);
    });
  }

  template <class Site>
  COGENS_INLINE static Constants<F> constants_of(const Params& params, const Site& site) {
    return own_or_common<Constants<F>>(params.population, params.constants, site.extra, 0);
  }

  /// ε and ε_r. Cooling takes both down as a square over the second half.
  COGENS_INLINE static Array<F, 2> rates_in(const Params& params, const Constants<F>& own, u32 epoch) {
    const float left =
        params.cools ? min(2.F * static_cast<float>(params.epochs - epoch) / static_cast<float>(params.epochs), 1.F)
                     : 1.F;
    return {own.rate * (left * left), own.prior_rate * (epoch < params.hold ? 0.F : left * left)};
  }

  /// A row of the agent's data set, which for a stream is the shared one.
  template <class Site, class Index>
  COGENS_INLINE static X data_point(const Params& params, const Site& site, const Index& row) {
    if (params.data.mode != DataMode::own) return load_point<L, dimensions>(params.data, site.tables, row);
    return generate_point_apart<L, dimensions, true>(params.data, site.lineage, Purpose::point, row);
  }

  /// `place` is the step's place in its epoch.
  template <class Site>
  COGENS_INLINE static U next_row(const Params& params, const Site& site, Feed& feed, u32 step, u32 place) {
    if (in_order(params)) return place;
    if (step % 4 == 0) feed.begin_block(params.data, site, step / 4);
    return feed.next_index(params.data, site, step, step % 4);
  }

  template <class Site>
  COGENS_INLINE static X next_point(const Params& params, const Site& site, Feed& feed, u32 step, u32 place) {
    if (in_order(params) && params.data.mode == DataMode::shared)
      return load_point<L, dimensions>(params.data, site.tables, place);
    return Feed::point(params.data, site, next_row(params, site, feed, step, place));
  }

  COGENS_INLINE F uniform_level(const Params& params, Box<L, dimensions>& box, const X& x) const {
    return box.present(params.box, params.data, x, -runaway, [&] { return running(params); });
  }

  /// The batch learner's box takes in an epoch's points before any is scored.
  template <class Site>
  COGENS_INLINE void take_in_epoch(const Params& params, const Site& site, u32 first_step, Steps places) {
    Feed feed(params.data, first_step + places.from);
    feed.begin_block(params.data, site, (first_step + places.from) / 4);
    COGENS_GPU_UNROLL(1)
    for (u32 place = places.from; place < places.to; ++place) {
      const U row = next_row(params, site, feed, first_step + place, place);
      uniform_level(params, box_,
                    params.data.mode == DataMode::stream
                        ? generate_point_apart<L, dimensions, true>(params.data, site.random, Purpose::point, row)
                        : data_point(params, site, row));
    }
  }

  COGENS_INLINE void notice_divergence(const Params& params, const F& squares, u32 step) {
    const M lost = !(squares < runaway);
    if (COGENS_RARELY(any(lost))) diverged_ = select(both(lost, running(params)), step, diverged_);
  }

  COGENS_INLINE static F largest_weight(const Params& params, const Belief& model) {
    F largest = 0.F;
    Belief::for_each(params, [&](int h) { largest = max(largest, model.p[h]); });
    return largest;
  }

  /// With phases, only the best component can pass.
  COGENS_INLINE void test_threshold(const Params& params, const Belief& model, const F& threshold, u32 step) {
    F weight = 0.F;
    Belief::for_each(params, [&](int h) {
      if (params.phase.count == 0 || h == params.best) weight = max(weight, model.p[h]);
    });
    const M passes = both(threshold < weight, ended_at_ == U(0U));
    if (!COGENS_RARELY(any(passes))) return;
    ended_at_ = select(passes, step, ended_at_);
    winner_ = select(passes, leader_of(params, model), winner_);
  }

  COGENS_INLINE static U leader_of(const Params& params, const Belief& model) {
    F largest = 0.F;
    U leader = 0U;
    Belief::for_each(params, [&](int h) {
      leader = select(largest < model.p[h], static_cast<u32>(h), leader);
      largest = max(largest, model.p[h]);
    });
    return leader;
  }

  COGENS_INLINE static U leading_outcome(const Params& params, const Belief& model, const M& sound) {
    return select(sound, leader_of(params, model), static_cast<u32>(params.components));
  }

  COGENS_INLINE static M has_collapsed(const Params& params, const Belief& model) {
    F largest = 0.F;
    Belief::for_each_gaussian(params, [&](int h, const Form& form) {
      Belief::Values::for_each_row(form, [&](int i) { largest = max(model.gaussians[h].w.at(i, i), largest); });
    });
    return F(params.collapsed_precision) < largest;
  }

  COGENS_INLINE static u32 likelihood_row(const Params& params) { return footprint(params).rows - 1; }

  /// Of these rows of the agent's data set.
  template <class Site>
  COGENS_INLINE void add_log_likelihood(const Params& params, const Site& site, Steps rows) const {
    State state;
    load(params, site, state);
    portable::CompensatedSum<F> total;
    if (rows.from > 0) {
      const Array<U, 4> words = site.memory.load(likelihood_row(params));
      total = {from_bits(words[0]), from_bits(words[1])};
    }
    COGENS_GPU_UNROLL(1)
    for (u32 row = rows.from; row < rows.to; ++row) {
      typename Belief::Association point;
      state.model.associate(params, data_point(params, site, row), box_.level, point);
      total.add_product(point.log_likelihood(), 1.F);
    }
    site.memory.store(likelihood_row(params), {to_bits(total.sum), to_bits(total.excess), 0U, 0U});
  }

  /// A mixture's components are in no order that agents share, so its weights go from the largest down.
  template <class Out>
  COGENS_INLINE static void put_weights(const Params& params, const Belief& model, Out& out) {
    Array<F, Belief::capacity> weights = model.p;
    Belief::for_each(params, [&](int h) {
      Belief::for_each(params, [&](int later) {
        if (!params.mixture || later <= h) return;
        const F larger = max(weights[h], weights[later]);
        weights[later] = min(weights[h], weights[later]);
        weights[h] = larger;
      });
      out.put(to_word(weights[h] * probability_scale));
    });
  }

  template <class Trace>
  COGENS_INLINE static void trace_step(const Params& params, const X& x, const typename Belief::Association& point,
                                       Trace& trace) {
    Belief::for_each(params, [&](int h) { trace.put(to_bits(point.f[h])); });
    repeat<dimensions, Sizes::unrolled>(static_cast<int>(params.data.dimensions),
                                        [&](int i) { trace.put(to_bits(x[i])); });
  }

  Box<L, dimensions> box_;
  U ended_at_;  ///< the step at which the threshold was first passed, or 0
  U winner_;
  U diverged_;  ///< the step at which it did, or 0
};

}  // namespace cogens::dl
