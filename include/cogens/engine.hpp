// A backend as the ensemble driver sees it: storage for batches of agents, passes over them, and reductions.
#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "cogens/kernel.hpp"
#include "cogens/numerics/splitting.hpp"

namespace cogens {

inline constexpr u32 examples_kept = 5;

/// Consecutive agents of one cell. The pointers are to the host's memory.
struct Segment {
  RandomKey key;
  const void* params;
  const Row* tables;
  std::size_t table_rows;
  u64 first_agent;
  u32 count;
};

/// What cells must have in common to share launches.
struct Shape {
  Kernels kernels;
  u32 outcomes, record_words, curve_words;

  bool operator==(const Shape&) const = default;
};

/// A segment's part in a call: the first `count` agents of its queue.
struct Turn {
  u32 count = 0;
  Steps steps = {};
  u32 running = 0;  ///< when they are observed: how many of them have not stopped
};

/// Where segments lie in an engine's arrays. Each begins at a whole pack of lanes, which may overhang its last agent.
struct Placement {
  struct Memory {
    Row* pool;
    u32* queue;
    u32* out;
  };

  Shape shape{};
  std::vector<Segment> segments;
  std::vector<u32> bases;
  u32 stride = 0;
  std::vector<Row> params;  ///< an array of the segments' own

  Placement() = default;

  Placement(const Shape& common, std::vector<Segment> parts) : shape(common), segments(std::move(parts)) {
    const std::size_t bytes = shape.kernels.params_bytes;
    params.resize(segments.size() * bytes / sizeof(Row) + 1);
    for (const Segment& segment : segments) {
      std::memcpy(reinterpret_cast<char*>(params.data()) + bases.size() * bytes, segment.params, bytes);
      bases.push_back(stride);
      stride += (segment.count + max_lanes - 1) / max_lanes * max_lanes;
    }
  }

  [[nodiscard]] u32 size() const { return static_cast<u32>(segments.size()); }
  [[nodiscard]] std::size_t pool_rows() const {
    return std::size_t{bases.back() + segments.back().count} * shape.kernels.slot_rows;
  }
  [[nodiscard]] std::size_t out_words() const {
    return std::size_t{stride} * max(shape.record_words, shape.curve_words);
  }
  [[nodiscard]] std::size_t column_at(u32 column, u32 segment) const {
    return std::size_t{column} * stride + bases[segment];
  }

  /// Those of slots `from`..`to`-1 that each segment has.
  [[nodiscard]] std::vector<Turn> slots(u32 from, u32 to) const {
    std::vector<Turn> turns;
    turns.reserve(segments.size());
    for (const Segment& segment : segments) turns.push_back({min(segment.count, to) - min(segment.count, from)});
    return turns;
  }

  /// The turns begin at `position` in each queue.
  [[nodiscard]] std::vector<Pass> passes(const Memory& memory, const std::vector<Turn>& turns, u32 position) const {
    const u32 rows = shape.kernels.slot_rows;
    std::vector<Pass> all;
    all.reserve(segments.size());
    for (u32 i = 0; i < size(); ++i) {
      all.push_back({segments[i].key, segments[i].tables, memory.pool + std::size_t{bases[i]} * rows,
                     memory.queue + bases[i] + (turns[i].count > 0 ? position : 0), memory.out + bases[i],
                     segments[i].first_agent, turns[i].count, stride, rows, turns[i].steps});
    }
    return all;
  }
};

/// The sums of each curve's quantity over the agents still running, and over those that have stopped.
struct Observation {
  std::vector<Sums> running, stopped;
};

/// The agents of a segment that ended in one outcome.
struct OutcomeCount {
  u32 count;
  Array<u32, examples_kept> slots;  ///< the lowest
  Array<Wide<u32>, examples_kept> hashes;
};

struct Records {
  std::vector<Sums> sums;              ///< by column
  std::vector<u32> time_bins;          ///< by Bins, up to the last that is not empty
  std::vector<OutcomeCount> outcomes;  ///< by outcome
  std::vector<u32> words;              ///< if asked for: column after column, a word an agent
};

/// Each segment has a queue, which starts as all its slots. Calls take a turn, and give a result, for each segment.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Makes room for new segments. Their tables must last until the next call.
  virtual void load(Placement placement) = 0;
  /// Sets up slots `from`..`to`-1. `from` is a multiple of `max_lanes`.
  virtual void start(u32 from, u32 to) = 0;
  /// Moves the agents that stop behind those that go on, and returns how many do go on.
  virtual std::vector<u32> advance(const std::vector<Turn>& turns) = 0;
  /// A turn without agents has no sums.
  virtual std::vector<Observation> observe(const std::vector<Turn>& turns) = 0;
  /// One stage of splitting for a lone segment, whose agents observe their scores. It puts all slots back in the
  /// queue, and returns the factor of each group's estimate.
  virtual std::vector<Scaled> split(const Stage& stage) = 0;
  /// Each turn is all of its segment, at the horizon.
  virtual std::vector<Records> finish(const std::vector<Turn>& turns, bool with_words) = 0;
  /// Spent in the learner's kernels since the last call.
  virtual double take_kernel_seconds() = 0;
};

}  // namespace cogens
