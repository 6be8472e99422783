// The simulated machine and the checks to make, as the environment gives them.
#pragma once

#include "common.hpp"

namespace ptxrun {

struct Card {
  const char* key;
  const char* name;
  int architecture;  ///< 75 for sm_75
  int multiprocessors;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  int shared_per_multiprocessor;
  int shared_per_block;  ///< with the opt-in attribute
  u64 memory;
};

inline constexpr int default_shared_limit = 48 << 10;
inline constexpr int max_block_threads = 1024;
inline constexpr int max_devices = 64;

/// Which float an `.approx` instruction returns: the nearest to the true value, or one of the two around it.
enum class Approximation : u8 { nearest, farther, up, down };

/// Why the first device cannot be used.
enum class Fault : u8 { none, busy, old_driver };

struct Settings {
  Card card;
  int devices;
  Fault fault;
  u64 taken_memory;  ///< by another program, after the program has asked how much is free
  Approximation approximation;
  u8 poison;
  bool reverse_warps;
  bool check_races;
  bool check_uninitialised;
  int profile;
  bool trace;
};

const Settings& settings();

}  // namespace ptxrun
