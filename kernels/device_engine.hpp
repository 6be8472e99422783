// The GPU's engine. Agents, queues and records stay on the device, and only their sums come back.
//
// It is written in Thrust, with CUB behind `Collectives`, so that tests can build it for Thrust's host system.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_allocator.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/device_memory_resource.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/partition.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "cogens/engine.hpp"

namespace cogens::gpu {

struct IsSet {
  COGENS_INLINE bool operator()(u32 flag) const { return flag != 0; }
};

struct ToSums {
  COGENS_INLINE Sums operator()(u32 word) const { return Sums::of(word); }
};

struct ToBin {
  COGENS_INLINE int operator()(u32 time) const { return static_cast<int>(Bins::of(time)); }
};

/// Reads an outcome's count and examples off the slots, once they are sorted by outcome.
struct CountOutcome {
  const u32* starts;  ///< of each outcome's run of slots, and their end
  const u32* slots;
  const u32* hash_low;
  const u32* hash_high;

  COGENS_INLINE OutcomeCount operator()(u32 outcome) const {
    OutcomeCount found{};
    found.count = starts[outcome + 1] - starts[outcome];
    for (u32 i = 0; i < examples_kept && i < found.count; ++i) {
      const u32 slot = slots[starts[outcome] + i];
      found.slots[static_cast<int>(i)] = slot;
      found.hashes[static_cast<int>(i)] = {hash_high[slot], hash_low[slot]};
    }
    return found;
  }
};

/// Fills a row of the pool from the same row of its slot's parent, which no one writes.
struct CopyFromParent {
  Row* pool;
  const u32* parents;
  u32 slot_rows;

