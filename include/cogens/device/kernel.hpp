// The contract between a learner and the backends.
//
// A batch of agents is stored in an array called the pool, in which each has a slot. A queue lists the slots of those
// that are still running. A pass makes every agent in the queue do the same thing, such as taking steps 100 to 199. A
// lane is one GPU thread, or one element of a SIMD vector, and it holds one agent during a pass. Agents that have
// stopped leave the queue between passes. So all lanes are always at the same step, and few of them are idle.
#pragma once

#include <concepts>
#include <type_traits>

#include "cogens/device/population.hpp"
#include "cogens/device/sums.hpp"
#include "cogens/device/trials.hpp"

namespace cogens {

/// Steps `from`..`to`-1, counted from 0.
struct Steps {
  u32 from, to;
};

enum class PassKind : std::uint8_t {
  scan,     ///< goes over some of the agents' data points: see Scan
  start,    ///< sets the agents up or, after step 0, has them take up the task of a new phase
  advance,  ///< takes the steps; writes whether each agent is still running
  observe,  ///< writes the curves' quantities at step `from`
  finish,   ///< writes the records, each followed by its hash; the horizon is step `from`
};

/// Some work goes over all of an agent's data points, such as finding their bounds or their likelihood. There may be
/// millions of them, so that work is cut into short passes called scans. Each *round* goes over the points once.
struct Scan {
  enum class Before : std::uint8_t { start, step, finish };

  Before before = Before::start;
  u32 round = 0;
  Steps points = {};

  /// Whether no scan has touched the agents yet. A `start` pass has the number of rounds made as its `round`.
  COGENS_INLINE bool is_first() const { return before == Before::start && round == 0 && points.from == 0; }
};

/// The scans that a study's agents need.
struct ScanPlan {
  u32 points = 0;
  u32 rounds_before_start = 0;
  u32 period = 0;  ///< there is one round before step 0 and then after every this many steps; 0 for none
  bool before_finish = false;

  [[nodiscard]] u32 rounds(Scan::Before before, u32 step) const {
    if (before == Scan::Before::start) return rounds_before_start;
    return (before == Scan::Before::finish ? before_finish : period > 0 && step % period == 0) ? 1 : 0;
  }

  /// How far agents can advance from `step` towards `limit` before a scan is due.
  [[nodiscard]] u32 reach(u32 step, u32 limit) const {
    return period == 0 ? limit : step + min(limit - step, period - step % period);
  }
};

/// The columns that begin every record. The last two are the low and high words of its hash.
enum RecordColumn : std::uint8_t {
  outcome_column,
  time_column,  ///< when the agent first converged, or 0 if it did not
  steps_column,
  first_own_column,
};

struct Trace;

/// One pass. Output column c of the agent at queue position i is `out[c * stride + i]`.
struct Pass {
  RandomKey key;
  const Row* tables;
  Row* pool;
  const u32* queue;  ///< slots; like each output column, it has room for whole packs of lanes
  u32* out;
  u64 first_agent;  ///< the agent in slot 0
  u32 count;
  u32 stride;
  u32 slot_rows;
  u32 extra_rows;  ///< the last of those
  Steps steps;
  Scan scan;
  TrialPlan trial_plan = {};
  u32* trials = nullptr;   ///< of slot 0
  Trace* trace = nullptr;  ///< for one agent on the portable target or the reference: what happens in the pass
  /// On a GPU the host does not wait to learn how many agents are left. `count` is then an upper bound on this word.
  const u32* length = nullptr;

  COGENS_INLINE u32 agents() const { return length != nullptr ? min(count, *length) : count; }
};

inline constexpr u32 max_lanes = 64;

/// What an agent needs besides its registers.
struct Footprint {
  u32 rows;            ///< of its own memory
  u32 hot_table_rows;  ///< at the start of the tables, which it reads at every step
  u32 extra_rows = 0;  ///< for its own parameters, its regret and its phases; a GPU leaves these in the pool
};

/// The passes of one or more cells whose kernels are equal, each with its parameters. A pass may have no agents.
struct Launch {
  struct Arrays {
    const void* params;
    const Pass* passes;
  };

