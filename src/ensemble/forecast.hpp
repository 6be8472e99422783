// Whether the CPU would finish a study before a GPU could.
#pragma once

#include "ensemble/backend.hpp"

namespace cogens {

/// Goes by the work that the ledger lacks, which may be empty. It never starts CUDA.
bool cpu_finishes_first(const Plan& plan, const Ledger& ledger, Shard shard, const Backend& cpu);

}  // namespace cogens
