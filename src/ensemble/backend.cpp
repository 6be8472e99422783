#include "ensemble/backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cpu/host_engine.hpp"
#include "cpu/targets.hpp"
#include "kernels/gpu.hpp"
#include "reference/program.hpp"

namespace cogens {
namespace {

constexpr u64 cpu_batch = 4096;
constexpr u64 cpu_pool_bytes = 8 << 20;
constexpr u64 reference_batch = 64;
constexpr u64 gpu_batch = 1 << 21;
constexpr unsigned gpu_workers = 2;  // one's full batch fills the device while the other's last agents finish

/// Steps that one CPU thread takes in about the time that CUDA needs to start.
constexpr double small_study_steps = 1e8;

u64 ceil_div(u64 a, u64 b) { return (a + b - 1) / b; }

/// Batches of at most `most` agents, in whole packs of lanes or whole groups, that share out evenly among the workers.
u32 batch_size(const Cell& cell, const Options& options, unsigned workers, u64 most, u64 lanes) {
  if (cell.group > 0) lanes = cell.group;
  most = std::max(most / lanes, u64{1}) * lanes;
  const u64 batches = ceil_div(ceil_div(cell.agents, most), workers) * workers;
  const u64 even = ceil_div(ceil_div(cell.agents, batches), lanes) * lanes;
  const u64 asked = cell.group > 0 ? ceil_div(options.batch, cell.group) * cell.group : options.batch;
  return static_cast<u32>(std::min({even, cell.agents, asked > 0 ? asked : even}));
}

unsigned threads_for(const Options& options) {
  if (options.threads > max_threads) {
    throw InputError(fmt::format("--threads is {}; choose at most {}", options.threads, max_threads));
  }
  return options.threads > 0 ? options.threads : available_threads();
}

std::string host_device(const std::string& kind, unsigned threads) {
  return fmt::format("{}, {}, {} thread{}", cpu_name(), kind, threads, threads == 1 ? "" : "s");
}

Backend reference_backend(const Cell& cell, const Options& options, const std::string& choice) {
  if (cell.model.rare)
    throw InputError("rare.enabled is true, but the reference backend does not split agents; choose another backend");
  const unsigned threads = threads_for(options);
  return {
      "reference",
      host_device("float64", threads),
      choice,
      threads,
      batch_size(cell, options, threads, reference_batch, 1),
      {.refill = 100, .start_slice = max_lanes},
      [&cell](const EngineSpec& spec) { return std::make_unique<HostEngine>(spec, reference::program(cell.model)); }};
}

HostTarget host_target(const std::string& simd) {
  const std::vector<HostTarget> targets = host_targets();
  if (simd == "auto") return targets.front();
  std::vector<std::string> names;
  for (const HostTarget& target : targets) {
    if (target.name == simd) return target;
    names.push_back(target.name);
  }
  throw InputError(fmt::format("--simd is {}; on this CPU choose auto, {}", simd, fmt::join(names, ", ")));
}

Backend cpu_backend(const Cell& cell, const Options& options, const std::string& choice) {
  const auto [target, name] = host_target(options.simd);
  const Kernels kernels = cell.model.kernels(target, cell.model.params.get());
  const unsigned threads = threads_for(options);
  const u64 most = std::min(cpu_batch, cpu_pool_bytes / (kernels.slot_rows * sizeof(Row)));
  return {"cpu",
          host_device(name, threads),
          choice,
          threads,
          batch_size(cell, options, threads, most, kernels.lanes),
          {.refill = 2, .start_slice = max_lanes},
          [program = compiled_program(cell.model, target)](const EngineSpec& spec) {
            return std::make_unique<HostEngine>(spec, program);
          }};
}

Backend gpu_backend(const Cell& cell, const Options& options, const gpu::Device& device, const std::string& choice) {
  const Model& model = cell.model;
  const Kernels kernels = model.kernels(Target::cuda, model.params.get());
  const u64 agent_bytes = kernels.slot_rows * sizeof(Row) + (model.record_words() + 16) * sizeof(u32);
  const u64 most =
      std::min({gpu_batch, device.free_bytes / 2 / gpu_workers / agent_bytes, (u64{1} << 31) / kernels.slot_rows});
  return {"gpu",
          device.name,
          choice,
          gpu_workers,
          batch_size(cell, options, gpu_workers, most, kernels.lanes),
          {.refill = 30, .start_slice = 1 << 17},
          [kernels, &model](const EngineSpec& spec) { return gpu::make_engine(spec, kernels, model.params.get()); }};
}

}  // namespace

Backend choose_backend(const Cell& cell, const Options& options) {
  const std::string& wanted = options.backend;
  if (wanted != "auto" && wanted != "gpu" && wanted != "cpu" && wanted != "reference") {
    throw InputError(fmt::format("--backend is {}; choose auto, gpu, cpu or reference", wanted));
  }
  if (options.simd != "auto" && wanted != "auto" && wanted != "cpu") {
    throw InputError(fmt::format("--simd has no effect with --backend {}; remove one of them", wanted));
  }
  if (wanted == "reference") return reference_backend(cell, options, "");
  if (!cell.model.only_reference.empty()) {
    if (wanted == "auto" && options.simd == "auto") return reference_backend(cell, options, cell.model.only_reference);
    throw InputError(cell.model.only_reference + ", so this study runs only with --backend reference or auto");
  }
  if (!cell.model.outside_envelope.empty()) {
    throw InputError(cell.model.outside_envelope + ", or use --backend reference, which has no such limit");
  }
  if (wanted == "cpu") return cpu_backend(cell, options, "");
  if (options.simd != "auto") return cpu_backend(cell, options, "--simd was given");
  const Model& model = cell.model;
  const double agent_steps = (model.usual_steps > 0 ? model.usual_steps : model.horizon) * model.step_cost;
  if (wanted == "auto" && static_cast<double>(cell.agents) * agent_steps <= small_study_steps * threads_for(options)) {
    return cpu_backend(cell, options, "the study is too small to repay starting a GPU");
  }
  const gpu::Device device = gpu::find_device();
  if (device.problem.empty()) return gpu_backend(cell, options, device, wanted == "auto" ? "a GPU is present" : "");
  if (wanted == "auto") return cpu_backend(cell, options, "no GPU: " + device.problem);
  throw InputError(
      fmt::format("--backend gpu needs a CUDA device, but {}; --backend cpu gives the same results", device.problem));
}

EngineSpec engine_spec(const Cell& cell, u32 capacity) {
  const Model& model = cell.model;
  return {.key = RandomKey::from_seed(cell.seed),
          .tables = model.tables.data(),
          .table_rows = model.tables.size(),
          .capacity = capacity,
          .outcomes = static_cast<u32>(model.outcomes.size()),
          .record_words = model.record_words(),
          .curve_words = static_cast<u32>(model.curves.size())};
}

}  // namespace cogens