  u32 cells;
  Arrays host, device;  ///< the same contents; on a CPU, the same memory
  const void* code;     ///< that of the Kernels

  template <class Params>
  const Params& params(u32 cell) const {
    return static_cast<const Params*>(host.params)[cell];
  }
};

/// A learner compiled for one target and one class of sizes.
struct Kernels {
  void (*run)(PassKind kind, const Launch& launch);
  u32 params_bytes;
  u32 slot_rows, extra_rows;
  u32 lanes;
  u32 hot_table_rows = 0, scratch_words = 0;  ///< in a GPU's shared memory
  u32 local_bytes = 0;                        ///< the largest stack frame of a GPU thread
  const void* code = nullptr;                 ///< what `run` needs to find kernels that were compiled at run time

  bool operator==(const Kernels&) const = default;
};

/// An agent's own rows, `Stride` apart. A GPU interleaves the rows of a block's threads to avoid bank conflicts.
template <class L, u32 Stride = 1>
struct AgentMemory {
  using U = typename L::U;

  Row* base;
  U first;

  COGENS_INLINE Array<U, 4> load(const U& row) const { return load_row(base, at(row)); }
  COGENS_INLINE void store(const U& row, const Array<U, 4>& words) const { store_row(base, at(row), words); }

  /// One word of a row. For SIMD lanes it is a fraction of the code of a `load`.
  COGENS_INLINE U word(const U& row, int which) const {
    if constexpr (L::count == 1) {
      return load(row)[which];
    } else {
      return load_word(base, (at(row) << 2) + static_cast<u32>(which));
    }
  }

 private:
  COGENS_INLINE U at(const U& row) const { return Stride == 1 ? first + row : first + row * Stride; }
};

/// Everything outside its own registers that an agent may use.
template <class L, class Memory = AgentMemory<L>, class Stream = RandomStream<L>>
struct Site {
  Stream random;
  /// Splitting copies agents. A copy has new `random` numbers, but draws its data from the stream of its first
  /// ancestor.
  Stream lineage;
  Memory memory;
  const Row* tables;
  const Row* hot_tables;  ///< the same contents, as far as the footprint says, but maybe in faster memory
  AgentMemory<L> extra = {};
};

/// The values that a quantity may take. It is stored as a whole number of 2^-30 parts of this range.
struct ValueRange {
  float low, high;

  COGENS_INLINE float scale() const { return 0x1p30F / (high - low); }

  /// Whether x lies in the range, allowing for rounding. False for NaN.
  template <class F>
  COGENS_INLINE auto holds(const F& x) const {
    const float slack = 0x1p-16F * larger_magnitude(low, high);
    return both(low - slack < x, x < high + slack);
  }

  template <class F>
  COGENS_INLINE auto word(const F& x) const {
    return to_word((min(max(x, F(low)), F(high)) - low) * scale());
  }
};

/// Writes an agent's output columns in order.
template <class L>
struct ColumnWriter {
  u32* at;
  u32 stride;

  COGENS_INLINE void put(const typename L::U& word) {
    store_lanes(at, word);
    at += stride;
  }
  COGENS_INLINE void mean(const char* /*name*/, const typename L::F& value, float low, float high) {
    put(ValueRange{low, high}.word(value));
  }
};

/// Writes a record and hashes it, along with any further state that the learner hands to `hash`.
///
/// An agent can declare a column where it writes it, by calling `total` or `mean` in a function template `columns`. The
/// host calls that function with a ColumnList, to learn the names.
template <class L>
struct RecordWriter {
  ColumnWriter<L> columns;
  Hash<typename L::U> digest;

  COGENS_INLINE void hash(const typename L::U& word) { digest.add(word); }

  COGENS_INLINE void put(const typename L::U& word) {
    columns.put(word);
    hash(word);
  }

