// A categorical distribution as integer weights in a search tree: drawing and reinforcing take O(log K).
//
// The top node lives in registers. Below it are levels of 5-way nodes, one Row each, which hold the running sums of
// their children's weights. Sums are exact, so every shape of tree makes the same draws and keeps the same weights.
#pragma once

#include "cogens/numerics/lanes.hpp"

namespace cogens {

/// A tree with `Fanout` children at the top over `Levels` levels of nodes, or with `Flexible`, as few as will do.
template <int Fanout, int Levels, bool Flexible = false>
struct UrnShape {
  static constexpr int fanout = Fanout;
  static constexpr int max_levels = Levels;
  static constexpr bool flexible = Flexible;

  /// Candidates under one entry that has `levels` of nodes below it.
  COGENS_INLINE static constexpr u32 span(int levels) {
    u32 candidates = 1;
    for (int i = 0; i < Levels; ++i) candidates *= i < levels ? 5U : 1U;
    return candidates;
  }

  COGENS_INLINE static constexpr int levels(u32 size) {
    int needed = Flexible ? 1 : Levels;
    while (needed < Levels && Fanout * span(needed) < size) ++needed;
    return needed;
  }

  /// The row of a level's first node.
  COGENS_INLINE static constexpr u32 first_row(int level) { return Fanout * (span(level) - 1) / 4; }

  COGENS_INLINE static constexpr u32 rows(u32 size) {
    return Levels == 0 ? 0 : first_row(levels(size) - 1) + (size + 4) / 5;
  }
};

using PairUrn = UrnShape<2, 0>;
using LargeUrn = UrnShape<5, 6, true>;
inline constexpr u32 small_urn_size = 65;  ///< what a backend's own small shape must hold: the paper's candidates
inline constexpr u32 max_urn_size = 65536;

/// Where an urn's nodes are. `Memory` loads and stores the agent's rows.
template <class Shape, class Memory>
struct UrnNodes {
  Memory memory;
  u32 size;
  int levels;
  u32 top_span;  ///< candidates under one entry of the top node

  COGENS_INLINE UrnNodes(const Memory& rows, u32 candidates)
      : memory(rows), size(candidates), levels(Shape::levels(candidates)), top_span(Shape::span(levels)) {}
};

/// The part of an urn that is held in registers. The total must be below 2^31 at every draw.
template <class L, class Shape>
class Urn {
  using U = typename L::U;
  using M = typename L::M;
  static constexpr int bounds = Shape::fanout - 1;
  static constexpr int path_length = Shape::max_levels > 0 ? Shape::max_levels : 1;

 public:
  /// A drawn candidate, with the path to it, so that reinforcing it loads nothing again.
  struct Draw {
    U candidate;
    U ticket;
    Array<U, path_length> rest, row;
    Array<Array<U, 4>, path_length> node;
  };

  /// `below(k)` is the weight of candidates 0..k-1, for k up to the size.
  template <class Nodes, class Below>
  COGENS_INLINE void fill(const Nodes& nodes, const Below& below) {
    const auto weight_below = [&](u32 k) { return below(min(k, nodes.size)); };
    u32 span = nodes.top_span;
    total_ = weight_below(nodes.size);
    COGENS_UNROLL
    for (int i = 0; i < bounds; ++i) top_[i] = weight_below(static_cast<u32>(i + 1) * span);
    for (int level = 0; level < nodes.levels; ++level, span /= 5) {
      for (u32 first = 0, row = Shape::first_row(level); first < nodes.size; first += span, ++row) {
        Array<U, 4> node;
        COGENS_UNROLL
        for (int i = 0; i < 4; ++i) {
          node[i] = weight_below(first + static_cast<u32>(i + 1) * (span / 5)) - weight_below(first);
        }
        nodes.memory.store(row, node);
      }
    }
  }

  COGENS_INLINE const U& total() const { return total_; }

  /// The first candidate whose running sum exceeds `word` / 2^32 of the total. Never one of weight 0.
  template <class Nodes>
  COGENS_INLINE Draw draw(const Nodes& nodes, const U& word) const {
    Draw draw;
    draw.ticket = multiply_high(word, total_);
    draw.candidate = 0U;
    U rest = descend(top_, draw.ticket, draw.candidate);
    COGENS_UNROLL_IF_SHORT
    for (int level = 0; level < Shape::max_levels; ++level) {
      if (level >= nodes.levels) break;
      draw.rest[level] = rest;
      draw.row[level] = draw.candidate + Shape::first_row(level);
      draw.node[level] = nodes.memory.load(draw.row[level]);
      draw.candidate = (draw.candidate << 2) + draw.candidate;
      rest = descend(draw.node[level], rest, draw.candidate);
    }
    return draw;
  }

