// One learner for one CPU target. Compiled once for each pair, with that target's instruction set.
//
// Nothing here may emit code that another object file could link to, or a CPU without these instructions could end
// up running it: tests/check_target_symbols.cmake sees to that.
#include "cogens/device/target.hpp"

#include COGENS_LEARNER_HEADER
#include "cogens/device/pack.hpp"
#include "cogens/device/prelude.hpp"
#include "cogens/device/trace.hpp"
#include "cogens/device/urn.hpp"

#ifdef COGENS_SIMD
#include "cogens/device/simd_lanes.hpp"
#endif

namespace cogens {
namespace {

#ifdef COGENS_SIMD
using TargetLanes = HWY_NAMESPACE::SimdLanes;

NoReplay replay_of(const Pass& /*pass*/) { return {}; }
#else
using TargetLanes = ScalarLanes;
OptionalReplay replay_of(const Pass& pass) { return {pass.trace}; }
#endif

template <class Agent, PassKind P>
__attribute__((flatten, noinline)) void run_packs(const typename Agent::Params& shared_params,
                                                  const Pass& shared_pass) {
  // Copies, so that the compiler knows that stores to the pool leave them alone.
  const typename Agent::Params params = shared_params;
  const Pass pass = shared_pass;
  for (u32 position = 0; position < pass.count; position += Agent::Lanes::count) {
    run_pack<Agent, P>(params, pass, position, InPlace{pass.tables}, replay_of(pass));
  }
}

template <class Prelude, class Params>
__attribute__((flatten, noinline)) void run_preludes(const Params& shared_params, const Pass& shared_pass,
                                                     u32 first_row) {
  const Params params = shared_params;
  const Pass pass = shared_pass;
  constexpr std::size_t cache_line_bits = 512;
  void* const scratch = __builtin_alloca_with_align(Prelude::scratch_words(params) * sizeof(u32), cache_line_bits);
  for (u32 position = 0; position < pass.count; ++position) {
    run_prelude<Prelude>(params, pass, position, first_row, static_cast<u32*>(scratch), replay_of(pass));
  }
}

template <class Traits, class Params>
__attribute__((flatten, noinline)) void derive_all_traits(const Params& params, const Pass& pass) {
  for (u32 position = 0; position < pass.count && params.population.traits > 0; ++position)
    derive_traits<Traits>(params, pass, position);
}

struct CpuTarget {
  using Lanes = TargetLanes;
  [[maybe_unused]] static constexpr bool is_gpu = false;
  /// Comparing is cheap and a row's round trip through memory is not: one wide top node, one level.
  using SmallUrn = UrnTree<13, 1>;

  template <class Agent>
  static void run_cell(PassKind kind, const typename Agent::Params& params, const Pass& pass) {
    if constexpr (HasTraits<Agent>) {
      if (kind == PassKind::start) derive_all_traits<typename Agent::Traits>(params, pass);
    }
    if constexpr (HasPrelude<Agent>) {
      using Prelude = typename Agent::template Prelude<Team<OneThread<Lanes>>>;
      if (kind == PassKind::start) run_preludes<Prelude>(params, pass, Slot<Agent>::object_rows);
    }
    with_kind<Agent>(kind, [&](auto known) { run_packs<AgentFor<Agent, known.value>, known.value>(params, pass); });
  }

  template <class Agent>
  static void run(PassKind kind, const Launch& launch) {
    for (u32 cell = 0; cell < launch.cells; ++cell)
      run_cell<Agent>(kind, launch.params<typename Agent::Params>(cell), launch.host.passes[cell]);
  }

  template <class Agent>
  static Kernels build(const typename Agent::Params& params) {
    return {&run<Agent>, sizeof params, Slot<Agent>::rows(params), Agent::footprint(params).extra_rows, Lanes::count};
  }
};

}  // namespace
#ifdef COGENS_LEARNER  // which a rule that is compiled at run time has no need of
template <FastLearner Learner>
Kernels COGENS_TARGET_KERNELS(const typename Learner::Params& params) {
  return Learner::template kernels<CpuTarget>(params);
}

template Kernels COGENS_TARGET_KERNELS<COGENS_LEARNER>(const COGENS_LEARNER::Params&);
#endif
}  // namespace cogens