  /// A count, of which the total over all agents is reported.
  COGENS_INLINE void total(const char* /*name*/, const typename L::U& count) { put(count); }
  /// A number within a range, of which the mean is reported.
  COGENS_INLINE void mean(const char* /*name*/, const typename L::F& value, float low, float high) {
    put(ValueRange{low, high}.word(value));
  }

  /// An agent that goes on to the horizon has two outcomes: the one that it first passed, and the one in which it ends.
  /// The record begins with the second, and the hash covers the first, so the digest does not depend on how an agent is
  /// judged.
  COGENS_INLINE void put_outcome(const typename L::U& first_passed, const typename L::U& last) {
    columns.put(last);
    hash(first_passed);
  }

  /// A column that only says more of what an agent did, so that asking for it leaves the digest as it is.
  COGENS_INLINE void put_unhashed(const typename L::U& word) { columns.put(word); }

  COGENS_INLINE void close() {
    const auto words = digest.finish();
    columns.put(words.low);
    columns.put(words.high);
  }
};

/// A learner's agent: an object made of lane words and floats only, which is saved as it is between passes.
/// `compact` says that its rows and hot tables fit a GPU's shared memory. `advance` must leave a stopped agent as it
/// is, and give the same result however its steps are split between calls. An agent may have a `Prelude` (see
/// prelude.hpp), `Traits` (see population.hpp), a `scan` (see Scan), and a `change_task` if its study can have phases.
/// One whose learner has no curves leaves out `observe`.
template <class A>
concept LearningAgent = std::is_trivially_copyable_v<A> &&
                        requires(A agent, const typename A::Params params, Site<typename A::Lanes> site,
                                 Tracer<typename A::Lanes> trace, RecordWriter<typename A::Lanes> record) {
                          { A::footprint(params) } -> std::same_as<Footprint>;
                          { A::compact } -> std::convertible_to<bool>;
                          agent.start(params, site);
                          agent.advance(params, site, Steps{}, trace);
                          { agent.running(params) } -> std::same_as<typename A::Lanes::M>;
                          agent.finish(params, site, u32{}, record);
                        };

template <class A>
concept Scans = requires(A agent, const typename A::Params params, Site<typename A::Lanes> site) {
  agent.scan(params, site, u32{}, Scan{});
};

template <class A>
concept HasCurves = requires(A agent, const typename A::Params params, Site<typename A::Lanes> site,
                             ColumnWriter<typename A::Lanes> curves) { agent.observe(params, site, u32{}, curves); };

template <class A>
concept ChangesTask = requires(A agent, const typename A::Params params, Site<typename A::Lanes> site) {
  agent.change_task(params, site);
};

/// An agent whose steps are compiled without the tests for what its study lacks, such as a falling rate, regret or
/// recorded trials. That is worth doing for the shortest steps. Its other passes are those of `Agent`. Any `Options`
/// are further arguments of its template `advance`.
template <class Agent, class... Options>
struct Plain : Agent {
  static constexpr bool plain = true;

  template <class Site, class Trace>
  COGENS_INLINE void advance(const typename Agent::Params& params, const Site& site, Steps steps, Trace& trace) {
    Agent::template advance<false, Options...>(params, site, steps, trace);
  }
};

template <class Agent>
concept IsPlain = Agent::plain;

/// Calls `step(n, n % 4)` for the steps in a block of four, the span of one block of random words.
template <bool Unroll, class Step>
COGENS_INLINE void for_each_step(u32 block, Steps steps, const Step& step) {
  const u32 first = 4 * block;
#ifdef __CUDA_ARCH__  // a CPU predicts the loop, and gains nothing
  if (Unroll && steps.from <= first && first + 4 <= steps.to) {
    COGENS_UNROLL
    for (u32 word = 0; word < 4; ++word) step(first + word, word);
    return;
  }
#endif
  COGENS_GPU_UNROLL(1)
  for (u32 n = first < steps.from ? steps.from : first; n < min(first + 4, steps.to); ++n) step(n, n % 4);
}

}  // namespace cogens
