// The GPU backend of a build without nvcc.
#include <stdexcept>

#include "kernels/gpu.hpp"

namespace cogens::gpu {

Device find_device() { return {"this build has no CUDA, as nvcc was not found"}; }

std::unique_ptr<Engine> make_engine(const EngineSpec& /*spec*/, const Kernels& /*kernels*/, const void* /*params*/) {
  throw std::logic_error(find_device().problem);
}

}  // namespace cogens::gpu