  COGENS_INLINE void operator()(u32 row) const {
    const u32 slot = row / slot_rows;
    if (parents[slot] != slot) store_row(pool, row, load_row(pool, parents[slot] * slot_rows + row % slot_rows));
  }
};

template <class T>
T* raw(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

/// `Collectives` has `sum(items, count, total)` and `histogram(bins, count, counts)`, whose results stay on the device.
template <class Collectives>
class DeviceEngine final : public Engine {
 public:
  DeviceEngine(const EngineSpec& spec, const Kernels& kernels, const void* params)
      : spec_(spec),
        kernels_(kernels),
        params_(params),
        device_params_(static_cast<const char*>(params), static_cast<const char*>(params) + kernels.params_bytes),
        tables_(spec.tables, spec.tables + spec.table_rows),
        pool_(std::size_t{spec.capacity} * kernels.slot_rows),
        queue_(spec.stride()),
        spare_(2 * std::size_t{spec.stride()}),
        out_(spec.out_words()),
        sums_(spec.record_words + 2 * spec.curve_words),
        bins_(Bins::count),
        starts_(spec.outcomes + 1),
        outcomes_(spec.outcomes) {}

  void start(u64 first_agent, u32 from, u32 to) override {
    first_agent_ = first_agent;
    thrust::sequence(policy(), queue_.begin() + from, queue_.begin() + to, from);
    run(Phase::start, to - from, {}, from);
  }

  u32 advance(u32 running, Steps steps) override {
    run(Phase::advance, running, steps);
    const auto stopped = spare_.begin() + spec_.stride();
    const auto ends = thrust::stable_partition_copy(policy(), queue_.begin(), queue_.begin() + running, out_.begin(),
                                                    spare_.begin(), stopped, IsSet{});
    const auto kept = static_cast<u32>(ends.first - spare_.begin());
    if (kept < running) {
      thrust::copy(policy(), spare_.begin(), ends.first, queue_.begin());
      thrust::copy(policy(), stopped, ends.second, queue_.begin() + kept);
    }
    return kept;
  }

  Observation observe(u32 running, u32 watched, u32 step) override {
    run(Phase::observe, watched, {step, step});
    const u32 words = spec_.curve_words;
    for (u32 i = 0; i < words; ++i) {
      sum(column(i), running, i);
      sum(column(i) + running, watched - running, words + i);
    }
    const std::vector<Sums> sums = fetch(sums_, 2 * words);
    return {{sums.begin(), sums.begin() + words}, {sums.begin() + words, sums.end()}};
  }

  std::vector<Scaled> split(u32 count, const Stage& stage) override {
    thrust::sequence(policy(), queue_.begin(), queue_.end());
    run(Phase::observe, count, {stage.step, stage.step});
    const u32 groups = count / stage.group;
    anchors_.resize(count);
    factors_.resize(groups);
    const thrust::counting_iterator<u32> zero(0);
    thrust::transform(policy(), zero, zero + groups, factors_.begin(),
                      Resampling{spec_.key, first_agent_, stage, column(0), raw(anchors_), raw(spare_)});
    thrust::for_each_n(policy(), zero, count * kernels_.slot_rows,
                       CopyFromParent{raw(pool_), raw(spare_), kernels_.slot_rows});
    return fetch(factors_, groups);
  }

  Records finish(u32 count, u32 horizon, bool with_words) override {
    thrust::sequence(policy(), queue_.begin(), queue_.end());
    run(Phase::finish, count, {horizon, horizon});
    for (u32 i = 0; i < spec_.record_words; ++i) sum(column(i), count, i);
    collectives_.histogram(thrust::make_transform_iterator(column(time_column), ToBin{}), count, raw(bins_));
    count_outcomes(count);

    Records records{fetch(sums_, spec_.record_words), fetch(bins_, Bins::count), fetch(outcomes_, spec_.outcomes), {}};
    if (with_words) {
      records.words.resize(std::size_t{spec_.record_words} * count);
      for (u32 i = 0; i < spec_.record_words; ++i) {
        thrust::copy_n(thrust::device_pointer_cast(column(i)), count, records.words.data() + std::size_t{i} * count);
      }
    }
    return records;
  }

 private:
  using ScratchPool = thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                                        thrust::mr::new_delete_resource>;

  /// Thrust would otherwise allocate and free in every call, and freeing waits for the other worker's kernels.
  auto policy() { return thrust::device(scratch_); }

  const u32* column(u32 index) { return raw(out_) + std::size_t{index} * spec_.stride(); }

  void run(Phase phase, u32 count, Steps steps = {}, u32 position = 0) {
    const Pass pass{spec_.key,    raw(tables_), raw(pool_),     raw(queue_) + position, raw(out_),
                    first_agent_, count,        spec_.stride(), kernels_.slot_rows,     steps};
    passes_.assign(&pass, &pass + 1);
    kernels_.run(phase, {1, {params_, &pass}, {raw(device_params_), raw(passes_)}});
  }

  void sum(const u32* words, u32 count, u32 result) {
    collectives_.sum(thrust::make_transform_iterator(words, ToSums{}), count, raw(sums_) + result);
  }

  /// A stable sort by outcome leaves each outcome's lowest slots at the start of its run.
  void count_outcomes(u32 count) {
    static_assert(outcome_column == 0);
    const auto keys_end = thrust::copy_n(policy(), out_.begin(), count, spare_.begin());
    thrust::stable_sort_by_key(policy(), spare_.begin(), keys_end, queue_.begin());
    const thrust::counting_iterator<u32> outcome(0);
    thrust::lower_bound(policy(), spare_.begin(), keys_end, outcome, outcome + spec_.outcomes + 1, starts_.begin());
    thrust::transform(
        policy(), outcome, outcome + spec_.outcomes, outcomes_.begin(),
        CountOutcome{raw(starts_), raw(queue_), column(spec_.record_words - 2), column(spec_.record_words - 1)});
  }

  template <class T>
  static std::vector<T> fetch(const thrust::device_vector<T>& from, u32 count) {
    std::vector<T> to(count);
    thrust::copy_n(from.data(), count, to.data());
    return to;
  }

  EngineSpec spec_;
  Kernels kernels_;
  const void* params_;
  thrust::device_vector<char> device_params_;
  thrust::device_vector<Pass> passes_;
  u64 first_agent_ = 0;
  Collectives collectives_;
  ScratchPool scratch_pool_;
  thrust::mr::allocator<char, ScratchPool> scratch_{&scratch_pool_};
  thrust::device_vector<Row> tables_, pool_;
  thrust::device_vector<u32> queue_, spare_, out_, anchors_;
  thrust::device_vector<Scaled> factors_;
  thrust::device_vector<Sums> sums_;
  thrust::device_vector<u32> bins_, starts_;
  thrust::device_vector<OutcomeCount> outcomes_;
};

}  // namespace cogens::gpu
