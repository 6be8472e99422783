#include "cpu/host_engine.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

namespace cogens {
namespace {

Sums sum_of(std::span<const u32> words) {
  Sums sums;
  for (const u32 word : words) sums = sums + Sums::of(word);
  return sums;
}

}  // namespace

void HostEngine::load(Placement placement) {
  placed_ = std::move(placement);
  pool_.resize(placed_.pool_rows);
  queue_.resize(placed_.stride);
  stopped_.resize(placed_.stride);
  out_.resize(placed_.out_words());
  fill_queues();
}

std::vector<u32> HostEngine::advance(const std::vector<Turn>& turns) {
  run(Phase::advance, turns);
  std::vector<u32> running;
  for (u32 segment = 0; segment < turns.size(); ++segment) {
    const std::span<const u32> goes_on = column(0, segment, turns[segment].count);
    u32* const queue = &queue_[placed_.bases[segment]];
    u32 kept = 0;
    for (u32 position = 0; position < goes_on.size(); ++position) {  // branch-free, since who stops is random
      const u32 slot = queue[position];
      queue[kept] = stopped_[position - kept] = slot;
      kept += goes_on[position];
    }
    std::copy_n(stopped_.begin(), goes_on.size() - kept, queue + kept);
    running.push_back(kept);
  }
  return running;
}

std::vector<Observation> HostEngine::observe(const std::vector<Turn>& turns) {
  run(Phase::observe, turns);
  std::vector<Observation> observations(turns.size());
  for (u32 segment = 0; segment < turns.size(); ++segment) {
    const Turn& turn = turns[segment];
    const u32 words = turn.count > 0 ? placed_.shape.curve_words : 0;
    Observation& sums = observations[segment] = {std::vector<Sums>(words), std::vector<Sums>(words)};
    for (u32 i = 0; i < words; ++i) {
      sums.running[i] = sum_of(column(i, segment, turn.running));
      sums.stopped[i] = sum_of(column(i, segment, turn.count).subspan(turn.running));
    }
  }
  return observations;
}

std::vector<Scaled> HostEngine::split(const Stage& stage) {
  const Segment& only = placed_.segments.front();
  fill_queues();
  run(Phase::observe, {{only.count, {stage.step, stage.step}}});
  anchors_.resize(only.count);
  std::vector<u32>& parents = stopped_;
  const Resampling resample{only.key, only.first_agent, stage, out_.data(), anchors_.data(), parents.data()};
  std::vector<Scaled> factors(only.count / stage.group);
  for (u32 group = 0; group < factors.size(); ++group) factors[group] = resample(group);
  const std::size_t rows = placed_.shape.kernels.slot_rows;
  for (u32 slot = 0; slot < only.count; ++slot) {
    if (parents[slot] != slot) std::copy_n(&pool_[parents[slot] * rows], rows, &pool_[slot * rows]);
  }
  return factors;
}

std::vector<Records> HostEngine::finish(const std::vector<Turn>& turns, bool with_words) {
  fill_queues();
  run(Phase::finish, turns);
  std::vector<Records> records;
  records.reserve(turns.size());
  for (u32 segment = 0; segment < turns.size(); ++segment) records.push_back(records_of(segment, with_words));
  return records;
}

Records HostEngine::records_of(u32 segment, bool with_words) const {
  const Shape& shape = placed_.shape;
  const u32 count = placed_.segments[segment].count;
  const auto words_of = [&](u32 index) { return column(index, segment, count); };
  Records records{{},
                  std::vector<u32>(Bins::of(std::ranges::max(words_of(time_column))) + 1),
                  std::vector<OutcomeCount>(shape.outcomes),
                  std::vector<u32>(shape.first_passed_column > 0 ? shape.outcomes : 0),
                  {}};
  for (u32 i = 0; i < shape.record_words; ++i) {
    const std::span<const u32> words = words_of(i);
    records.sums.push_back(sum_of(words));
    if (with_words) records.words.insert(records.words.end(), words.begin(), words.end());
  }
  for (const u32 time : words_of(time_column)) ++records.time_bins[Bins::of(time)];
  for (u32 slot = 0; slot < count; ++slot) {
    OutcomeCount& outcome = records.outcomes.at(words_of(outcome_column)[slot]);
    if (outcome.count < examples_kept) {
      const auto i = static_cast<int>(outcome.count);
      outcome.slots[i] = slot;
      outcome.hashes[i] = {words_of(shape.record_words - 1)[slot], words_of(shape.record_words - 2)[slot]};
    }
    ++outcome.count;
    if (shape.first_passed_column > 0) ++records.first_passed.at(words_of(shape.first_passed_column)[slot]);
  }
  return records;
}

void HostEngine::fill_queues() {
  for (const u32 base : placed_.bases) std::iota(queue_.begin() + base, queue_.end(), 0);
}

void HostEngine::run(Phase phase, const std::vector<Turn>& turns) {
  std::vector<Pass> passes = placed_.passes({pool_.data(), queue_.data(), out_.data()}, turns);
  passes.front().trace = trace_;
  const Launch::Arrays arrays{placed_.params.data(), passes.data()};
  const auto start = std::chrono::steady_clock::now();
  placed_.shape.kernels.run(phase, {placed_.size(), arrays, arrays});
  kernel_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::span<const u32> HostEngine::column(u32 index, u32 segment, u32 count) const {
  return std::span(out_).subspan(placed_.column_at(index, segment), count);
}

}  // namespace cogens
