#include "cogens/run.hpp"

#include <chrono>

#include "cogens/numerics/float_environment.hpp"
#include "ensemble/simulate.hpp"
#include "results/folder.hpp"
#include "statistics/summary.hpp"

namespace cogens {

std::string version() { return COGENS_VERSION; }

Result run(const Study& study, const Options& options) {
  using Clock = std::chrono::steady_clock;
  const auto seconds_since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  const DefaultFloatEnvironment environment;
  const Clock::time_point start = Clock::now();
  if (!options.out.empty()) ResultsFolder::check_free(options.out);
  const Cell cell = resolve(study);
  const Backend backend = choose_backend(cell, options);
  const std::optional<RarePlan>& plan = cell.model.rare;
  std::optional<ResultsFolder> folder;
  if (!options.out.empty()) folder.emplace(options.out, cell);

  BatchSink sink;
  if (folder && cell.rows != AgentRows::none) {
    sink = [&](const Batch& batch) { folder->add_agents(batch.first_agent, batch.count, batch.words); };
  }
  const Clock::time_point simulation_start = Clock::now();
  const Tally tally = simulate(cell, backend, options, sink);
  const double simulation_seconds = seconds_since(simulation_start);
  Tally split;
  if (plan) {
    const Cell further = split_cell(cell, *plan);
    split = simulate(further, choose_backend(further, options), options);
  }

  // The agents' hashes leave out the cell's number, which is 0, so that a cell has the same ones alone and in company.
  Result result{cell.keys, tally.digest(), {}, {summarise(cell, tally)}};
  if (plan) add_rare_estimate(*plan, split, result.cells.front());
  const bool complete = tally.agents == cell.agents && split.agents == (plan ? plan->agents : 0);
  result.run = {backend.name, backend.device, backend.choice, complete, seconds_since(start), simulation_seconds};
  if (folder) folder->commit(result);
  return result;
}

}  // namespace cogens
