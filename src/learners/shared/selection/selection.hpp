// What operant learning and OL-DL share: choose a candidate, reinforce it, and notice convergence.
//
// Both learners of Ilin et al. (2013) are linear reward-inaction, q <- (1 - a) q + a e_k: eq. 6-7 as they stand, and
// eq. 13-16 for the joint probabilities q = p_h p_s|h. With q as weights over their total, that step adds
// total a / (1 - a) to the chosen weight and changes nothing else.
#pragma once

#include "cogens/device/experiment.hpp"
#include "cogens/device/urn.hpp"

namespace cogens {

inline constexpr float probability_scale = 0x1p30F;  ///< probabilities are recorded in units of 2^-30
inline constexpr float entropy_scale = 0x1p27F;      ///< and entropies in units of 2^-27 nats

inline constexpr float largest_plain_step = 1.F / 64;  ///< for which a series gives a / (1 - a)

/// A node of a hierarchy is a run of consecutive candidates.
enum NodeWord : std::uint8_t { first_candidate, candidates_end, node_number };

/// An agent's extra rows. The last ones are a row for each phase and then, if they are its own, a row for each arm.
enum ExtraRow : std::uint8_t { traits_row, cutoff_row, regret_row, first_phase_row };
/// The words of `traits_row`, and those of an arm's row.
enum TraitWord : std::uint8_t { own_rate, own_pass_factor, own_decay_steps, own_decay_power };
enum ArmWord : std::uint8_t { arm_chance, arm_mean, arm_standing };

struct SelectionParams {
  u32 candidates;
  u32 groups;           ///< the outcomes: runs of consecutive candidates
  u32 reported_groups;  ///< all of them, or 0 if there are too many to report each one's probability
  u32 group_ends_at;    ///< table word: one past each group's last candidate
  u32 priors_at;        ///< table word: the starting weight below each candidate, and the total
  u32 scores_at;        ///< table row of the ScoreTable, for agents that are split; else 0
  u32 levels;           ///< of a hierarchy, tested through the table of nodes; 0 if each group is tested in turn
  u32 tallied_levels;   ///< the first of those, whose winners are also recorded as a flag for each node
  u32 nodes_at;         ///< table row: for each level and candidate, the NodeWords of the node that holds it
  u32 halving_period;   ///< in steps; a power of two, from 4
  float max_step;       ///< the cap on a, at most 1/2
  float pass_factor;    ///< 1 / (1 - threshold)
  bool by_candidate;    ///< the threshold is for a single candidate, not a group
  bool stops;           ///< an agent stops when it passes the threshold
  bool judged_at_end;   ///< its outcome is the group that is above the threshold at the horizon

  bool varied = false;      ///< the study needs more than a Plain agent
  bool individual = false;  ///< each agent has a `traits_row`
  bool own_best = false;    ///< the best outcome differs between agents
  bool regret = false;
  DecayParams decay = {};
  PhaseParams phase = {};
  u32 standings_at = 0;  ///< table word, if regret or phases need the candidates' standings
  u32 arms_row = 0;      ///< the first, if each agent has its own arms
  u32 extra_rows = 0;
  u32 horizon = 0;

  /// Whether the schedule halves the weights after this many steps.
  COGENS_INLINE bool halves_after(u32 steps) const { return steps % 4 == 0 && (steps & (halving_period - 1)) == 0; }
};

/// What an agent tells of each step, if nothing is listening.
struct Unwatched {
  template <class U, class F>
  COGENS_INLINE void operator()(u32 /*step*/, const U& /*candidate*/, const F& /*a*/, const F& /*decay*/) const {}
};

/// Only a `General` selection can have a hierarchy. It keeps a row for each level, after the urn's rows.
template <class L, class Tree, bool General = Tree::flexible>
class Selection {
  using U = typename L::U;
  using F = typename L::F;
  using M = typename L::M;

 public:
  using Draw = typename Urn<L, Tree>::Draw;

  /// Everything that the methods need besides the agent's own registers.
  template <class Site>
  struct Context {
    const SelectionParams& params;
    const Row* tables;
    UrnNodes<Tree, decltype(Site::memory)> nodes;
    decltype(Site::extra) extra;

    COGENS_INLINE bool phased() const { return params.phase.count > 0; }
    COGENS_INLINE F pass_factor() const {
      return params.individual ? from_bits(extra.word(traits_row, own_pass_factor)) : F(params.pass_factor);
    }
    /// `candidate` is a word for each lane, or one for them all.
    template <class Index>
    COGENS_INLINE U standing(const Index& candidate) const {
      if (params.arms_row != 0) return extra.word(candidate + params.arms_row, arm_standing);
      const auto at = [&](const auto& k) { return U(load_word(tables, k + params.standings_at)); };
      if constexpr (Tree::fanout == 2 && L::count > 1) {  // a choice between two is quicker than a gather
        return select(U(candidate) == U(0U), at(0U), at(1U));
      } else {
        return at(candidate);
      }
    }
    COGENS_INLINE u32 group_end(u32 group) const { return load_word(tables, params.group_ends_at + group); }
    COGENS_INLINE u32 level_row(u32 level) const { return Tree::rows(params.candidates) + level; }

