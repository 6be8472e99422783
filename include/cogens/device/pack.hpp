// What every fast backend does for one pack of lanes in a pass.
#pragma once

#include "cogens/device/kernel.hpp"

namespace cogens {

/// The class whose code serves a kind of pass.
template <class Agent, PassKind Kind>
struct AgentOfPass {
  using Type = Agent;
};
template <class Agent, class... Options, PassKind Kind>
  requires(Kind != PassKind::advance)
struct AgentOfPass<Plain<Agent, Options...>, Kind> {
  using Type = Agent;
};
template <class Agent, PassKind Kind>
using AgentFor = typename AgentOfPass<Agent, Kind>::Type;

/// A slot holds the agent object, a row with the number of the slot in which it started, the agent's own rows, and
/// its extra ones.
template <LearningAgent Agent>
struct Slot {
  using L = typename Agent::Lanes;
  using U = typename L::U;
  static constexpr int words = sizeof(Agent) / sizeof(U);
  static constexpr u32 origin_row = (words + 3) / 4;
  static constexpr u32 object_rows = origin_row + 1;

  static u32 rows(const typename Agent::Params& params) {
    return object_rows + Agent::footprint(params).rows + Agent::footprint(params).extra_rows;
  }

  COGENS_INLINE static Agent load(const AgentMemory<L>& slot) {
    Array<U, words> object;
    COGENS_GPU_UNROLL(words)
    for (int row = 0; 4 * row < words; ++row) {
      const Array<U, 4> loaded = slot.load(static_cast<u32>(row));
      COGENS_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (4 * row + i < words) object[4 * row + i] = loaded[i];
      }
    }
    return __builtin_bit_cast(Agent, object);
  }

  COGENS_INLINE static void store(const AgentMemory<L>& slot, const Agent& agent) {
    const auto object = __builtin_bit_cast(Array<U, words>, agent);
    COGENS_GPU_UNROLL(words)
    for (int row = 0; 4 * row < words; ++row) {
      Array<U, 4> stored;
      COGENS_UNROLL
      for (int i = 0; i < 4; ++i) stored[i] = object[4 * row + i < words ? 4 * row + i : 0];
      slot.store(static_cast<u32>(row), stored);
    }
  }
};

/// An agent works on its rows where they are, in the pool.
struct InPlace {
  const Row* hot_tables;

  template <class L>
  COGENS_INLINE AgentMemory<L> open(const AgentMemory<L>& rows, u32 /*count*/) const {
    return rows;
  }
  template <class L>
  COGENS_INLINE void close(const AgentMemory<L>& /*rows*/, u32 /*count*/) const {}
};

/// The random stream of the agent in a slot.
template <class L>
COGENS_INLINE RandomStream<L> stream_of(const Pass& pass, const typename L::U& slot) {
  using U = typename L::U;
  const U low = slot + static_cast<u32>(pass.first_agent);
  const u32 high = static_cast<u32>(pass.first_agent >> 32);
  return {&pass.key, {select(low < slot, U(high + 1), high), low}};
}

/// Gives the agent at a position in the queue its own parameters.
template <class Traits, class Params>
COGENS_INLINE void derive_traits(const Params& params, const Pass& pass, u32 position) {
  const u32 slot = pass.queue[position];
  const Individual individual{params.population, pass.tables, stream_of<ScalarLanes>(pass, slot)};
  Traits::derive(params, individual, pass.pool + (slot + 1) * pass.slot_rows - pass.extra_rows);
}

/// Runs one pass for the pack of agents at a position in the queue. Lanes past the queue's end repeat its last agent.
template <LearningAgent Agent, PassKind P, class Workspace, class Replay = NoReplay>
COGENS_INLINE void run_pack(const typename Agent::Params& params, const Pass& pass, u32 position,
                            const Workspace& workspace, const Replay& replay = {}) {
  using L = typename Agent::Lanes;
  using U = typename L::U;
  static_assert(L::count <= max_lanes);

  U number;
  load_lanes(pass.queue + position, number);
  if constexpr (L::count > 1) {
    number = select(less31(L::lane_numbers() + position, pass.count), number, pass.queue[pass.count - 1]);
  }
  const RandomStream<L> random = stream_of<L>(pass, number);

  const AgentMemory<L> slot{pass.pool, number * pass.slot_rows};
  const AgentMemory<L> rows{pass.pool, slot.first + Slot<Agent>::object_rows};
  const u32 row_count = pass.slot_rows - Slot<Agent>::object_rows - pass.extra_rows;
  const auto memory = workspace.open(rows, row_count);
  const bool first =
      Scans<Agent> ? (P == PassKind::scan || P == PassKind::start) && pass.scan.is_first() : P == PassKind::start;
  const bool later_phase = ChangesTask<Agent> && pass.steps.from > 0;
  const bool fresh = first && !later_phase;
  if (fresh) slot.store(U(Slot<Agent>::origin_row), {number, 0U, 0U, 0U});
  const RandomStream<L> lineage = stream_of<L>(pass, slot.load(U(Slot<Agent>::origin_row))[0]);
  const Site<L, std::remove_const_t<decltype(memory)>> site{
      random, lineage, memory, pass.tables, workspace.hot_tables, {pass.pool, rows.first + row_count}};
  // NOLINTBEGIN(misc-const-correctness): they change in some passes
  Tracer<L, Replay, !IsPlain<Agent> || P != PassKind::advance> trace(replay, pass.trial_plan, pass.trials, number);
  ColumnWriter<L> out{pass.out + position, pass.stride};
  // NOLINTEND(misc-const-correctness)

  Agent agent = fresh ? Agent{} : Slot<Agent>::load(slot);
  if constexpr (P == PassKind::scan) {
    agent.scan(params, site, pass.steps.from, pass.scan);
  } else if constexpr (P == PassKind::start) {
    if constexpr (ChangesTask<Agent>) {
      if (later_phase) agent.change_task(params, site);
    }
    if (!later_phase) agent.start(params, site);
  } else if constexpr (P == PassKind::advance) {
    agent.advance(params, site, pass.steps, trace);
    out.put(select(agent.running(params), U(1U), 0U));
  } else if constexpr (P == PassKind::observe) {
    agent.observe(params, site, pass.steps.from, out);
    trace.record_curves(pass.steps.from, pass.out + position, pass.stride);
  } else {
    RecordWriter<L> record{out, Hash<U>(random.agent)};
    agent.finish(params, site, pass.steps.from, record);
    record.close();
  }
  if constexpr (P != PassKind::observe && P != PassKind::finish) {
    Slot<Agent>::store(slot, agent);
    workspace.close(rows, row_count);
  }
}

/// Calls `run` with the kind of pass as a compile-time constant, unless the agent has nothing to do in it.
template <class Agent, class Run>
void with_kind(PassKind kind, const Run& run) {
  if constexpr (Scans<Agent>) {
    if (kind == PassKind::scan) run(std::integral_constant<PassKind, PassKind::scan>{});
  }
  if (kind == PassKind::start) run(std::integral_constant<PassKind, PassKind::start>{});
  if (kind == PassKind::advance) run(std::integral_constant<PassKind, PassKind::advance>{});
  if constexpr (HasCurves<Agent>) {
    if (kind == PassKind::observe) run(std::integral_constant<PassKind, PassKind::observe>{});
  }
  if (kind == PassKind::finish) run(std::integral_constant<PassKind, PassKind::finish>{});
}

}  // namespace cogens
