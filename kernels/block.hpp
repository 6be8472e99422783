// What a block of GPU threads does, with no CUDA in it: the kernels call it, and so does the host, to test it.
#pragma once

#include "cogens/kernel.hpp"
#include "cogens/numerics/urn.hpp"
#include "cogens/prelude.hpp"
#include "kernels/warp.hpp"

namespace cogens::gpu {

/// Three blocks of the paper's agents, with their tables, fill the shared memory of a Hopper multiprocessor.
inline constexpr u32 block_threads = 256;

/// Ten comparisons a draw, against sixteen with the CPU's shape.
using SmallUrn = UrnShape<3, 2>;

/// The same address in shared memory, hidden from the compiler, which would otherwise derive it again at every use.
COGENS_INLINE Row* in_register(Row* shared) {
#ifdef __CUDA_ARCH__
  auto address = static_cast<u32>(__cvta_generic_to_shared(shared));
  asm volatile("" : "+r"(address));
  return static_cast<Row*>(__cvta_shared_to_generic(address));
#else
  return shared;
#endif
}

/// An agent works on a copy of its rows in shared memory. Thread t's row r is row r * block_threads + t, so the 128-bit
/// accesses of a warp never conflict, whichever rows its agents choose.
struct SharedWorkspace {
  const Row* hot_tables;
  AgentMemory<ScalarLanes, block_threads> copy;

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

/// Only `advance` stays long enough to repay copying to shared memory.
template <LearningAgent Agent, Phase P>
inline constexpr bool worth_staging = Agent::compact && P == Phase::advance;

/// If `Staged`, shared memory holds the hot tables, then the agents' rows.
template <LearningAgent Agent, Phase P, bool Staged>
struct Block {
  using Params = typename Agent::Params;

  u32 table_rows = 0;
  u32 shared_rows = 0;

  explicit Block(const Params& params) {
    if constexpr (Staged) {
      const Footprint footprint = Agent::footprint(params);
      table_rows = footprint.hot_table_rows;
      shared_rows = table_rows + footprint.rows * block_threads;
    }
  }

  /// Every thread calls this, and all must have done so before any calls `run`.
  COGENS_INLINE void stage(const Pass& pass, Row* shared, u32 thread) const {
    for (u32 row = thread; row < table_rows; row += block_threads) store_row(shared, row, load_row(pass.tables, row));
  }

  COGENS_INLINE void run(const Params& params, const Pass& pass, Row* shared, u32 block, u32 thread) const {
    const u32 position = block * block_threads + thread;
    if (position >= pass.count) return;
    if constexpr (Staged) {
      run_pack<Agent, P>(params, pass, position,
                         SharedWorkspace{in_register(shared), {in_register(shared + table_rows + thread), 0}});
    } else {
      run_pack<Agent, P>(params, pass, position, InPlace{pass.tables});
    }
  }
};

/// The width of a launch's grid, which has a row for each cell.
inline u32 longest_pass(const Launch& launch) {
  u32 longest = 0;
  for (u32 cell = 0; cell < launch.cells; ++cell) longest = max(longest, launch.host.passes[cell].count);
  return longest;
}

inline u32 blocks_for(const Launch& launch) { return (longest_pass(launch) + block_threads - 1) / block_threads; }

/// The GPU as a learner sees it. `Launcher::launch<Agent, P>(launch)` runs the blocks, and
/// `launch_prelude<Prelude, Params>(launch, first_row)` a warp for each agent.
template <class Launcher>
struct GpuTarget {
  using Lanes = ScalarLanes;
  using SmallUrn = gpu::SmallUrn;

  template <class Agent>
  using PreludeOf = typename Agent::template Prelude<Team<Warp>>;

  template <class Agent>
  static void run(Phase phase, const Launch& launch) {
    if (longest_pass(launch) == 0) return;
    if constexpr (HasPrelude<Agent>) {
      if (phase == Phase::start)
        Launcher::template launch_prelude<PreludeOf<Agent>, typename Agent::Params>(launch, Slot<Agent>::object_rows);
    }
    with_phase(phase, [&](auto known) { Launcher::template launch<Agent, decltype(known)::value>(launch); });
  }

  template <class Agent>
  static Kernels build(const typename Agent::Params& params) {
    Kernels kernels{&run<Agent>, sizeof params, Slot<Agent>::rows(params), block_threads};
    if constexpr (Agent::compact) kernels.hot_table_rows = Agent::footprint(params).hot_table_rows;
    if constexpr (HasPrelude<Agent>) kernels.scratch_words = PreludeOf<Agent>::scratch_words(params);
    return kernels;
  }
};

}  // namespace cogens::gpu
