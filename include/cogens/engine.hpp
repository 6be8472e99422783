// A backend as the ensemble driver sees it: storage for one batch of agents, passes over them, and reductions.
#pragma once

#include <cstddef>
#include <vector>

#include "cogens/kernel.hpp"
#include "cogens/numerics/splitting.hpp"

namespace cogens {

inline constexpr u32 examples_kept = 5;

struct EngineSpec {
  RandomKey key;
  const Row* tables;  ///< on the host
  std::size_t table_rows;
  u32 capacity;  ///< agents
  u32 outcomes, record_words, curve_words;

  /// Of the output columns, so that a pack of lanes can overhang the last agent.
  [[nodiscard]] u32 stride() const { return (capacity + max_lanes - 1) / max_lanes * max_lanes; }

  [[nodiscard]] std::size_t out_words() const { return std::size_t{stride()} * max(record_words, curve_words); }
};

/// The sums of each curve's quantity over the agents still running, and over those that have stopped.
struct Observation {
  std::vector<Sums> running, stopped;
};

/// The agents of a batch that ended in one outcome.
struct OutcomeCount {
  u32 count;
  Array<u32, examples_kept> slots;  ///< the lowest
  Array<Wide<u32>, examples_kept> hashes;
};

struct Records {
  std::vector<Sums> sums;              ///< by column
  std::vector<u32> time_bins;          ///< Bins::count of them
  std::vector<OutcomeCount> outcomes;  ///< by outcome
  std::vector<u32> words;              ///< if asked for: column after column, a word an agent
};

/// The queue starts as all slots. `advance` moves the agents that stop behind those that go on.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Sets up slots `from`..`to`-1 of the batch whose slot 0 is `first_agent`. `from` is a multiple of `max_lanes`.
  virtual void start(u64 first_agent, u32 from, u32 to) = 0;
  /// Advances the first `running` agents of the queue, and returns how many of them still run.
  virtual u32 advance(u32 running, Steps steps) = 0;
  /// Observes the first `watched` agents of the queue, of which the first `running` have not stopped.
  virtual Observation observe(u32 running, u32 watched, u32 step) = 0;
  /// One stage of splitting for the whole batch, whose agents observe their scores. It puts all slots back in the
  /// queue, and returns the factor of each group's estimate.
  virtual std::vector<Scaled> split(u32 count, const Stage& stage) = 0;
  virtual Records finish(u32 count, u32 horizon, bool with_words) = 0;
};

}  // namespace cogens
