// One batch of consecutive agents, from start to finish, on any engine.
#pragma once

#include <functional>
#include <optional>

#include "statistics/tally.hpp"
#include "study/cell.hpp"

namespace cogens {

struct Batch {
  u64 first_agent;
  u32 count;
  Tally tally = {};
  std::vector<u32> words = {};  ///< the records, if asked for

  [[nodiscard]] u32 word(u32 column, u32 slot) const { return words[std::size_t{column} * count + slot]; }
  [[nodiscard]] std::vector<u32> record(u32 slot) const {
    std::vector<u32> columns(words.size() / count);
    for (u32 column = 0; column < columns.size(); ++column) columns[column] = word(column, slot);
    return columns;
  }
};

/// What a backend's passes cost, which decides how the work is cut up.
struct PassCosts {
  double refill;    ///< of saving, queueing and reloading an agent, in steps of OL-DL
  u32 start_slice;  ///< agents to set up between two chances to stop; a multiple of `max_lanes`
};

/// Told after each pass how many steps it took and how many agents' worth of work that did. Returns whether to go on.
using PassMonitor = std::function<bool(u64 steps, double agents)>;

/// Fills in the batch's results. Returns false if the monitor stopped it: the agents that had finished by then would
/// be a biased sample, so nothing of it counts.
bool run_batch(const Cell& cell, Engine& engine, const PassCosts& costs, bool with_words, const PassMonitor& monitor,
               Batch& batch);

}  // namespace cogens
