// The GPU's engine. Agents, queues and records stay on the device, and only their sums come back. A call makes the
// same few launches however many cells it serves.
//
// It is written in Thrust, with CUB behind `Collectives`, so that tests can build it for Thrust's host system.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_allocator.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/device_memory_resource.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "kernels/segments.hpp"

namespace cogens::gpu {

template <class T>
T* raw(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

/// `Collectives` has `sum(items, pieces, bounds, totals)`, where piece i runs from `bounds[i]` to `bounds[pieces + i]`.
/// `Stopwatch` adds up the device's time between each `start()` and `stop()`, until `take_seconds()`.
template <class Collectives, class Stopwatch>
class DeviceEngine final : public Engine {
 public:
  void load(Placement placement) override {
    placed_ = std::move(placement);
    std::size_t table_rows = 0;
    for (const Segment& segment : placed_.segments) table_rows += segment.table_rows;
    make_room(tables_, table_rows);
    std::vector<u32> owners;
    table_rows = 0;
    for (u32 i = 0; i < placed_.size(); ++i) {
      Segment& segment = placed_.segments[i];
      thrust::copy_n(segment.tables, segment.table_rows, thrust::device_pointer_cast(raw(tables_) + table_rows));
      segment.tables = raw(tables_) + table_rows;
      table_rows += segment.table_rows;
      owners.resize((placed_.bases[i] + segment.count + max_lanes - 1) / max_lanes, i);
    }
    owners.push_back(owners.back());  // a scan goes one past the end
    send(owners, owners_);
    send(placed_.bases, bases_);
    send(placed_.params, params_);
    make_room(pool_, placed_.pool_rows());
    make_room(out_, placed_.out_words());
    for (auto* words : {&queue_, &spare_, &before_}) make_room(*words, std::size_t{placed_.stride} + 1);
    make_room(kept_, placed_.size());
    fill_queues();
  }

  void start(u32 from, u32 to) override { run(Phase::start, placed_.slots(from, to), from); }

  std::vector<u32> advance(const std::vector<Turn>& turns) override {
    run(Phase::advance, turns);
    u32 end = 0;
    u32 advanced = 0;
    for (u32 i = 0; i < turns.size(); ++i) {
      if (turns[i].count > 0) end = placed_.bases[i] + turns[i].count;
      advanced += turns[i].count;
    }
    const auto flags = thrust::make_transform_iterator(zero(), GoesOn{map(), raw(out_)});
    thrust::exclusive_scan(policy(), flags, flags + end + 1, before_.begin());
    const CountKept count_kept{map(), raw(before_)};
    thrust::transform(policy(), zero(), zero() + placed_.size(), kept_.begin(), count_kept);
    std::vector<u32> kept = fetch(kept_, placed_.size());
    if (std::accumulate(kept.begin(), kept.end(), 0U) < advanced) {
      thrust::for_each_n(policy(), zero(), end, CloseUp{count_kept, raw(queue_), raw(spare_)});
      thrust::copy_n(policy(), spare_.begin(), end, queue_.begin());
    }
    return kept;
  }

  std::vector<Observation> observe(const std::vector<Turn>& turns) override {
    run(Phase::observe, turns);
    std::vector<Observation> observations(turns.size());
    for (u32 segment = 0; segment < turns.size(); ++segment) {
      const Turn& turn = turns[segment];
      if (turn.count == 0) continue;
      ask_for_sums(observations[segment].running, placed_.shape.curve_words, segment, 0, turn.running);
      ask_for_sums(observations[segment].stopped, placed_.shape.curve_words, segment, turn.running, turn.count);
    }
    deliver_sums();
    return observations;
  }

  std::vector<Scaled> split(const Stage& stage) override {
    const Segment& only = placed_.segments.front();
    const u32 rows = placed_.shape.kernels.slot_rows;
    fill_queues();
    run(Phase::observe, {{only.count, {stage.step, stage.step}}});
    const u32 groups = only.count / stage.group;
    make_room(factors_, groups);
    make_room(anchors_, only.count);
    thrust::transform(policy(), zero(), zero() + groups, factors_.begin(),
                      Resampling{only.key, only.first_agent, stage, raw(out_), raw(anchors_), raw(spare_)});
    thrust::for_each_n(policy(), zero(), only.count * rows, CopyFromParent{raw(pool_), raw(spare_), rows});
    return fetch(factors_, groups);
  }

  std::vector<Records> finish(const std::vector<Turn>& turns, bool with_words) override {
    fill_queues();
    run(Phase::finish, turns);
    std::vector<Records> records(turns.size());
    for (u32 segment = 0; segment < turns.size(); ++segment)
      ask_for_sums(records[segment].sums, placed_.shape.record_words, segment, 0, turns[segment].count);
    deliver_sums();
    count_times(records);
    count_outcomes(records);
    if (with_words) fetch_words(records);
    return records;
  }

  double take_kernel_seconds() override { return stopwatch_.take_seconds(); }

 private:
  using ScratchPool = thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                                        thrust::mr::new_delete_resource>;

  /// A block sums a piece, so a long column is cut up, and the host adds the pieces.
  static constexpr u32 piece_words = 16384;

  /// Thrust would otherwise allocate and free in every call, and freeing waits for the other worker's kernels.
  auto policy() { return thrust::device(scratch_); }

  static thrust::counting_iterator<u32> zero() { return thrust::counting_iterator<u32>(0); }
  SegmentMap map() { return {raw(owners_), raw(bases_), raw(passes_)}; }
  const u32* column(u32 index) { return raw(out_) + placed_.column_at(index, 0); }

  void fill_queues() { thrust::transform(policy(), zero(), zero() + placed_.stride, queue_.begin(), SlotAt{map()}); }

  void run(Phase phase, const std::vector<Turn>& turns, u32 position = 0) {
    const std::vector<Pass> passes = placed_.passes({raw(pool_), raw(queue_), raw(out_)}, turns, position);
    send(passes, passes_);
    stopwatch_.start();
    placed_.shape.kernels.run(phase,
                              {placed_.size(), {placed_.params.data(), passes.data()}, {raw(params_), raw(passes_)}});
    stopwatch_.stop();
  }

  /// Of positions `from`..`to`-1 in each of a segment's first `columns`.
  void ask_for_sums(std::vector<Sums>& sums, u32 columns, u32 segment, u32 from, u32 to) {
    sums.resize(columns);
    for (u32 i = 0; i < columns; ++i) {
      const auto at = static_cast<std::int64_t>(placed_.column_at(i, segment));
      for (u32 first = from; first < to; first += piece_words)
        pieces_.push_back({at + first, at + min(to, first + piece_words), &sums[i]});
    }
  }

  void deliver_sums() {
    const std::size_t count = pieces_.size();
    if (count == 0) return;
    std::vector<std::int64_t> bounds(2 * count);
    for (std::size_t i = 0; i < count; ++i) {
      bounds[i] = pieces_[i].begin;
      bounds[count + i] = pieces_[i].end;
    }
    send(bounds, bounds_);
    make_room(sums_, count);
    collectives_.sum(thrust::make_transform_iterator(column(0), ToSums{}), static_cast<int>(count), raw(bounds_),
                     raw(sums_));
    const std::vector<Sums> sums = fetch(sums_, count);
    for (std::size_t i = 0; i < count; ++i) *pieces_[i].total = *pieces_[i].total + sums[i];
    pieces_.clear();
  }

  auto make_keys(const SortKey& key) {
    return thrust::transform(policy(), zero(), zero() + placed_.stride, spare_.begin(), key);
  }

  void count_times(std::vector<Records>& records) {
    const auto keys_end = make_keys({map(), column(time_column), Bins::count, true});
    thrust::sort(policy(), spare_.begin(), keys_end);
    const auto ends = thrust::reduce_by_key(policy(), spare_.begin(), keys_end, thrust::constant_iterator<u32>(1),
                                            queue_.begin(), before_.begin());
    const std::vector<u32> keys = fetch(queue_, static_cast<std::size_t>(ends.first - queue_.begin()));
    const std::vector<u32> counts = fetch(before_, keys.size());
    for (std::size_t i = 0; i < keys.size() && keys[i] != SortKey::padding; ++i) {
      std::vector<u32>& bins = records[keys[i] / Bins::count].time_bins;
      bins.resize(keys[i] % Bins::count);
      bins.push_back(counts[i]);
    }
  }

  /// A stable sort leaves each outcome's lowest slots at the start of its run.
  void count_outcomes(std::vector<Records>& records) {
    const Shape& shape = placed_.shape;
    const u32 keys = placed_.size() * shape.outcomes;
    const auto keys_end = make_keys({map(), column(outcome_column), shape.outcomes, false});
    thrust::sequence(policy(), queue_.begin(), queue_.end());
    thrust::stable_sort_by_key(policy(), spare_.begin(), keys_end, queue_.begin());
    make_room(starts_, keys + 1);
    make_room(outcomes_, keys);
    thrust::lower_bound(policy(), spare_.begin(), keys_end, zero(), zero() + keys + 1, starts_.begin());
    thrust::transform(
        policy(), zero(), zero() + keys, outcomes_.begin(),
        CountOutcome{map(), raw(starts_), raw(queue_), column(shape.record_words - 2), column(shape.record_words - 1)});
    const std::vector<OutcomeCount> found = fetch(outcomes_, keys);
    for (u32 key = 0; key < keys; ++key) records[key / shape.outcomes].outcomes.push_back(found[key]);
  }

  void fetch_words(std::vector<Records>& records) {
    const std::vector<u32> words = fetch(out_, placed_.column_at(placed_.shape.record_words, 0));
    for (u32 segment = 0; segment < records.size(); ++segment) {
      std::vector<u32>& own = records[segment].words;
      for (u32 i = 0; i < placed_.shape.record_words; ++i) {
        const u32* const first = &words[placed_.column_at(i, segment)];
        own.insert(own.end(), first, first + placed_.segments[segment].count);
      }
    }
  }

  /// The contents are not kept, and the old memory is freed first.
  template <class T>
  static void make_room(thrust::device_vector<T>& vector, std::size_t size) {
    if (size <= vector.size()) return;
    vector = thrust::device_vector<T>();
    vector.resize(size + size / 16);
  }

  template <class T>
  static void send(const std::vector<T>& from, thrust::device_vector<T>& to) {
    make_room(to, from.size());
    thrust::copy_n(from.data(), from.size(), to.data());
  }

  template <class T>
  static std::vector<T> fetch(const thrust::device_vector<T>& from, std::size_t count) {
    std::vector<T> to(count);
    thrust::copy_n(from.data(), count, to.data());
    return to;
  }

  struct Piece {
    std::int64_t begin, end;
    Sums* total;
  };

  Placement placed_;  ///< its tables are the device's
  std::vector<Piece> pieces_;
  Collectives collectives_;
  Stopwatch stopwatch_;
  ScratchPool scratch_pool_;
  thrust::mr::allocator<char, ScratchPool> scratch_{&scratch_pool_};
  thrust::device_vector<Row> tables_, params_, pool_;
  thrust::device_vector<Pass> passes_;
  thrust::device_vector<u32> owners_, bases_, queue_, spare_, before_, kept_, out_, starts_, anchors_;
  thrust::device_vector<std::int64_t> bounds_;
  thrust::device_vector<Scaled> factors_;
  thrust::device_vector<Sums> sums_;
  thrust::device_vector<OutcomeCount> outcomes_;
};

}  // namespace cogens::gpu