    template <class Index>
    COGENS_INLINE auto node(u32 level, const Index& candidate) const {
      return load_row(tables + params.nodes_at + level * params.candidates, candidate);
    }
  };

  COGENS_INLINE static u32 rows(const SelectionParams& params) {
    return Tree::rows(params.candidates) + (General ? params.levels : 0);
  }

  template <class Site>
  COGENS_INLINE static Context<Site> context(const SelectionParams& params, const Site& site) {
    return {params, site.tables, {site.memory, params.candidates}, site.extra};
  }

  template <class C>
  COGENS_INLINE void start(const C& c) {
    urn_.fill(c.nodes, [&](u32 k) { return load_word(c.tables, c.params.priors_at + k); });
    alarm_ = passed_at_ = winner_ = capped_ = 0U;
    for (u32 level = 0; General && level < c.params.levels; ++level)
      c.nodes.memory.store(c.level_row(level), {0U, 0U, 0U, 0U});
    if (c.params.regret) c.extra.store(regret_row, {0U, 0U, 0U, 0U});
  }

  /// In a study with phases, only a phase's best outcomes can pass the threshold, and each phase begins the wait anew.
  template <class C>
  COGENS_INLINE void change_task(const C& c) {
    c.params.phase.note_previous(c.extra, passed_at_, leading_group(c).first);
    alarm_ = passed_at_ = 0U;
  }

  COGENS_INLINE M running(const SelectionParams& params) const { return passed_at_ * u32{params.stops} == U(0U); }

  template <class C>
  COGENS_INLINE Draw choose(const C& c, const U& word) const {
    return urn_.draw(c.nodes, word);
  }

  /// Makes update number `step`, from 1, with a = min(ε `reward`, cap), and returns a. It tells the Conditions, which
  /// have ε, of the agents that stop.
  template <class C, class Conditions>
  COGENS_INLINE F reinforce(const C& c, const Draw& draw, Conditions& conditions, const F& reward, u32 step) {
    F a = conditions.rate * reward;
    // a / (1 - a) = a (1 + a) (1 + a^2) ..., to within rounding for small a.
    F odds = fma(a, a, a);
    odds = fma(odds, a * a, odds);
    const M large = F(Conditions::plain_step(c.params)) < a;
    if (any(large)) {
      capped_ = select(F(c.params.max_step) < a, capped_ + 1U, capped_);
      a = min(a, c.params.max_step);
      odds = select(large, a / (1.F - a), odds);
    }
    urn_.add(c.nodes, draw, weight_word(odds * to_float(urn_.total())));

    const bool scheduled = c.params.halves_after(step);
    if (COGENS_RARELY(scheduled || any(alarm_ < urn_.total()))) {
      review(c, scheduled, step);
      conditions.keep_only(running(c.params));
    }
    return a;
  }

  /// Calls `visit(k, q_k)` for each candidate.
  template <class C, class Visit>
  COGENS_INLINE void for_each_probability(const C& c, const Visit& visit) const {
    const F unit = 1.F / to_float(urn_.total());
    urn_.for_each(c.nodes, [&](u32 k, const U& weight) { visit(k, to_float(weight) * unit); });
  }

  template <class C>
  COGENS_INLINE F probability(const C& c, u32 k) const {
    const U before = k == 0 ? U(0U) : urn_.below(c.nodes, k);
    return to_float(urn_.below(c.nodes, k + 1) - before) / to_float(urn_.total());
  }

  /// Writes each group's probability, the mean of `reward(k)` under q, the entropy of q, and any regret.
  template <class C, class Reward, class Out>
  COGENS_INLINE void observe(const C& c, const Reward& reward, float reward_scale, Out& out) const {
    put_probabilities(c, out);
    portable::CompensatedSum<F> mean_reward;
    portable::CompensatedSum<F> entropy;
    for_each_probability(c, [&](u32 k, const F& q) {
      mean_reward.add_product(q, reward(k));
      entropy.add_product(-q, portable::logarithm(max(q, 0x1p-32F)));
    });
    out.put(to_word(mean_reward.sum * reward_scale));
    out.put(to_word(max(entropy.sum, 0.F) * entropy_scale));
    if (c.params.regret) out.put(regret(c));
  }

  COGENS_INLINE M has_passed() const { return !(passed_at_ == U(0U)); }
  /// The first candidate of the group that passed the threshold.
  COGENS_INLINE const U& winner() const { return winner_; }

