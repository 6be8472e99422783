// One learner for one CPU target. Compiled once for each pair, with that target's instruction set.
//
// Nothing here may emit code that another object file could link to, or a CPU without these instructions could end
// up running it: tests/check_target_symbols.cmake sees to that.
#include "cogens/target.hpp"

#include COGENS_LEARNER_HEADER
#include "cogens/numerics/urn.hpp"
#include "cogens/prelude.hpp"
#include "cogens/trace.hpp"

#ifdef COGENS_SIMD
#include "cogens/numerics/simd_lanes.hpp"
#endif

namespace cogens {
namespace {

template <class Agent, Phase P, class Tracer>
__attribute__((flatten, noinline)) void run_packs(const typename Agent::Params& shared_params, const Pass& shared_pass,
                                                  Tracer& trace) {
  // Copies, so that the compiler knows that stores to the pool leave them alone.
  const typename Agent::Params params = shared_params;
  const Pass pass = shared_pass;
  for (u32 position = 0; position < pass.count; position += Agent::Lanes::count) {
    run_pack<Agent, P>(params, pass, position, InPlace{pass.tables}, trace);
  }
}

template <class Prelude, class Params, class Tracer>
__attribute__((flatten, noinline)) void run_preludes(const Params& shared_params, const Pass& shared_pass,
                                                     u32 first_row, Tracer& trace) {
  const Params params = shared_params;
  const Pass pass = shared_pass;
  constexpr std::size_t cache_line_bits = 512;
  void* const scratch = __builtin_alloca_with_align(Prelude::scratch_words(params) * sizeof(u32), cache_line_bits);
  for (u32 position = 0; position < pass.count; ++position) {
    run_prelude<Prelude>(params, pass, position, first_row, static_cast<u32*>(scratch), trace);
  }
}

struct CpuTarget {
#ifdef COGENS_SIMD
  using Lanes = HWY_NAMESPACE::SimdLanes;
#else
  using Lanes = ScalarLanes;
#endif
  /// Comparing is cheap and a row's round trip through memory is not: one wide top node, one level.
  using SmallUrn = UrnShape<13, 1>;

  /// Calls `run` with the pass's trace, or with what stands for none.
  template <class Run>
  static void with_trace(const Pass& pass, const Run& run) {
    if constexpr (Lanes::count == 1) {
      if (pass.trace != nullptr) return run(*pass.trace);
    }
    NoTrace none;
    run(none);
  }

  template <class Agent>
  static void run_cell(Phase phase, const typename Agent::Params& params, const Pass& pass) {
    if constexpr (HasPrelude<Agent>) {
      using Prelude = typename Agent::template Prelude<Team<OneThread<Lanes>>>;
      if (phase == Phase::start) {
        with_trace(pass, [&](auto& trace) { run_preludes<Prelude>(params, pass, Slot<Agent>::object_rows, trace); });
      }
    }
    with_phase(phase, [&](auto known) {
      if constexpr (known.value == Phase::advance) {
        with_trace(pass, [&](auto& trace) { run_packs<Agent, Phase::advance>(params, pass, trace); });
      } else {
        NoTrace none;
        run_packs<Agent, known.value>(params, pass, none);
      }
    });
  }

  template <class Agent>
  static void run(Phase phase, const Launch& launch) {
    for (u32 cell = 0; cell < launch.cells; ++cell)
      run_cell<Agent>(phase, launch.params<typename Agent::Params>(cell), launch.host.passes[cell]);
  }

  template <class Agent>
  static Kernels build(const typename Agent::Params& params) {
    return {&run<Agent>, sizeof params, Slot<Agent>::rows(params), Lanes::count};
  }
};

}  // namespace

template <FastLearner Learner>
Kernels COGENS_TARGET_KERNELS(const typename Learner::Params& params) {
  return Learner::template kernels<CpuTarget>(params);
}

template Kernels COGENS_TARGET_KERNELS<COGENS_LEARNER>(const COGENS_LEARNER::Params&);

}  // namespace cogens
