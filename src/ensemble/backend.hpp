// Choosing where a cell runs, and in what batches.
#pragma once

#include <functional>
#include <memory>

#include "cogens/engine.hpp"
#include "cogens/run.hpp"
#include "ensemble/batch.hpp"

namespace cogens {

struct Backend {
  std::string name, device;
  std::string choice;  ///< why `auto` took it
  unsigned workers;
  u32 batch;  ///< agents
  PassCosts costs;
  /// Called once on each worker's thread.
  std::function<std::unique_ptr<Engine>(const EngineSpec&)> make_engine;
};

/// Throws InputError if the backend cannot run here, or would be biased for this cell. The cell must outlive it.
Backend choose_backend(const Cell& cell, const Options& options);

EngineSpec engine_spec(const Cell& cell, u32 capacity);

}  // namespace cogens
