// The GPU backend of a build without nvcc.
#include <stdexcept>

#include "kernels/gpu.hpp"

namespace cogens::gpu {

Census count_devices() { return {"this build has no CUDA, as nvcc was not found"}; }

Device open_device(int /*number*/, Waiting /*waiting*/) { return {count_devices().problem}; }

void use_device(int /*number*/) { throw std::logic_error(count_devices().problem); }

std::set<int> architectures() { return {}; }

std::optional<Counts> take_counts() { return std::nullopt; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps it
Kernels load_rule(std::string /*image*/) { throw std::logic_error(count_devices().problem); }

std::unique_ptr<Engine> make_engine(int /*device*/) { throw std::logic_error(count_devices().problem); }

}  // namespace cogens::gpu
