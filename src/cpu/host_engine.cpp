#include "cpu/host_engine.hpp"

#include <algorithm>
#include <numeric>

namespace cogens {
namespace {

Sums sum_of(std::span<const u32> words) {
  Sums sums;
  for (const u32 word : words) sums = sums + Sums::of(word);
  return sums;
}

}  // namespace

HostProgram compiled_program(const Model& model, Target target) {
  const Kernels kernels = model.kernels(target, model.params.get());
  return {[kernels, params = model.params](Phase phase, const Pass& pass) {
            kernels.run(phase, {1, {params.get(), &pass}, {params.get(), &pass}});
          },
          kernels.slot_rows};
}

HostEngine::HostEngine(const EngineSpec& spec, HostProgram program)
    : spec_(spec),
      program_(std::move(program)),
      pool_(std::size_t{spec.capacity} * program_.slot_rows),
      queue_(spec.stride()),
      stopped_(spec.stride()),
      out_(spec.out_words()) {}

void HostEngine::start(u64 first_agent, u32 from, u32 to) {
  first_agent_ = first_agent;
  std::iota(queue_.begin() + from, queue_.begin() + to, from);
  run(Phase::start, to - from, {}, from);
}

u32 HostEngine::advance(u32 running, Steps steps) {
  run(Phase::advance, running, steps);
  u32 kept = 0;
  for (u32 position = 0; position < running; ++position) {  // branch-free, since who stops is random
    const u32 slot = queue_[position];
    queue_[kept] = stopped_[position - kept] = slot;
    kept += out_[position];
  }
  std::copy_n(stopped_.begin(), running - kept, queue_.begin() + kept);
  return kept;
}

Observation HostEngine::observe(u32 running, u32 watched, u32 step) {
  run(Phase::observe, watched, {step, step});
  Observation observation;
  for (u32 i = 0; i < spec_.curve_words; ++i) {
    observation.running.push_back(sum_of(column(i, running)));
    observation.stopped.push_back(sum_of(column(i, watched).subspan(running)));
  }
  return observation;
}

std::vector<Scaled> HostEngine::split(u32 count, const Stage& stage) {
  std::iota(queue_.begin(), queue_.end(), 0);
  run(Phase::observe, count, {stage.step, stage.step});
  anchors_.resize(count);
  std::vector<u32>& parents = stopped_;
  const Resampling resample{spec_.key, first_agent_, stage, out_.data(), anchors_.data(), parents.data()};
  std::vector<Scaled> factors(count / stage.group);
  for (u32 group = 0; group < factors.size(); ++group) factors[group] = resample(group);
  const std::size_t rows = program_.slot_rows;
  for (u32 slot = 0; slot < count; ++slot) {
    if (parents[slot] != slot) std::copy_n(&pool_[parents[slot] * rows], rows, &pool_[slot * rows]);
  }
  return factors;
}

Records HostEngine::finish(u32 count, u32 horizon, bool with_words) {
  std::iota(queue_.begin(), queue_.end(), 0);
  run(Phase::finish, count, {horizon, horizon});
  Records records{{}, std::vector<u32>(Bins::count), std::vector<OutcomeCount>(spec_.outcomes), {}};
  for (u32 i = 0; i < spec_.record_words; ++i) {
    const std::span<const u32> words = column(i, count);
    records.sums.push_back(sum_of(words));
    if (with_words) records.words.insert(records.words.end(), words.begin(), words.end());
  }
  for (const u32 time : column(time_column, count)) ++records.time_bins[Bins::of(time)];
  for (u32 slot = 0; slot < count; ++slot) {
    OutcomeCount& outcome = records.outcomes[column(outcome_column, count)[slot]];
    if (outcome.count < examples_kept) {
      const auto i = static_cast<int>(outcome.count);
      outcome.slots[i] = slot;
      outcome.hashes[i] = {column(spec_.record_words - 1, count)[slot], column(spec_.record_words - 2, count)[slot]};
    }
    ++outcome.count;
  }
  return records;
}

void HostEngine::run(Phase phase, u32 count, Steps steps, u32 position) {
  program_.run(phase, {spec_.key, spec_.tables, pool_.data(), queue_.data() + position, out_.data(), first_agent_,
                       count, spec_.stride(), program_.slot_rows, steps, trace_});
}

std::span<const u32> HostEngine::column(u32 index, u32 count) const {
  return std::span(out_).subspan(std::size_t{index} * spec_.stride(), count);
}

}  // namespace cogens
