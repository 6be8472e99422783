// What `run`, `resume` and `merge` have in common: taking a study from some state to its results.
#pragma once

#include "ensemble/worker_pool.hpp"
#include "results/folder.hpp"

namespace cogens {

/// The threads for checking cells. Their tick reports progress, and throws Interrupted if the run is to stop.
HostThreads host_threads(const Options& options);

/// The state of a study before any agent has run.
Checkpoint fresh_state(const Plan& plan, Shard shard);

/// Adds the times of another run, and its device if that is new.
void absorb(RunInfo& all, const RunInfo& run);

/// Runs what `state` lacks. The folder is the reopened one or else a new one at `options.out`, if there is either.
Result run_missing(const Plan& plan, Checkpoint state, const Options& options, Clock::time_point start,
                   std::optional<FolderLock> reopened = std::nullopt);

}  // namespace cogens
