// One learner's CUDA kernels. Compiled once for each learner.
#include "cogens/target.hpp"

#include COGENS_LEARNER_HEADER
#include "kernels/block.hpp"
#include "kernels/check.cuh"

namespace cogens {
namespace gpu {

/// Small agents are held to the registers that let three blocks share a multiprocessor.
template <class Agent, Phase P, bool Staged>
__global__ void __launch_bounds__(block_threads, Staged && sizeof(Agent) <= 64 ? 3 : 1)
    run_agents(const __grid_constant__ typename Agent::Params params, const __grid_constant__ Pass pass,
               const Block<Agent, P, Staged> block) {
  extern __shared__ Row shared[];
  if constexpr (Staged) {
    block.stage(pass, shared, threadIdx.x);
    __syncthreads();
  }
  block.run(params, pass, shared, blockIdx.x, threadIdx.x);
}

template <class Prelude, class Params>
__global__ void __launch_bounds__(Warp::size, 16)
    run_preludes(const __grid_constant__ Params params, const __grid_constant__ Pass pass, u32 first_row) {
  extern __shared__ Row shared[];
  run_prelude<Prelude>(params, pass, blockIdx.x, first_row, reinterpret_cast<u32*>(in_register(shared)));
}

/// Lets a kernel use all the shared memory that a block can have, and returns its size. The limit is set, and not one
/// launch's need, because another thread may be launching the same kernel with more.
template <class Kernel>
int allow_all_shared_memory(Kernel kernel) {
  int device = 0;
  int limit = 0;
  COGENS_CUDA(cudaGetDevice(&device));
  COGENS_CUDA(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  COGENS_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit));
  return limit;
}

/// Each worker thread has a stream of its own.
struct CudaLauncher {
  template <class Agent, Phase P, bool Staged = worth_staging<Agent, P>>
  static void launch(const typename Agent::Params& params, const Pass& pass) {
    const Block<Agent, P, Staged> block(params);
    const auto kernel = run_agents<Agent, P, Staged>;
    const int shared_bytes = static_cast<int>(block.shared_rows * sizeof(Row));
    if constexpr (Staged) {
      if (shared_bytes > allow_all_shared_memory(kernel)) return launch<Agent, P, false>(params, pass);  // as on Turing
    }
    kernel<<<blocks_for(pass), block_threads, shared_bytes, cudaStreamPerThread>>>(params, pass, block);
    COGENS_CUDA(cudaGetLastError());
  }

  template <class Prelude, class Params>
  static void launch_prelude(const Params& params, const Pass& pass, u32 first_row) {
    const auto kernel = run_preludes<Prelude, Params>;
    const int shared_bytes = static_cast<int>(Prelude::scratch_words(params) * sizeof(u32));
    if (shared_bytes > allow_all_shared_memory(kernel)) {
      throw std::runtime_error("one agent needs " + std::to_string(shared_bytes) +
                               " bytes of shared memory, more than this GPU has; --backend cpu gives the same results");
    }
    kernel<<<pass.count, Warp::size, shared_bytes, cudaStreamPerThread>>>(params, pass, first_row);
    COGENS_CUDA(cudaGetLastError());
  }
};

}  // namespace gpu

template <FastLearner Learner>
Kernels cuda_kernels(const typename Learner::Params& params) {
  return Learner::template kernels<gpu::GpuTarget<gpu::CudaLauncher>>(params);
}

template Kernels cuda_kernels<COGENS_LEARNER>(const COGENS_LEARNER::Params&);

}  // namespace cogens
