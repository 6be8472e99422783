// A study resolved and checked: everything that decides its results.
#pragma once

#include "cogens/learner.hpp"

namespace cogens {

enum class AgentRows : std::uint8_t { none, npy, csv };

struct Cell {
  KeyValues keys;
  Model model;
  u64 seed, first_agent, agents;
  std::vector<u32> marks;  ///< the steps at which curves are measured, from 0 to the horizon; empty without curves
  AgentRows rows;
};

/// The keys of every study.
std::vector<Key> general_keys();

/// The general keys, then the learner's own.
std::vector<Key> keys_of(const Learner& learner);

/// The learner that a study names.
const Learner& learner_of(const Study& study);

/// Throws InputError.
Cell resolve(const Study& study);

}  // namespace cogens
