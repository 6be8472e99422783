#include "ensemble/backend.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "cpu/host_engine.hpp"
#include "cpu/targets.hpp"
#include "ensemble/cluster.hpp"
#include "ensemble/forecast.hpp"
#include "kernels/gpu.hpp"
#include "results/text.hpp"

namespace cogens {
namespace {

constexpr unsigned gpu_workers = 2;  // one's full batch fills the device while the other's last agents finish

Backend host_backend(const std::string& name, const std::string& kind, const Options& options) {
  const unsigned threads = threads_for(options);
  return {name,
          fmt::format("{}, {}, {} thread{}", cpu_name(), kind, threads, threads == 1 ? "" : "s"),
          "",
          std::nullopt,
          reference_costs,
          {.agents = 4096, .bytes = 8 << 20, .asked = options.batch},
          std::vector<Backend::EngineMaker>(threads, [] { return std::make_unique<HostEngine>(); })};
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

Backend cpu_backend(const Options& options) {
  const auto [target, name] = host_target(options.simd);
  Backend backend = host_backend("cpu", name, options);
  backend.target = target;
  backend.costs.refill = 2;
  return backend;
}

struct OpenDevices {
  std::vector<gpu::Device> devices;
  std::string problem;  ///< if there is none to use
  unsigned ranks_each = 1;
};

OpenDevices open_devices(const Options& options) {
  const gpu::Census census = gpu::count_devices();
  if (!census.problem.empty()) return {{}, census.problem};
  std::vector<int> numbers = options.devices;
  if (numbers.empty()) {
    numbers.resize(static_cast<std::size_t>(census.devices));
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  OpenDevices open;
  if (options.cluster != nullptr) {
    open.ranks_each = (options.cluster->neighbourhood().count - 1) / static_cast<unsigned>(numbers.size()) + 1;
    numbers = own_devices(numbers, options.cluster->neighbourhood());
  }
  const bool spare_cpus = threads_for(options) > gpu_workers * numbers.size();  // one is for the calling thread
  for (const int number : numbers) {
    if (number < 0 || number >= census.devices || std::ranges::count(numbers, number) > 1) {
      throw InputError(
          fmt::format("--devices has {}; choose different numbers from 0 to {}", number, census.devices - 1));
    }
    const gpu::Device device = gpu::open_device(number, spare_cpus ? gpu::Waiting::spin : gpu::Waiting::sleep);
    if (device.problem.empty()) {
      open.devices.push_back(device);
    } else {
      open.problem = fmt::format("for device {}, {}", number, device.problem);
      if (!options.devices.empty()) return {{}, open.problem};
    }
  }
  return open;
}

/// The workers on a device share half its free memory. The rest is for other programs, and for arrays that a worker
/// keeps from its earlier jobs.
Backend gpu_backend(const OpenDevices& open, const Options& options) {
  const std::vector<gpu::Device>& devices = open.devices;
  gpu::use_device(devices.front().number);
  const u64 shares = u64{2} * gpu_workers * open.ranks_each;
  const u64 free_bytes = std::ranges::min(devices, {}, &gpu::Device::free_bytes).free_bytes;
  const u64 threads = std::ranges::max(devices, {}, &gpu::Device::resident_threads).resident_threads;
  Backend backend{"gpu",
                  "",
                  "",
                  Target::cuda,
                  {.refill = 30, .start_slice = 1 << 17},
                  {.agents = 1 << 21,
                   .bytes = free_bytes / shares,
                   .batches = 2048,
                   .asked = options.batch,
                   .frames = threads * open.ranks_each / shares},
                  {}};
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const gpu::Device& device : devices) names.push_back(device.name);
  backend.device = counted_names(names);
  for (unsigned worker = 0; worker < gpu_workers; ++worker) {
    for (const gpu::Device& device : devices)
      backend.workers.emplace_back([number = device.number] { return gpu::make_engine(number); });
  }
  return backend;
}

void check_options(const Options& options) {
  const std::string& wanted = options.backend;
  if (wanted != "auto" && wanted != "gpu" && wanted != "cpu" && wanted != "reference")
    throw InputError(fmt::format("--backend is {}; choose auto, gpu, cpu or reference", wanted));
  if (options.simd != "auto" && wanted != "auto" && wanted != "cpu")
    throw InputError(fmt::format("--simd has no effect with --backend {}; remove one of them", wanted));
  if (!options.devices.empty() && ((wanted != "auto" && wanted != "gpu") || options.simd != "auto"))
    throw InputError("--devices names GPUs, so it has no effect with a backend on the CPU; remove one of them");
}

/// Returns whether the cell runs on the reference.
bool check_cell(const Plan& plan, std::size_t index, const Options& options) {
  const Model& model = plan.outline(index).model;
  const auto refuse = [&](const std::string& why) { return InputError(plan.place(index) + why); };
  if (options.backend != "reference" && model.only_reference.empty()) {
    if (model.outside_envelope.empty()) return false;
    throw refuse(model.outside_envelope + ", or use --backend reference, which has no such limit");
  }
  if (options.backend != "reference" && (options.backend != "auto" || options.simd != "auto"))
    throw refuse(model.only_reference + ", so this study runs only with --backend reference or auto");
  if (!model.reference) throw refuse("this learner has no reference; choose another backend");
  if (model.rare)
    throw refuse("rare.enabled is true, but the reference backend does not split agents; choose another backend");
  return true;
}

}  // namespace

unsigned threads_for(const Options& options) {
  if (options.threads > max_threads)
    throw InputError(fmt::format("--threads is {}; choose at most {}", options.threads, max_threads));
  if (options.threads > 0) return options.threads;
  if (options.cluster == nullptr) return available_threads();
  // Ranks that are not bound to CPUs of their own share the machine's.
  const unsigned ranks = options.cluster->neighbourhood().count;
  return std::min(available_threads(), (std::max(1U, std::thread::hardware_concurrency()) + ranks - 1) / ranks);
}

std::string gpu_problem(const Options& options) {
  const OpenDevices open = open_devices(options);
  return open.devices.empty() ? open.problem : "";
}

Backend named_backend(const std::string& name, const Options& options) {
  if (name == "reference") return host_backend(name, "float64", options);
  if (name == "cpu") return cpu_backend(options);
  const OpenDevices open = open_devices(options);
  if (!open.devices.empty()) return gpu_backend(open, options);
  throw InputError(fmt::format("{} needs a CUDA device, but {}; --backend cpu gives the same results",
                               options.devices.empty() ? "--backend gpu" : "--devices", open.problem));
}

Backend choose_backend(const Plan& plan, const Options& options, const Ledger& ledger) {
  check_options(options);
  bool only_reference = true;
  for (std::size_t index = 0; index < plan.size(); ++index) only_reference &= check_cell(plan, index, options);
  if (options.backend != "auto") return named_backend(options.backend, options);
  const auto because = [](Backend backend, const std::string& reason) {
    backend.choice = reason;
    return backend;
  };
  if (only_reference) return because(named_backend("reference", options), plan.outline(0).model.only_reference);
  if (!options.devices.empty()) return because(named_backend("gpu", options), "--devices was given");
  if (options.simd != "auto") return because(cpu_backend(options), "--simd was given");
  const Backend cpu = cpu_backend(options);
  if (cpu_finishes_first(plan, ledger, options.shard, cpu))
    return because(cpu, "the study is too small to repay starting a GPU");
  const OpenDevices open = open_devices(options);
  return open.devices.empty() ? because(cpu, "no GPU: " + open.problem)
                              : because(gpu_backend(open, options), "a GPU is present");
}

}  // namespace cogens
