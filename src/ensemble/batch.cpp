#include "ensemble/batch.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/fits.hpp"

namespace cogens {
namespace {

/// Chooses how many steps each pass takes, which changes the speed and nothing else.
///
/// An agent that stops idles its lane for the rest of the pass. If a share h of agents stop each step, a pass of n
/// steps wastes h n / 2 of its work and spends `cost` / n on refilling, which is least at n = √(2 cost / h).
class Pacer {
 public:
  Pacer(const Model& model, double refill)
      : stops_(model.stops), cost_(refill / model.step_cost), longest_(std::max(shortest, 4096 / model.step_cost)) {}

  [[nodiscard]] Steps next(u32 from, u32 limit) const {
    // No pass outlasts a quarter of the time so far, since agents may begin to stop at any moment.
    const double best = std::min(std::sqrt(2 * cost_ * exposure_ / std::max(stopped_, 1e-9)), from / 4.0);
    const auto length = static_cast<u64>(stops_ ? std::clamp(best, shortest, longest_) : longest_);
    const u64 to = (from + length) / 4 * 4;  // a block of random words serves four steps
    return {from, to + length / 2 < limit ? static_cast<u32>(to) : limit};
  }

  void record(Steps steps, u32 before, u32 after) {
    exposure_ = exposure_ / 2 + 1.0 * before * (steps.to - steps.from);
    stopped_ = stopped_ / 2 + (before - after);
  }

 private:
  static constexpr double shortest = 16;

  bool stops_;
  double cost_;
  double longest_;                     // so that an interruption is noticed soon
  double exposure_ = 0, stopped_ = 0;  // recent agent-steps, and the stops among them
};

/// Builds the curves. A stopped agent is observed once more, at the next mark, and counts with that value ever after.
class CurveRecorder {
 public:
  CurveRecorder(u32 agents, std::size_t quantities) : watched_(agents), settled_(quantities) {}

  MarkTally observe(Engine& engine, u32 running, u32 step) {
    if (watched_ == 0) return {0, settled_};
    const Observation observation = engine.observe(running, watched_, step);
    watched_ = running;
    MarkTally mark{running, {}};
    for (std::size_t i = 0; i < settled_.size(); ++i) {
      settled_[i] += Moments(observation.stopped[i]);
      mark.quantities.push_back(Moments(observation.running[i]) += settled_[i]);
    }
    return mark;
  }

 private:
  u32 watched_;
  std::vector<Moments> settled_;
};

/// Each group's estimate is the product of its stages' factors.
class GroupEstimates {
 public:
  void multiply(const std::vector<Scaled>& factors) {
    products_.resize(factors.size(), {1, 0});
    for (std::size_t i = 0; i < factors.size(); ++i) {
      int exponent = 0;
      products_[i].mantissa = std::frexp(products_[i].mantissa * factors[i].mantissa, &exponent);
      products_[i].exponent += exponent + factors[i].exponent;
    }
  }

  void add_to(Tally& tally) const {
    for (const Scaled& product : products_) tally.add_group(product);
  }

 private:
  std::vector<Scaled> products_;
};

void add_records(Records records, Batch& batch) {
  Tally& tally = batch.tally;
  tally.agents = batch.count;
  for (const Sums& sums : records.sums) tally.record.emplace_back(sums);
  tally.time_bins.assign(records.time_bins.begin(), records.time_bins.end());
  for (u32 outcome = 0; outcome < records.outcomes.size(); ++outcome) {
    const OutcomeCount& found = records.outcomes[outcome];
    if (found.count == 0) continue;
    OutcomeTally& kept = tally.outcomes[outcome];
    kept.count = found.count;
    for (int i = 0; i < static_cast<int>(std::min(found.count, examples_kept)); ++i) {
      kept.examples.push_back(
          {batch.first_agent + found.slots[i], u64{found.hashes[i].high} << 32 | found.hashes[i].low});
    }
  }
  batch.words = std::move(records.words);
}

}  // namespace

bool run_batch(const Cell& cell, Engine& engine, const PassCosts& costs, bool with_words, const PassMonitor& monitor,
               Batch& batch) {
  const u32 horizon = cell.model.horizon;
  Pacer pacer(cell.model, costs.refill);
  u32 running = batch.count;
  u32 step = 0;
  const auto remaining = [&] { return running * (1 - 1.0 * step / horizon); };
  const auto advance_to = [&](u32 limit) {
    while (running > 0 && step < limit) {
      const Steps steps = pacer.next(step, limit);
      const u32 before = running;
      const double remaining_before = remaining();
      running = engine.advance(running, steps);
      step = steps.to;
      pacer.record(steps, before, running);
      const u64 taken = cell.model.self_paced ? 0 : u64{before + running} * (steps.to - steps.from) / 2;
      if (!monitor(taken, remaining_before - remaining())) return false;
    }
    return true;
  };

  for (u32 from = 0; from < batch.count; from += costs.start_slice) {
    engine.start(batch.first_agent, from, std::min(from + costs.start_slice, batch.count));
    if (!monitor(0, 0)) return false;
  }
  CurveRecorder curves(batch.count, cell.model.curves.size());
  GroupEstimates estimates;
  for (const u32 mark : cell.marks) {
    if (!advance_to(mark)) return false;
    if (cell.group == 0) {
      batch.tally.marks.push_back(curves.observe(engine, running, mark));
    } else {
      const double remaining_before = remaining();
      estimates.multiply(engine.split(batch.count, {mark, cell.group, false}));
      step = mark;
      running = engine.advance(batch.count, {mark, mark});  // only to queue those that run
      monitor(0, remaining_before - remaining());
    }
  }
  if (!advance_to(horizon)) return false;
  if (cell.group > 0) estimates.multiply(engine.split(batch.count, {horizon, cell.group, true}));
  estimates.add_to(batch.tally);
  const std::optional<FitPlan>& fits = cell.model.fits;
  add_records(engine.finish(batch.count, horizon, with_words || fits), batch);
  for (u32 slot = 0; fits && slot < batch.count; ++slot)
    add_fit(cell.model, *fits, batch.first_agent + slot, batch.record(slot), batch.tally.fits);
  if (cell.model.self_paced) monitor(static_cast<u64>(batch.tally.record[steps_column].sum), 0);
  return true;
}

}  // namespace cogens
