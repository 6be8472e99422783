// One learner's GPU blocks, run on the host a thread at a time, so that machines with no GPU can check them.
#include <vector>

#include "cogens/target.hpp"
#include COGENS_LEARNER_HEADER
#include "kernels/block.hpp"

namespace cogens {
namespace {

struct HostLauncher {
  template <class Agent, Phase P>
  static void launch(const Launch& launch) {
    using Params = typename Agent::Params;
    const gpu::Block<Agent, P, gpu::worth_staging<Agent, P>> block(launch.params<Params>(0));
    for (u32 cell = 0; cell < launch.cells; ++cell) {
      const Params& params = static_cast<const Params*>(launch.device.params)[cell];
      const Pass& pass = launch.device.passes[cell];
      for (u32 index = 0; index * gpu::block_threads < pass.count; ++index) {
        std::vector<Row> shared(block.shared_rows, Row{{~0U, ~0U, ~0U, ~0U}});  // a GPU's is not cleared either
        for (u32 thread = 0; thread < gpu::block_threads; ++thread) block.stage(pass, shared.data(), thread);
        for (u32 thread = 0; thread < gpu::block_threads; ++thread)
          block.run(params, pass, shared.data(), index, thread);
      }
    }
  }

  template <class Prelude, class Params>
  static void launch_prelude(const Launch& launch, u32 first_row) {
    for (u32 cell = 0; cell < launch.cells; ++cell) {
      const Params& params = static_cast<const Params*>(launch.device.params)[cell];
      const Pass& pass = launch.device.passes[cell];
      for (u32 block = 0; block < pass.count; ++block) {
        std::vector<u32> shared(Prelude::scratch_words(launch.params<Params>(0)), ~0U);
        run_prelude<Prelude>(params, pass, block, first_row, shared.data());
      }
    }
  }
};

}  // namespace

template <FastLearner Learner>
Kernels gpu_layout_kernels(const typename Learner::Params& params) {
  return Learner::template kernels<gpu::GpuTarget<HostLauncher>>(params);
}

template Kernels gpu_layout_kernels<COGENS_LEARNER>(const COGENS_LEARNER::Params&);

}  // namespace cogens
