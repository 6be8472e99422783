#include "ensemble/forecast.hpp"

#include "cpu/host_engine.hpp"

namespace cogens {
namespace {

constexpr double cuda_start_seconds = 0.5;
constexpr double thread_steps_per_second = 2e8;  // of OL-DL
/// A GPU thread takes a step in about the time that a CPU thread takes one for each of this many agents.
constexpr double agents_to_a_gpu_thread = 64;

constexpr std::size_t probed_cells = 3;
constexpr u32 probe_agents = 64;
constexpr double longest_probe_seconds = 0.005;

double agents_left(const Plan& plan, const Ledger& ledger, Shard shard, std::size_t index) {
  const Cell& cell = plan.outline(index);
  const u64 done =
      ledger.empty() ? 0 : ledger[index][Part::plain].tally.agents + ledger[index][Part::split].tally.agents;
  return static_cast<double>(cell.agents + (cell.model.rare ? cell.rare().agents : 0)) / shard.count -
         static_cast<double>(done);
}

/// For an agent that runs to the horizon, unless the learner knows better.
double usual_seconds(const Model& model) {
  return (model.usual_steps > 0 ? model.usual_steps : model.horizon) * model.step_cost / thread_steps_per_second;
}

/// Most agents stop long before the horizon, which only running a few can tell. Nothing if they take too long.
std::optional<double> probed_seconds(const Plan& plan, std::size_t index, const Backend& cpu) {
  if (!plan.resident(index) || !cpu.target_for(plan.outline(index))) return std::nullopt;
  HostEngine engine;
  Job job{0, false, {{static_cast<u32>(index), Part::plain, 0, probe_agents}}};
  double seconds = 0;
  const auto in_time = [&](u64 steps, double /*agents*/) {
    seconds += static_cast<double>(steps) * plan.outline(index).model.step_cost / thread_steps_per_second;
    return seconds < longest_probe_seconds;
  };
  if (!run_job(plan, engine, cpu.target, cpu.costs, in_time, job)) return std::nullopt;
  return seconds / probe_agents;
}

}  // namespace

bool cpu_finishes_first(const Plan& plan, const Ledger& ledger, Shard shard, const Backend& cpu) {
  const auto threads = static_cast<double>(cpu.workers.size());
  double agents = 0;
  double seconds = 0;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    agents += agents_left(plan, ledger, shard, index);
    seconds += agents_left(plan, ledger, shard, index) * usual_seconds(plan.outline(index).model);
  }
  if (seconds / threads <= cuda_start_seconds || agents <= agents_to_a_gpu_thread * threads) return true;

  double slowest = 0;
  const std::size_t probes = std::min(plan.size(), probed_cells);
  for (std::size_t i = 0; i < probes; ++i) {
    const std::size_t index = i * (plan.size() - 1) / std::max<std::size_t>(probes - 1, 1);
    const Model& model = plan.outline(index).model;
    const std::optional<double> probed =
        model.stops && !model.self_paced ? probed_seconds(plan, index, cpu) : std::nullopt;
    slowest = std::max(slowest, probed.value_or(usual_seconds(model)));
    if (agents * slowest / threads > cuda_start_seconds) return false;
  }
  return true;
}

}  // namespace cogens
