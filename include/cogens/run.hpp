// Running studies. Bad input throws InputError before any work; a fault during a run throws another exception.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "cogens/result.hpp"
#include "cogens/study.hpp"

namespace cogens {

std::string version();

struct Progress {
  double fraction;
  double seconds;
  std::uint64_t steps;
};

inline constexpr unsigned max_threads = 4096;

class Cluster;

/// How to run a study. Except for `backend` = "reference" and `shard`, none of this changes its statistics or its
/// digest.
struct Options {
  std::string backend = "auto";    ///< auto, gpu, cpu or reference
  std::string simd = "auto";       ///< for `cpu`: auto, avx512, avx2, neon or portable
  unsigned threads = 0;            ///< 0: one for each CPU that this process may use
  std::uint32_t batch = 0;         ///< the most agents in a batch; 0: what suits the backend
  std::filesystem::path out = {};  ///< a new or empty folder for the results, if any
  /// Called on the calling thread about ten times a second.
  std::function<void(const Progress&)> progress = {};
  /// Setting it ends the run early, with the result of the first whole batches.
  const std::atomic<bool>* stop = nullptr;
  Shard shard = {};
  std::vector<int> devices = {};  ///< the GPUs to use, by CUDA's numbers; empty: all that are visible
  bool keep_agents = false;       ///< without `out`, return the bytes of agents.npy and trials.npy in the result
  Cluster* cluster = nullptr;     ///< the other MPI ranks; only the command sets this and the next
  Shard local_rank = {};          ///< this rank among those on its machine, which share its GPUs and CPUs
  /// Told what a user should know before the work begins, such as the size of trials.npy.
  std::function<void(const std::string&)> announce = {};
  /// Whether a learner's Python file may be run, to trace it. `resume`, `merge` and `replay` never do that.
  bool runs_python = true;
  /// For sweeps too large to keep. This is given the cells in order, some at a time and without their curves, and the
  /// result then has none. A folder has everything either way.
  std::function<void(const SomeCells&)> take_cells = {};
};

Result run(const Study& study, const Options& options = {});

/// Runs what a results folder lacks, and writes its results again. `changes` may raise `agents` and `rare.agents` and
/// change `precision.half_width`; any other key must keep its value. The options' `out` and `shard` are the folder's.
Result resume(const std::filesystem::path& folder, const Study& changes = {}, const Options& options = {});

/// Puts together shards of one study, in any order, and writes them to the options' `out` if there is one.
Result merge(const std::vector<std::filesystem::path>& folders, const Options& options = {});

/// Compares two cells of a results folder, as the function of the same name in result.hpp does.
Comparison compare(const std::filesystem::path& folder, std::uint64_t a, std::uint64_t b);

struct Check {
  enum class Status : std::uint8_t { passed, failed, skipped };
  std::string name;
  Status status;
  std::string detail;
};

/// Runs a study's agents on every fast path, which must agree bit for bit, and on `reference`, which nearly every
/// agent must follow. Of the options, it uses `threads`.
std::vector<Check> verify(const Study& study, const Options& options = {});

struct Replay : Check {
  std::vector<Picture> pictures = {};  ///< of what the agent learned, if its learner draws any
};

/// Writes one agent's steps as CSV, and checks how it ends against the record in the results folder.
/// The state after each step takes long to measure in a large agent; without `with_state` there are only its events.
Replay replay(const std::filesystem::path& folder, std::uint64_t agent, std::ostream& csv, std::uint64_t cell = 0,
              bool with_state = true);

}  // namespace cogens
