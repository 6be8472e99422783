#include "cpu/targets.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace cogens {

std::vector<HostTarget> host_targets() {
  std::vector<HostTarget> targets;
#if defined(__x86_64__)
  // Not Highway's own test, since loading its shared library takes 3 ms, half of a small run.
  if (__builtin_cpu_supports("x86-64-v4")) targets.push_back({Target::avx512, "avx512"});
  if (__builtin_cpu_supports("x86-64-v3")) targets.push_back({Target::avx2, "avx2"});
#elif defined(__aarch64__)
  targets.push_back({Target::neon, "neon"});
#endif
  targets.push_back({Target::portable, "portable"});
  targets.push_back({Target::gpu_layout, "gpu-layout"});
  return targets;
}

unsigned available_threads() {
#ifdef __linux__  // a batch scheduler's allocation is smaller than the machine
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace cogens
