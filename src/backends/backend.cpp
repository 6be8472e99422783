#include "backends/backend.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "backends/cpu.hpp"
#include "backends/host_engine.hpp"
#include "io/reject.hpp"
#include "io/text.hpp"
#include "kernels/gpu.hpp"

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
  reject("--simd is {}; on this CPU choose auto, {}", simd, fmt::join(names, ", "));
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
  open.ranks_each = (options.local_rank.count - 1) / static_cast<unsigned>(numbers.size()) + 1;
  numbers = own_devices(numbers, options.local_rank);
  const bool spare_cpus = threads_for(options) > gpu_workers * numbers.size();  // one is for the calling thread
  for (const int number : numbers) {
    if (number < 0 || number >= census.devices || std::ranges::count(numbers, number) > 1) {
      reject("--devices has {}; choose different numbers from 0 to {}", number, census.devices - 1);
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
                  {.refill = 30, .start_slice = 1 << 17, .lags = true},
                  {.agents = 1 << 21,
                   .bytes = free_bytes / shares,
                   .batches = 8192,
                   .asked = options.batch,
                   .frames = threads * open.ranks_each / shares,
                   .fewest = threads / 8},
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

}  // namespace

std::vector<int> own_devices(const std::vector<int>& devices, Shard rank) {
  std::vector<int> own;
  for (std::size_t i = devices.empty() ? 0 : rank.index % devices.size(); i < devices.size(); i += rank.count)
    own.push_back(devices[i]);
  return own;
}

unsigned threads_for(const Options& options) {
  if (options.threads > max_threads) reject("--threads is {}; choose at most {}", options.threads, max_threads);
  if (options.threads > 0) return options.threads;
  if (options.local_rank.count == 1) return available_threads();
  // Ranks that are not bound to CPUs of their own share the machine's.
  const unsigned ranks = options.local_rank.count;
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
  reject("{} needs a CUDA device, but {}; --backend cpu gives the same results",
         options.devices.empty() ? "--backend gpu" : "--devices", open.problem);
}

}  // namespace cogens
