// A study resolved and checked: everything that decides its results.
#pragma once

#include "cogens/learner.hpp"

namespace cogens {

enum class AgentRows : std::uint8_t { none, npy, csv };

struct Cell {
  KeyValues keys;
  Model model;
  u64 seed, first_agent, agents;
  std::vector<u32> marks;  ///< the steps at which agents are observed, from 0 to the horizon; empty if they never are
  bool curves;             ///< whether those are reported, besides a proof's windows
  AgentRows rows;
  u32 group = 0;  ///< if the agents are split, at the marks: how many together
};

/// The keys of every study.
std::vector<Key> general_keys();

/// The general keys, then the learner's own.
std::vector<Key> keys_of(const Learner& learner);

/// The learner that a study names.
const Learner& learner_of(const Study& study);

/// Throws InputError.
Cell resolve(const Study& study);

/// The further agents of a cell's rare-event estimate.
Cell split_cell(const Cell& cell, const RarePlan& plan);

}  // namespace cogens