  /// Declares these columns of the record, or writes them: see RecordWriter.
  template <class Columns>
  COGENS_INLINE void columns(Columns& column) const {
    column.total("capped_steps", capped_);
  }

  /// Writes the record: the outcome, time and steps, the agent's `own_columns`, the leading candidate, each group's
  /// probability and then, as far as the study has them, its levels, regret, own best outcome and phases.
  template <class C, class Out, class OwnColumns>
  COGENS_INLINE void finish(const C& c, u32 horizon, Out& out, const OwnColumns& own_columns) const {
    const U first_passed = select(passed_at_ == U(0U), c.params.groups, group_of(c, winner_));
    const Leader leading = c.params.judged_at_end ? leading_group(c) : Leader{};
    const M above = less31(total_to_pass(c, urn_.total() - leading.weight), urn_.total());
    const U last = c.params.judged_at_end ? select(above, leading.first, c.params.groups) : first_passed;
    out.put_outcome(c.phased() ? last : first_passed, last);
    out.put(c.phased() ? U(0U) : passed_at_);
    out.put(select(running(c.params), horizon, passed_at_));
    own_columns();
    Leader leader;
    urn_.for_each(c.nodes, [&](u32 k, const U& weight) {
      leader.consider(k, weight);
      out.hash(weight);
    });
    out.put(leader.first);
    put_probabilities(c, out);
    if constexpr (General) put_levels(c, out);
    if (c.params.regret) out.put_unhashed(regret(c));
    const bool has_first_passage = c.params.judged_at_end && !c.phased();
    if (c.params.own_best) out.put_unhashed(is_wrong(c, last));
    if (c.params.own_best && has_first_passage) out.put_unhashed(is_wrong(c, first_passed));
    c.params.phase.put_all(c.extra, passed_at_, leading.first, out);
    if (has_first_passage) out.put_unhashed(first_passed);
  }

 private:
  /// The largest total at a draw: a float, and small enough that a step of 1/2 cannot overflow a word.
  static constexpr u32 ceiling = (1U << 31) - 128;

  /// A GPU's urn adds a weight by multiplying its negative, so it is rounded as that.
  COGENS_INLINE static U weight_word(const F& x) { return in_gpu_code ? U(0U) - to_word(-x) : to_word(x); }

  /// A level's row: the step at which one of its nodes first passed, or 0, and that node.
  enum LevelWord : std::uint8_t { passing_step, winning_candidate, winning_node };

  /// The heaviest run of candidates seen so far; the earliest, on a tie.
  struct Leader {
    U first = 0U, weight = 0U;

    COGENS_INLINE void consider(u32 its_first, const U& its_weight) {
      const M heavier = less31(weight, its_weight);
      first = select(heavier, its_first, first);
      weight = select(heavier, its_weight, weight);
    }
  };

  /// Halves the weights if that is due, tests the threshold, and works out when to test it next.
  ///
  /// Testing the threshold at every step would be slow. The leader passes when total > rest / (1 - threshold), where
  /// rest is the weight of all the others. Weights only grow between halvings, so the total must first exceed the
  /// present value of that right-hand side. We store this value as the `alarm_`, and a step only compares the total
  /// with it. In a pack of SIMD lanes, another lane's alarm may call for a review, which then changes nothing.
  ///
  /// Halving on a schedule keeps the total in [2^29, 2^31) and, unlike halving at the ceiling, keeps lanes together.
  template <class C>
  COGENS_INLINE void review(const C& c, bool scheduled, u32 step) {
    const M heavy = both(running(c.params), U(scheduled ? 1U << 30 : ceiling) < urn_.total());
    if (any(heavy)) urn_.halve(c.nodes, heavy);

    const M waiting = passed_at_ == U(0U);
    alarm_ = ceiling;
    if (!any(waiting)) return;
    if constexpr (General) {
      if (c.params.levels > 0) return test_levels(c, step);
    }
    Leader leader;
    const auto consider = [&](u32 first, const U& weight) { leader.consider(first, weight); };
    if (c.params.by_candidate && !c.phased()) {
      urn_.for_each(c.nodes, consider);
    } else {
      for_each_group(c, [&](u32 first, const U& weight) {
        consider(first, COGENS_RARELY(c.phased()) ? select(c.standing(first) < U(not_best), weight, 0U) : weight);
      });
    }
    const U needed = total_to_pass(c, urn_.total() - leader.weight);
    const M passes = both(waiting, less31(needed, urn_.total()));
    passed_at_ = select(passes, step, passed_at_);
    winner_ = select(passes, leader.first, winner_);
    alarm_ = select(passed_at_ == U(0U), needed, alarm_);
  }

