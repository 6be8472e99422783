#include "profile.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "registry.hpp"
#include "settings.hpp"

namespace ptxrun {
namespace {

struct Event {
  u64 count = 0, bytes = 0;
};

struct KernelCounts {
  const Program* program = nullptr;
  u64 launches = 0, threads = 0;
  u64 longest = 0;  ///< the most warp instructions in one launch
  std::vector<Visits> visits;
  Traffic global, shared, local;

  Visits instructions() const {
    Visits total;
    for (std::size_t i = 0; i < visits.size(); ++i) {
      total.warps += visits[i].warps * program->blocks[i].statements.size();
      total.threads += visits[i].threads * program->blocks[i].statements.size();
    }
    return total;
  }
};

struct Profile {
  std::atomic<bool> wanted = settings().profile > 0;
  std::mutex mutex;
  std::map<std::string, Event> events;
  std::map<const Program*, KernelCounts> kernels;
  std::array<u64, 4> taken{};  ///< by ptxrunTakeCounts
};

Profile& profile() {
  static Profile& instance = *new Profile;
  return instance;
}

void add(Traffic& total, const Traffic& more) {
  total = {total.requests + more.requests, total.transactions + more.transactions, total.fewest + more.fewest};
}

double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }

void print_largest(const char* title, const std::map<std::string, Visits>& parts, u64 total, std::size_t most) {
  std::multimap<u64, const std::pair<const std::string, Visits>*, std::greater<>> sorted;
  for (const auto& part : parts) sorted.emplace(part.second.warps, &part);
  for (const auto& [warps, part] : sorted) {
    if (most-- == 0 || warps * 200 < total) break;
    std::fprintf(stderr, "    %5.1f%% of instructions, %3.0f%% of lanes: %s %s\n", 100 * ratio(warps, total),
                 100 * ratio(part->second.threads, warp_size * warps), title, part->first.c_str());
  }
}

void print_details(const KernelCounts& kernel) {
  const Program& program = *kernel.program;
  std::fprintf(stderr, "    %u bytes of parameters, %u of static shared memory, %u of local memory\n",
               program.parameter_bytes, program.shared_bytes, program.local_bytes);
  for (const auto& [name, traffic] :
       {std::pair{"global", kernel.global}, {"shared", kernel.shared}, {"local", kernel.local}}) {
    if (traffic.requests == 0) continue;
    std::fprintf(stderr, "    %s memory: %lu requests, of %.2f transactions each where %.2f could do\n", name,
                 traffic.requests, ratio(traffic.transactions, traffic.requests),
                 ratio(traffic.fewest, traffic.requests));
  }
  std::map<std::string, Visits> opcodes;
  std::map<std::string, Visits> lines;
  for (std::size_t i = 0; i < kernel.visits.size(); ++i) {
    const auto add_to = [&](Visits& total) {
      total = {total.warps + kernel.visits[i].warps, total.threads + kernel.visits[i].threads};
    };
    for (const u32 index : program.blocks[i].statements) {
      const Origin& origin = program.origins[index];
      add_to(opcodes[std::string(origin.opcode)]);
      if (!origin.file.empty()) add_to(lines[std::string(origin.file) + format(":%u", origin.line)]);
    }
  }
  print_largest("opcode", opcodes, kernel.instructions().warps, 24);
  print_largest("line", lines, kernel.instructions().warps, 12);
}

/// The share of a kernel's instructions that ran at all.
double coverage(const KernelCounts& kernel) {
  u64 reached = 0;
  u64 all = 0;
  for (std::size_t i = 0; i < kernel.visits.size(); ++i) {
    all += kernel.program->blocks[i].statements.size();
    if (kernel.visits[i].warps > 0) reached += kernel.program->blocks[i].statements.size();
  }
  return ratio(reached, all);
}

[[gnu::destructor]] void print_profile() {
  const std::scoped_lock lock(profile().mutex);
  if (profile().events.empty() || settings().profile == 0) return;
  std::fprintf(stderr, "ptxrun profile, for %s\n%10s %14s  event\n", settings().card.name, "count", "bytes");
  for (const auto& [name, event] : profile().events)
    std::fprintf(stderr, "%10lu %14lu  %s\n", event.count, event.bytes, name.c_str());
  for (int device = 0; device < settings().devices; ++device)
    std::fprintf(stderr, "%10s %14lu  peak memory of device %d\n", "", peak_memory(device), device);

  std::multimap<u64, const KernelCounts*, std::greater<>> sorted;
  for (const auto& [program, kernel] : profile().kernels) sorted.emplace(kernel.instructions().warps, &kernel);
  std::fprintf(stderr, "%10s %12s %14s %14s %16s %6s %8s  kernel\n", "launches", "threads", "warp instr.",
               "in the longest", "thread instr.", "lanes", "covered");
  for (const auto& [warps, kernel] : sorted) {
    const u64 threads = kernel->instructions().threads;
    std::fprintf(stderr, "%10lu %12lu %14lu %14lu %16lu %5.1f%% %7.0f%%  %.240s\n", kernel->launches, kernel->threads,
                 warps, kernel->longest, threads, 100 * ratio(threads, warp_size * warps), 100 * coverage(*kernel),
                 kernel->program->name.c_str());
    if (settings().profile > 1) print_details(*kernel);
  }

  std::set<std::string> launched;
  for (const auto& [program, kernel] : profile().kernels) launched.insert(program->name);
  for (const std::string& name : registered_kernels()) {
    if (!launched.contains(name)) std::fprintf(stderr, "never launched: %.240s\n", name.c_str());
  }
}

}  // namespace

void count(std::string_view event, u64 bytes) {
  if (settings().trace) note(std::string(event) + (bytes > 0 ? format(", %lu bytes", bytes) : ""));
  if (!profile().wanted) return;
  const std::scoped_lock lock(profile().mutex);
  Event& total = profile().events[std::string(event)];
  total = {total.count + 1, total.bytes + bytes};
}

void count_launch(const Launch& launch, const std::vector<Visits>& visits) {
  if (!profile().wanted) return;
  const std::scoped_lock lock(profile().mutex);
  KernelCounts& kernel = profile().kernels[&launch.program];
  kernel.program = &launch.program;
  ++kernel.launches;
  kernel.longest =
      std::max(kernel.longest, KernelCounts{.program = kernel.program, .visits = visits}.instructions().warps);
  kernel.threads += (launch.block_index + 1) * launch.block_threads();
  kernel.visits.resize(visits.size());
  for (std::size_t i = 0; i < visits.size(); ++i)
    kernel.visits[i] = {kernel.visits[i].warps + visits[i].warps, kernel.visits[i].threads + visits[i].threads};
  add(kernel.global, launch.global_traffic);
  add(kernel.shared, launch.shared_traffic);
  add(kernel.local, launch.local_traffic);
}

}  // namespace ptxrun

/// Gives the round trips since the last call, and the launches, warp instructions and thread instructions of the
/// kernels whose names begin so. The first call starts the counting.
extern "C" void ptxrunTakeCounts(const char* kernels, std::uint64_t* four_counts) {
  using namespace ptxrun;
  const std::scoped_lock lock(profile().mutex);
  profile().wanted = true;
  std::array<u64, 4> counts{profile().events["round trip"].count};
  for (const auto& [program, kernel] : profile().kernels) {
    if (!program->name.starts_with(kernels)) continue;
    counts[1] += kernel.launches;
    counts[2] += kernel.instructions().warps;
    counts[3] += kernel.instructions().threads;
  }
  std::ranges::transform(counts, std::exchange(profile().taken, counts), four_counts, std::minus{});
}
