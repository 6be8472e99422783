// One learner's CUDA kernels. Compiled once for each learner.
#include "cogens/target.hpp"

#include COGENS_LEARNER_HEADER
#include "kernels/block.hpp"
#include "kernels/check.cuh"

namespace cogens {
namespace gpu {

/// Small agents in shared memory are held to the registers that let several blocks share a multiprocessor: as many as
/// can without spills.
template <class Agent, bool Staged>
inline constexpr bool is_small = Staged && sizeof(Agent) <= 64;

template <class Agent, Phase P, bool Staged>
__device__ __forceinline__ void run_block(const typename Agent::Params& params, const Pass& pass,
                                          const Block<Agent, P, Staged>& block) {
  extern __shared__ Row shared[];
  if constexpr (Staged) {
    block.stage(pass, shared, threadIdx.x);
    __syncthreads();
  }
  block.run(params, pass, shared, blockIdx.x, threadIdx.x);
}

/// One cell, whose parameters are operands straight from the constant bank.
template <class Agent, Phase P, bool Staged>
__global__ void __launch_bounds__(block_threads, is_small<Agent, Staged> ? 3 : 1)
    run_agents(const __grid_constant__ typename Agent::Params params, const __grid_constant__ Pass pass,
               const Block<Agent, P, Staged> block) {
  run_block(params, pass, block);
}

/// A row of blocks for each cell.
template <class Agent, Phase P, bool Staged>
__global__ void __launch_bounds__(block_threads, is_small<Agent, Staged> ? 2 : 1)
    run_cells(const typename Agent::Params* __restrict__ params, const Pass* __restrict__ passes,
              const Block<Agent, P, Staged> block) {
  const Pass& pass = passes[blockIdx.y];
  if (blockIdx.x * block_threads < pass.count) run_block(params[blockIdx.y], pass, block);
}

template <class Prelude, class Params>
__device__ __forceinline__ void run_warp(const Params& params, const Pass& pass, u32 first_row) {
  extern __shared__ Row shared[];
  run_prelude<Prelude>(params, pass, blockIdx.x, first_row, reinterpret_cast<u32*>(in_register(shared)));
}

template <class Prelude, class Params>
__global__ void __launch_bounds__(Warp::size, 16)
    run_preludes(const __grid_constant__ Params params, const __grid_constant__ Pass pass, u32 first_row) {
  run_warp<Prelude>(params, pass, first_row);
}

template <class Prelude, class Params>
__global__ void __launch_bounds__(Warp::size, 16)
    run_cells_preludes(const Params* __restrict__ params, const Pass* __restrict__ passes, u32 first_row) {
  const Pass& pass = passes[blockIdx.y];
  if (blockIdx.x < pass.count) run_warp<Prelude>(params[blockIdx.y], pass, first_row);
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

/// Launches on the calling thread's own stream. Returns false if the GPU has too little shared memory.
template <class Kernel, class... Arguments>
bool try_launch(Kernel kernel, dim3 grid, u32 threads, std::size_t shared_bytes, const Arguments&... arguments) {
  if (shared_bytes > 0 && static_cast<int>(shared_bytes) > allow_all_shared_memory(kernel)) return false;
  kernel<<<grid, threads, shared_bytes, cudaStreamPerThread>>>(arguments...);
  COGENS_CUDA(cudaGetLastError());
  return true;
}

/// Only the long kernels are worth compiling a second time for a single cell.
struct CudaLauncher {
  template <class Agent, Phase P, bool Staged = worth_staging<Agent, P>>
  static void launch(const Launch& launch) {
    using Params = typename Agent::Params;
    const Block<Agent, P, Staged> block(launch.params<Params>(0));
    const auto start = [&](auto kernel, const auto& params, const auto& passes) {
      return try_launch(kernel, {blocks_for(launch), launch.cells}, block_threads, block.shared_rows * sizeof(Row),
                        params, passes, block);
    };
    if constexpr (P == Phase::advance) {
      if (launch.cells == 1 && start(run_agents<Agent, P, Staged>, launch.params<Params>(0), *launch.host.passes))
        return;
    }
    if (start(run_cells<Agent, P, Staged>, static_cast<const Params*>(launch.device.params), launch.device.passes))
      return;
    if constexpr (Staged) CudaLauncher::launch<Agent, P, false>(launch);  // as on Turing
  }

  template <class Prelude, class Params>
  static void launch_prelude(const Launch& launch, u32 first_row) {
    const std::size_t shared_bytes = Prelude::scratch_words(launch.params<Params>(0)) * sizeof(u32);
    const auto start = [&](auto kernel, const auto& params, const auto& passes) {
      return try_launch(kernel, {longest_pass(launch), launch.cells}, Warp::size, shared_bytes, params, passes,
                        first_row);
    };
    if (launch.cells == 1 ? start(run_preludes<Prelude, Params>, launch.params<Params>(0), *launch.host.passes)
                          : start(run_cells_preludes<Prelude, Params>, static_cast<const Params*>(launch.device.params),
                                  launch.device.passes))
      return;
    throw std::runtime_error("one agent needs " + std::to_string(shared_bytes) +
                             " bytes of shared memory, more than this GPU has; --backend cpu gives the same results");
  }
};

}  // namespace gpu

template <FastLearner Learner>
Kernels cuda_kernels(const typename Learner::Params& params) {
  return Learner::template kernels<gpu::GpuTarget<gpu::CudaLauncher>>(params);
}

template Kernels cuda_kernels<COGENS_LEARNER>(const COGENS_LEARNER::Params&);

}  // namespace cogens
