// A prelude is a first stage of learning that a whole team does for each agent, in a kernel of its own, before the
// agent's `start`. It leaves its results in the agent's rows.
//
// `Agent::Prelude<Team>` has the static functions `scratch_words(params)` and `run(params, team_site, trace)`.
#pragma once

#include "cogens/device/pack.hpp"
#include "cogens/device/team.hpp"

namespace cogens {

template <class Agent>
concept HasPrelude = requires { typename Agent::template Prelude<Team<OneThread<ScalarLanes>>>; };

/// All that a team can reach. Neither the scratch memory nor the rows have been cleared.
struct TeamSite {
  RandomStream<ScalarLanes> random;
  u32* scratch;
  Row* rows;
  const Row* extra;
};

/// Runs the prelude of the agent at a position in the queue, whose own rows start at `first_row` of its slot.
template <class Prelude, class Params, class Replay = NoReplay>
COGENS_INLINE void run_prelude(const Params& params, const Pass& pass, u32 position, u32 first_row, u32* scratch,
                               const Replay& replay = {}) {
  const u32 slot = pass.queue[position];
  Row* const rows = pass.pool + slot * pass.slot_rows;
  Tracer<ScalarLanes, Replay> trace(replay, pass.trial_plan, pass.trials, slot);
  Prelude::run(params,
               {stream_of<ScalarLanes>(pass, slot), scratch, rows + first_row, rows + pass.slot_rows - pass.extra_rows},
               trace);
}

}  // namespace cogens