  template <class C>
  COGENS_INLINE static U total_to_pass(const C& c, const U& rest) {
    return to_word(min(to_float(rest) * c.pass_factor(), to_float(ceiling)));
  }

  /// The test in O(log K) a level. A node that passes has over half the weight, so it holds the median candidate, and
  /// any other node's rest is at least half. No level passes before those above it, and the last decides the outcome.
  template <class C>
  COGENS_INLINE void test_levels(const C& c, u32 step) {
    const U median = urn_.draw(c.nodes, U(1U << 31)).candidate;
    COGENS_GPU_UNROLL(1)
    for (u32 level = 0; level < c.params.levels; ++level) {
      Array<U, 4> row = c.nodes.memory.load(c.level_row(level));
      const M waiting = row[passing_step] == U(0U);
      if (!any(waiting)) continue;
      const Array<U, 4> node = c.node(level, median);
      const U rest = urn_.total() - urn_.below_each(c.nodes, node[candidates_end]) +
                     urn_.below_each(c.nodes, node[first_candidate]);
      const M passes = both(waiting, less31(total_to_pass(c, rest), urn_.total()));
      if (any(passes)) {
        row[passing_step] = select(passes, step, row[passing_step]);
        row[winning_candidate] = select(passes, node[first_candidate], row[winning_candidate]);
        row[winning_node] = select(passes, node[node_number], row[winning_node]);
        c.nodes.memory.store(c.level_row(level), row);
        if (level + 1 == c.params.levels) {
          passed_at_ = row[passing_step];
          winner_ = row[winning_candidate];
        }
      }
      const U soonest = total_to_pass(c, min(rest, urn_.total() >> 1));
      alarm_ = select(row[passing_step] == U(0U), min(alarm_, soonest), alarm_);
    }
  }

  /// Writes, for each level: whether it converged, when, on which node (or -1), and perhaps a flag for each node.
  template <class C, class Out>
  COGENS_INLINE static void put_levels(const C& c, Out& out) {
    if (c.params.levels < 2) return;
    for (u32 level = 0; level < c.params.levels; ++level) {
      const Array<U, 4> row = c.nodes.memory.load(c.level_row(level));
      const M waiting = row[passing_step] == U(0U);
      const U winner = select(waiting, ~0U, row[winning_node]);
      out.put(select(waiting, 0U, U(1U)));
      out.put(row[passing_step]);
      out.put(winner);
      if (level >= c.params.tallied_levels) continue;
      const u32 last = c.node(level, c.params.candidates - 1)[node_number];
      COGENS_GPU_UNROLL(1)
      for (u32 number = 0; number <= last; ++number) out.put(select(winner == U(number), U(1U), 0U));
    }
  }

  /// Calls `visit(first candidate, weight)` for each group.
  template <class C, class Visit>
  COGENS_INLINE void for_each_group(const C& c, const Visit& visit) const {
    U before = 0U;
    COGENS_GPU_UNROLL(1)
    for (u32 group = 0, first = 0; group < c.params.groups; ++group) {
      const u32 end = c.group_end(group);
      const U after = urn_.below(c.nodes, end);
      visit(first, after - before);
      first = end;
      before = after;
    }
  }

  /// Here `first` is the number of the group.
  template <class C>
  COGENS_INLINE Leader leading_group(const C& c) const {
    Leader leader;
    u32 group = 0;
    for_each_group(c, [&](u32, const U& weight) { leader.consider(group++, weight); });
    return leader;
  }

  template <class C>
  COGENS_INLINE static U regret(const C& c) {
    return Regret<U>{c.extra.word(regret_row, 0), c.extra.word(regret_row, 1)}.word(c.params.horizon);
  }

  /// 1 if an agent with its own arms has ended on one that is not its best.
  template <class C>
  COGENS_INLINE static U is_wrong(const C& c, const U& outcome) {
    return select(outcome == U(c.params.groups), 0U, c.standing(min(outcome, c.params.groups - 1)) >> 31);
  }

  template <class C>
  COGENS_INLINE static U group_of(const C& c, const U& candidate) {
    U group = 0U;
    for (u32 g = 0; g < c.params.groups; ++g) group = select(less31(candidate, c.group_end(g)), group, g + 1);
    return group;
  }

  template <class C, class Out>
  COGENS_INLINE void put_probabilities(const C& c, Out& out) const {
    if (c.params.reported_groups == 0) return;
    const F total = to_float(urn_.total());
    for_each_group(c, [&](u32, const U& weight) { out.put(to_word(to_float(weight) / total * probability_scale)); });
  }

  Urn<L, Tree> urn_;
  U alarm_;      ///< the total above which a review is due
  U passed_at_;  ///< the step at which the threshold was first passed, or 0
  U winner_;     ///< the first candidate of the group that passed
  U capped_;     ///< steps whose size was cut to the cap
};

}  // namespace cogens