  template <class Nodes>
  COGENS_INLINE void add(const Nodes& nodes, const Draw& draw, const U& weight) {
    total_ = total_ + weight;
    top_ = raised(top_, draw.ticket, weight);
    COGENS_UNROLL_IF_SHORT
    for (int level = 0; level < Shape::max_levels; ++level) {
      if (level >= nodes.levels) break;
      nodes.memory.store(draw.row[level], raised(draw.node[level], draw.rest[level], weight));
    }
  }

  /// Halves the weights in the chosen lanes. What is rounded down is each running sum from candidate 0, not a sum
  /// within a node, so the result does not depend on the shape.
  template <class Nodes>
  COGENS_INLINE void halve(const Nodes& nodes, const M& lanes) {
    const auto halve_node = [&](u32 row, const U& base, Array<U, 4> node) {
      const U carry = base & 1U;
      COGENS_UNROLL
      for (int i = 0; i < 4; ++i) node[i] = select(lanes, (node[i] + carry) >> 1, node[i]);
      nodes.memory.store(row, node);
    };
    walk(nodes, halve_node, [](u32, const U&) {});
    total_ = select(lanes, total_ >> 1, total_);
    COGENS_UNROLL
    for (int i = 0; i < bounds; ++i) top_[i] = select(lanes, top_[i] >> 1, top_[i]);
  }

  /// Calls `visit(k, weight)` for each candidate in order.
  template <class Nodes, class Visit>
  COGENS_INLINE void for_each(const Nodes& nodes, const Visit& visit) const {
    walk(nodes, [](u32, const U&, const Array<U, 4>&) {}, visit);
  }

  /// The weight of candidates 0..k-1.
  template <class Nodes>
  COGENS_INLINE U below(const Nodes& nodes, u32 k) const {
    if (k >= nodes.size) return total_;
    u32 span = nodes.top_span;
    u32 entry = k / span;
    U sum = entry == 0 ? U(0U) : element(top_, entry - 1);
    COGENS_UNROLL_IF_SHORT
    for (int level = 0; level < Shape::max_levels; ++level) {
      if (level >= nodes.levels) break;
      span /= 5;
      const u32 child = k / span - 5 * entry;
      if (child > 0) sum = sum + element(nodes.memory.load(Shape::first_row(level) + entry), child - 1);
      entry = k / span;
    }
    return sum;
  }

 private:
  /// Adds to `index` the number of sums that the ticket has passed, and returns what is left of the ticket.
  template <int N>
  COGENS_INLINE static U descend(const Array<U, N>& sums, const U& ticket, U& index) {
    U rest = ticket;
    index = index + static_cast<u32>(N);
    COGENS_UNROLL
    for (int i = 0; i < N; ++i) {
      const U past = ticket - sums[i];  // wraps to 2^31 or more if the ticket falls short
      rest = min(rest, past);
      index = index - (past >> 31);
    }
    return rest;
  }

  template <int N>
  COGENS_INLINE static Array<U, N> raised(Array<U, N> sums, const U& ticket, const U& weight) {
    COGENS_UNROLL
    for (int i = 0; i < N; ++i) sums[i] = add_if_negative(sums[i], weight, ticket - sums[i]);
    return sums;
  }

  /// Depth first: `on_node(row, weight before it, sums)` and `on_candidate(k, weight)`.
  template <class Nodes, class OnNode, class OnCandidate>
  COGENS_INLINE void walk(const Nodes& nodes, const OnNode& on_node, const OnCandidate& on_candidate) const {
    walk_children<0>(nodes, top_, 0, nodes.top_span, 0U, total_, on_node, on_candidate);
  }

  template <int Level, int N, class Nodes, class OnNode, class OnCandidate>
  COGENS_INLINE static void walk_children(const Nodes& nodes, const Array<U, N>& sums, u32 first_entry, u32 span,
                                          const U& base, const U& end, const OnNode& on_node,
                                          const OnCandidate& on_candidate) {
    U before = base;
    COGENS_GPU_UNROLL(Level == 1 && !Shape::flexible ? 5 : 1)
    for (u32 child = 0; child <= N && (first_entry + child) * span < nodes.size; ++child) {
      const u32 entry = first_entry + child;
      const U after = child < N ? base + element(sums, child) : end;
      if (Level == nodes.levels) {
        on_candidate(entry, after - before);
      } else if constexpr (Level < Shape::max_levels) {
        const u32 row = Shape::first_row(Level) + entry;
        const Array<U, 4> node = nodes.memory.load(row);
        on_node(row, before, node);
        walk_children<Level + 1>(nodes, node, 5 * entry, span / 5, before, after, on_node, on_candidate);
      }
      before = after;
    }
  }

  U total_;
  Array<U, bounds> top_;
};

}  // namespace cogens
