// One learner for one CPU target. Compiled once for each pair, with that target's instruction set.
//
// Nothing here may emit code that another object file could link to, or a CPU without these instructions could end
// up running it: tests/check_target_symbols.cmake sees to that.
#include "cogens/target.hpp"

#include COGENS_LEARNER_HEADER
#include "cogens/numerics/urn.hpp"

#ifdef COGENS_SIMD
#include "cogens/numerics/simd_lanes.hpp"
#endif

namespace cogens {
namespace {

template <class Agent, Phase P>
__attribute__((flatten, noinline)) void run_packs(const typename Agent::Params& shared_params,
                                                  const Pass& shared_pass) {
  // Copies, so that the compiler knows that stores to the pool leave them alone.
  const typename Agent::Params params = shared_params;
  const Pass pass = shared_pass;
  for (u32 position = 0; position < pass.count; position += Agent::Lanes::count) {
    run_pack<Agent, P>(params, pass, position, InPlace{pass.tables});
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

  template <class Agent>
  static void run(Phase phase, const void* erased, const Pass& pass) {
    const auto& params = *static_cast<const typename Agent::Params*>(erased);
    with_phase(phase, [&](auto known) { run_packs<Agent, known.value>(params, pass); });
    if constexpr (Lanes::count == 1) {
      if (phase == Phase::trace) run_packs<Agent, Phase::trace>(params, pass);
    }
  }

  template <class Agent>
  static Kernels build(const typename Agent::Params& params) {
    return {&run<Agent>, Slot<Agent>::rows(params), Lanes::count};
  }
};

}  // namespace

template <FastLearner Learner>
Kernels COGENS_TARGET_KERNELS(const typename Learner::Params& params) {
  return Learner::template kernels<CpuTarget>(params);
}

template Kernels COGENS_TARGET_KERNELS<COGENS_LEARNER>(const COGENS_LEARNER::Params&);

}  // namespace cogens
