// The kernels: what a block of GPU threads does for any learner.
#pragma once

#include "cogens/device/pack.hpp"
#include "cogens/device/prelude.hpp"
#include "kernels/warp.cuh"

namespace cogens::gpu {

/// The same address in shared memory, hidden from the compiler, which would otherwise derive it again at every use.
__device__ __forceinline__ Row* in_register(Row* shared) {
  auto address = static_cast<u32>(__cvta_generic_to_shared(shared));
  asm volatile("" : "+r"(address));
  return static_cast<Row*>(__cvta_shared_to_generic(address));
}

/// An agent works on a copy of its rows in shared memory. The rows of a warp's agents are interleaved, so its 128-bit
/// accesses never conflict, whichever rows the agents choose.
struct SharedWorkspace {
  const Row* hot_tables;
  AgentMemory<ScalarLanes, Warp::size> copy;

  COGENS_INLINE auto open(const AgentMemory<ScalarLanes>& rows, u32 count) const {
    COGENS_GPU_UNROLL(4)
    for (u32 row = 0; row < count; ++row) copy.store(row, rows.load(row));
    return copy;
  }

  COGENS_INLINE void close(const AgentMemory<ScalarLanes>& rows, u32 count) const {
    COGENS_GPU_UNROLL(4)
    for (u32 row = 0; row < count; ++row) rows.store(row, copy.load(row));
  }
};

/// Whether a kernel copies the hot tables, and after them its agents' rows, to shared memory. Only `advance` stays long
/// enough to repay that.
template <class Agent, PassKind P>
inline constexpr bool staged = Agent::compact && P == PassKind::advance;

/// Small agents in shared memory are held to the registers that let several blocks share a multiprocessor: as many as
/// can without spills.
template <class Agent, PassKind P>
inline constexpr bool is_small = staged<Agent, P> && sizeof(Agent) <= 64;

template <class Agent, PassKind P>
__device__ __forceinline__ void run_block(const typename Agent::Params& params, const Pass& pass, Footprint staging) {
  extern __shared__ Row shared[];
  const u32 position = blockIdx.x * blockDim.x + threadIdx.x;
  const u32 count = pass.agents();
  if (blockIdx.x * blockDim.x >= count) return;
  if constexpr (staged<Agent, P>) {
    for (u32 row = threadIdx.x; row < staging.hot_table_rows; row += blockDim.x)
      store_row(shared, row, load_row(pass.tables, row));
    __syncthreads();
    if (position >= count) return;
    const u32 lane = threadIdx.x % Warp::size;
    Row* const own = shared + staging.hot_table_rows + (threadIdx.x - lane) * staging.rows + lane;
    run_pack<Agent, P>(params, pass, position, SharedWorkspace{in_register(shared), {in_register(own), 0}});
  } else if (position < count) {
    run_pack<Agent, P>(params, pass, position, InPlace{pass.tables});
  }
}

/// One cell, whose parameters are operands straight from the constant bank.
template <class Agent, PassKind P>
__global__ void __launch_bounds__(most_block_threads, is_small<Agent, P> ? 3 : 1)
    run_agents(const __grid_constant__ typename Agent::Params params, const __grid_constant__ Pass pass,
               Footprint staging) {
  run_block<Agent, P>(params, pass, staging);
}

/// Several cells. `blockIdx.y` selects the cell.
template <class Agent, PassKind P>
__global__ void __launch_bounds__(most_block_threads, is_small<Agent, P> ? 2 : 1)
    run_cells(const typename Agent::Params* __restrict__ params, const Pass* __restrict__ passes, Footprint staging) {
  run_block<Agent, P>(params[blockIdx.y], passes[blockIdx.y], staging);
}

template <class Traits, class Params>
__device__ __forceinline__ void derive_block(const Params& params, const Pass& pass) {
  const u32 position = blockIdx.x * blockDim.x + threadIdx.x;
  if (position < pass.count && params.population.traits > 0) derive_traits<Traits>(params, pass, position);
}

template <class Traits, class Params>
__global__ void __launch_bounds__(most_block_threads)
    run_traits(const Params* __restrict__ params, const Pass* __restrict__ passes) {
  derive_block<Traits>(params[blockIdx.y], passes[blockIdx.y]);
}

/// The kernels for one cell and for several, but of a prelude. There a block is one warp, which works for one agent.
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

}  // namespace cogens::gpu
