// A cell's batches, shared among a backend's workers.
#pragma once

#include "ensemble/backend.hpp"
#include "ensemble/batch.hpp"

namespace cogens {

/// Receives the batches with their records, in the order of their agents, on the calling thread.
using BatchSink = std::function<void(const Batch&)>;

/// If `options.stop` is set meanwhile, the tally is that of the first so many agents.
Tally simulate(const Cell& cell, const Backend& backend, const Options& options, const BatchSink& sink = {});

}  // namespace cogens
