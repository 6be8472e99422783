#include "ensemble/choice.hpp"

#include <set>

#include "backends/host_engine.hpp"
#include "ensemble/batch.hpp"
#include "ensemble/runner.hpp"
#include "io/reject.hpp"

namespace cogens {
namespace {

constexpr double cuda_start_seconds = 0.5;
constexpr double thread_steps_per_second = 2e8;  // at a step_cost of 1
/// A GPU thread takes a step in about the time that a CPU thread takes one for each of this many agents.
constexpr double agents_to_a_gpu_thread = 64;
constexpr double gpu_threads = 1 << 16;  // that run at once

constexpr std::size_t probed_cells = 3;
constexpr u32 probe_agents = 64;
constexpr double longest_probe_seconds = 0.005;

double agents_left(const Plan& plan, const Ledger& ledger, Shard shard, std::size_t index) {
  const Cell& cell = plan.outline(index);
  const CellLedger own = index < ledger.size() ? ledger.read(index) : CellLedger{};
  const u64 done = own[Part::plain].tally.agents + own[Part::split].tally.agents;
  return static_cast<double>(cell.agents + (cell.program.rare ? cell.rare().agents : 0)) / shard.count -
         static_cast<double>(done);
}

/// The time that one agent takes. It is taken to run to the horizon, unless the learner knows better.
double typical_seconds(const Program& program) {
  return (program.typical_steps > 0 ? program.typical_steps : program.horizon) * program.step_cost /
         thread_steps_per_second;
}

/// Most agents stop long before the horizon, which only running a few can tell. Nothing if they take too long.
std::optional<double> probed_seconds(const Plan& plan, std::size_t index, const Backend& cpu) {
  if (!plan.is_at_hand(index) || !cpu.target_for(plan.outline(index))) return std::nullopt;
  HostEngine engine;
  Job job{0, false, {{static_cast<u32>(index), Part::plain, 0, probe_agents}}};
  double seconds = 0;
  const auto in_time = [&](u64 steps, double /*agents*/) {
    seconds += static_cast<double>(steps) * plan.outline(index).program.step_cost / thread_steps_per_second;
    return seconds < longest_probe_seconds;
  };
  if (!run_job(plan, engine, cpu.target, cpu.costs, in_time, job)) return std::nullopt;
  return seconds / probe_agents;
}

/// Goes by the work that the ledger lacks, which may be empty. It never starts CUDA.
bool cpu_finishes_first(const Plan& plan, const Ledger& ledger, Shard shard, const Backend& cpu) {
  const auto threads = static_cast<double>(cpu.workers.size());
  double agents = 0;
  double seconds = 0;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const double left = agents_left(plan, ledger, shard, index);
    agents += left;
    seconds += left * typical_seconds(plan.outline(index).program);
  }
  // Given the time for one agent on a CPU. A GPU takes as long for a few agents as for all that it can hold.
  const auto cpu_is_sooner = [&](double each) {
    const double rounds = std::max(1.0, agents / gpu_threads);
    return agents * each / threads <= cuda_start_seconds + rounds * agents_to_a_gpu_thread * each;
  };
  if (agents <= 0 || cpu_is_sooner(seconds / agents)) return true;

  double slowest = 0;
  const std::size_t probes = std::min(plan.size(), probed_cells);
  for (std::size_t i = 0; i < probes; ++i) {
    const std::size_t index = i * (plan.size() - 1) / std::max<std::size_t>(probes - 1, 1);
    const Program& program = plan.outline(index).program;
    const std::optional<double> probed =
        program.stops && !program.self_paced ? probed_seconds(plan, index, cpu) : std::nullopt;
    slowest = std::max(slowest, probed.value_or(typical_seconds(program)));
    if (!cpu_is_sooner(slowest)) return false;
  }
  return true;
}

void check_options(const Options& options) {
  const std::string& wanted = options.backend;
  if (wanted != "auto" && wanted != "gpu" && wanted != "cpu" && wanted != "reference")
    reject("--backend is {}; choose auto, gpu, cpu or reference", wanted);
  if (options.simd != "auto" && wanted != "auto" && wanted != "cpu")
    reject("--simd has no effect with --backend {}; remove one of them", wanted);
  if (!options.devices.empty() && ((wanted != "auto" && wanted != "gpu") || options.simd != "auto"))
    throw InputError("--devices names GPUs, so it has no effect with a backend on the CPU; remove one of them");
}

/// Returns whether the cell runs on the reference.
bool check_cell(const Plan& plan, std::size_t index, const Options& options) {
  const Program& program = plan.outline(index).program;
  const auto refuse = [&](const std::string& why) { return InputError(plan.place(index) + why); };
  if (options.backend != "reference" && program.only_reference.empty()) {
    if (program.outside_envelope.empty()) return false;
    throw refuse(program.outside_envelope + ", or use --backend reference, which has no such limit");
  }
  if (options.backend != "reference" && (options.backend != "auto" || options.simd != "auto"))
    throw refuse(program.only_reference + ", so this study runs only with --backend reference or auto");
  if (!program.reference) throw refuse("this learner has no reference; choose another backend");
  if (program.rare)
    throw refuse("rare.enabled is true, but the reference backend does not split agents; choose another backend");
  return true;
}

Backend backend_for(const Plan& plan, const Options& options, const Ledger& ledger) {
  check_options(options);
  bool only_reference = true;
  for (std::size_t index = 0; index < plan.size(); ++index) only_reference &= check_cell(plan, index, options);
  if (options.backend != "auto") return named_backend(options.backend, options);
  const auto because = [](Backend backend, const std::string& reason) {
    backend.choice = reason;
    return backend;
  };
  if (only_reference) return because(named_backend("reference", options), plan.outline(0).program.only_reference);
  if (!options.devices.empty()) return because(named_backend("gpu", options), "--devices was given");
  if (options.simd != "auto") return because(named_backend("cpu", options), "--simd was given");
  const Backend cpu = named_backend("cpu", options);
  if (cpu_finishes_first(plan, ledger, options.shard, cpu))
    return because(cpu, "the study is too small to repay starting a GPU");
  const std::string problem = gpu_problem(options);
  return problem.empty() ? because(named_backend("gpu", options), "a GPU is present")
                         : because(cpu, "no GPU: " + problem);
}

}  // namespace

void prepare_kernels(const Plan& plan, const Backend& backend, const Options& options, const Ledger& ledger,
                     const std::function<void()>& tick) {
  std::set<std::string> told{""};
  std::optional<double> probed;
  for (std::size_t index = 0, probes = 0; index < plan.size() && backend.target; ++index) {
    const Program& program = plan.outline(index).program;
    if (!program.expect) continue;
    if (program.stops && probes++ < probed_cells) probed = probed_seconds(plan, index, named_backend("cpu", {}));
    const double each = program.stops && probed ? *probed : typical_seconds(program);
    const double seconds = std::max(agents_left(plan, ledger, options.shard, index), 0.0) * each /
                           static_cast<double>(backend.workers.size());
    const std::string notice = program.expect({*backend.target, seconds, tick});
    if (told.insert(notice).second && options.announce) options.announce(notice);
  }
}

Backend choose_backend(const Plan& plan, const Options& options, const Ledger& ledger) {
  Backend backend = backend_for(plan, options, ledger);
  prepare_kernels(plan, backend, options, ledger, host_threads(options).tick);
  return backend;
}

}  // namespace cogens
