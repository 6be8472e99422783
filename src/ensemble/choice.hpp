// Choosing where a study runs.
#pragma once

#include "backends/backend.hpp"
#include "results/ledger.hpp"
#include "study/plan.hpp"

namespace cogens {

/// Throws InputError if the backend cannot run here, or would be biased for a cell. `auto` goes by the work that the
/// ledger lacks, if one is given.
Backend choose_backend(const Plan& plan, const Options& options, const Ledger& ledger = {});

/// Lets learners that are compiled at run time know of their work, and announces what they say. `choose_backend` calls
/// it.
void prepare_kernels(const Plan& plan, const Backend& backend, const Options& options, const Ledger& ledger,
                     const std::function<void()>& tick);

}  // namespace cogens
