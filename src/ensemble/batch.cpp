#include "ensemble/batch.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <span>

#include "ensemble/pacer.hpp"
#include "results/trial_rows.hpp"
#include "statistics/passages.hpp"

namespace cogens {
namespace {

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

/// The state of one batch while it runs. It says which pass it needs next, and is told the result. On a GPU that comes
/// a few passes later, so it may ask for passes and marks that turn out to have no agents.
class BatchRun {
  using Among = PassRequest::Among;

 public:
  BatchRun(std::shared_ptr<const Cell> cell, Batch& batch, std::optional<Target> target, const PassCosts& costs)
      : cell_(std::move(cell)),
        batch_(&batch),
        bound_(bind_program(*cell_, batch.part, target)),
        pacer_(cell_->program, cell_->program.stops || splits(), costs),
        running_(batch.count),
        watched_(batch.count),
        settled_(cell_->schema->curves.size()) {
    if (batch.part != Part::pilot) marks_ = splits() ? std::span(cell_->rare().stages) : cell_->marks;
  }

  [[nodiscard]] bool splits() const { return batch_->part == Part::split; }
  [[nodiscard]] bool needs_words() const { return reads_records() || trials().steps > 0; }
  [[nodiscard]] bool reads_records() const {
    return cell_->program.judge ||
           std::ranges::any_of(cell_->analyses, [](const Analysis& each) { return each.read_record != nullptr; });
  }
  [[nodiscard]] Signature signature() const { return signature_of(*cell_, batch_->part, bound_.kernels); }
  [[nodiscard]] Segment segment() const { return segment_of(*cell_, bound_, first_agent(), batch_->count); }
  /// The work that is left, where one agent's whole run counts as 1.
  [[nodiscard]] double remaining() const { return running_ * (1 - 1.0 * step_ / horizon()); }

  /// The next piece of the scans that are due; no agents once they are done.
  PassRequest take_scan(Scan::Before before) {
    const bool stepping = before == Scan::Before::step;
    if (stepping && (running_ == 0 || step_ >= next_stop())) return {};
    if (before == Scan::Before::start && started_ == batch_->count) return {};
    if (scan_.before != before || scanned_at_ != step_) scan_ = {before};
    scanned_at_ = step_;
    const ScanPlan& plan = bound_.scans;
    if (scan_.points.to == plan.points && plan.points > 0) scan_ = {before, scan_.round + 1};
    if (scan_.round >= plan.rounds(before, step_)) return {};
    scan_.points = {scan_.points.to, std::min(plan.points, scan_.points.to + pacer_.longest())};
    return {.count = stepping ? running_ : batch_->count,
            .steps = {step_, step_},
            .among = stepping ? Among::running : Among::all,
            .scan = scan_};
  }

  /// Up to `most` of the agents that have not been started.
  PassRequest take_start(u32 most) {
    const u32 first = std::exchange(started_, std::min(batch_->count, started_ + most));
    return {.count = started_ - first,
            .steps = {step_, step_},
            .first = first,
            .scan = {.round = bound_.scans.rounds_before_start}};
  }

  /// If the next phase is due, gives the engine its task and returns true. The agents must then be started again.
  bool change_task(Engine& engine, u32 segment) {
    if (bound_.later_tasks.empty()) return false;
    const Task& task = bound_.later_tasks.front();
    if (task.start >= horizon() || (running_ > 0 && step_ < task.start)) return false;
    engine.set_task(segment, task.params.get(), task.first_row);
    bound_.later_tasks = bound_.later_tasks.subspan(1);
    step_ = task.start;
    started_ = 0;
    return true;
  }

  /// The curves among the recorded trials are observed after every step.
  [[nodiscard]] PassRequest trial_observation(const PassRequest& advanced) const {
    return records_curves(advanced.steps.from) ? PassRequest{advanced.count, {step_, step_}} : PassRequest{};
  }

  PassRequest take_advance() {
    const u32 limit = bound_.scans.reach(step_, records_curves(step_) ? std::min(step_ + 1, next_stop()) : next_stop());
    if (running_ == 0 || step_ >= limit) return {};
    const Steps steps = pacer_.next(step_, limit);
    step_ = steps.to;
    return {running_, steps, Among::running};
  }

  /// Returns about how many steps were taken.
  u64 advanced(const PassRequest& request, Advanced told) {
    if (request.count == 0) return 0;
    assert(told.running + told.stopped <= request.count && request.steps.to <= horizon());
    pacer_.record(request.steps, told);
    running_ = told.running;
    if (cell_->program.self_paced) return 0;
    return (u64{2} * told.running + told.stopped) * (request.steps.to - request.steps.from) / 2;
  }

  [[nodiscard]] bool at_mark() const {
    return !marks_.empty() && (running_ == 0 || (step_ == marks_.front() && !cell_->program.self_paced));
  }

  PassRequest take_observation() {
    if (!at_mark()) return {};
    const u32 mark = marks_.front();
    const bool afterwards = cell_->program.self_paced;
    marks_ = marks_.subspan(running_ == 0 && !afterwards ? marks_.size() : 1);
    return {watched_, {mark, mark}, afterwards ? Among::all : Among::watched};
  }

  /// A stopped agent is observed once more, at the next mark, and counts with that value ever after.
  void observed(const PassRequest& request, const Observation& observation) {
    std::vector<MarkTally>& marks = batch_->tally.marks;
    if (request.count == 0 || (!marks.empty() && marks.back().running == 0)) return;
    marks.push_back(cell_->program.self_paced ? observed_afterwards(observation.stopped) : observed_now(observation));
    if (marks.back().running == 0) marks_ = {};
  }

  /// The batch must be the engine's only one.
  void split(Engine& engine) {
    step_ = marks_.front();
    marks_ = marks_.subspan(1);
    estimates_.multiply(engine.split({step_, cell_->rare().group, false}));
    running_ = batch_->count;
    // This takes no step, and only queues the agents that run.
    engine.advance({{running_, {step_, step_}}},
                   [this](const std::vector<Advanced>& told) { running_ = told[0].running; });
  }

  void split_last(Engine& engine) {
    estimates_.multiply(engine.split({horizon(), cell_->rare().group, true}));
    estimates_.add_to(batch_->tally);
  }

  [[nodiscard]] PassRequest last_request() const { return {batch_->count, {horizon(), horizon()}}; }

  /// Returns the steps that `advanced` could not tell.
  u64 finished(Records records) {
    Tally& tally = batch_->tally;
    assert(records.sums.size() == cell_->schema->record_words() && (running_ == 0 || step_ == horizon()));
    tally.agents = batch_->count;
    for (const Sums& sums : records.sums) tally.record.emplace_back(sums);
    tally_passages(*cell_, records.passages, tally);
    for (u32 outcome = 0; outcome < records.outcomes.size(); ++outcome) {
      const OutcomeCount& found = records.outcomes[outcome];
      if (found.count == 0) continue;
      OutcomeTally& kept = tally.outcomes[outcome];
      kept.count = found.count;
      for (int i = 0; i < static_cast<int>(std::min(found.count, examples_kept)); ++i)
        kept.examples.push_back(
            {first_agent() + found.slots[i], u64{found.hashes[i].high} << 32 | found.hashes[i].low});
    }
    batch_->words = std::move(records.words);
    if (reads_records()) read_records();
    if (trials().steps > 0) {
      batch_->trials = std::move(records.trials);
      const std::span<const u32> steps =
          std::span(batch_->words).subspan(std::size_t{steps_column} * batch_->count, batch_->count);
      tally.trial_sum = complete_trials(*cell_, steps, batch_->trials);
    }
    return cell_->program.self_paced ? static_cast<u64>(tally.record[steps_column].sum) : 0;
  }

 private:
  MarkTally observed_now(const Observation& observation) {
    MarkTally mark{running_, {}};
    mark.quantities.reserve(settled_.size());
    for (std::size_t i = 0; i < settled_.size(); ++i) {
      settled_[i] += Moments(observation.stopped[i]);
      mark.quantities.push_back(Moments(observation.running[i]) += settled_[i]);
    }
    watched_ = running_;
    return mark;
  }

  static MarkTally observed_afterwards(const std::vector<Sums>& sums) {
    MarkTally mark{sums.back().sum, {}};
    for (const Sums& column : sums) mark.quantities.emplace_back(column);
    return mark;
  }

  /// The host may judge an agent otherwise than its kernel did, so it counts the outcomes again.
  void read_records() {
    Tally& tally = batch_->tally;
    tally.outcomes.clear();
    tally.record[outcome_column] = {};
    for (u32 slot = 0; slot < batch_->count; ++slot) {
      const u64 agent = first_agent() + slot;
      std::vector<u32> record = batch_->record(slot);
      if (cell_->program.judge) record[outcome_column] = cell_->program.judge(agent, record);
      const u32 outcome = batch_->words[slot] = record[outcome_column];
      tally.record[outcome_column] += Moments(Sums::of(outcome));
      OutcomeTally& kept = tally.outcomes[outcome];
      if (++kept.count <= examples_kept) kept.examples.push_back({agent, digest_in(record)});
      for (const Analysis& analysis : cell_->analyses) {
        if (analysis.read_record && batch_->part == Part::plain)
          analysis.read_record(*cell_->schema, agent, record, tally);
      }
    }
  }

  [[nodiscard]] u32 horizon() const { return cell_->program.horizon; }
  [[nodiscard]] u32 next_stop() const {
    const u32 mark = marks_.empty() || cell_->program.self_paced ? horizon() : marks_.front();
    return bound_.later_tasks.empty() ? mark : std::min(mark, bound_.later_tasks.front().start);
  }
  [[nodiscard]] TrialPlan trials() const { return batch_->part == Part::plain ? cell_->trials : TrialPlan{}; }
  [[nodiscard]] bool records_curves(u32 step) const { return trials().observed != 0 && step < trials().steps; }
  [[nodiscard]] u64 first_agent() const { return cell_->first_of(batch_->part) + batch_->from; }

  std::shared_ptr<const Cell> cell_;
  Batch* batch_;
  BoundProgram bound_;
  Pacer pacer_;
  u32 started_ = 0, step_ = 0, running_, watched_;
  Scan scan_;  ///< the latest
  u32 scanned_at_ = 0;
  std::span<const u32> marks_;  ///< those to come
  std::vector<Moments> settled_;
  GroupEstimates estimates_;
};

/// Runs the batches of one job together. They need not be at the same step to share a launch.
class JobRun {
 public:
  /// It starts at most `slice` agents at a time.
  JobRun(std::vector<BatchRun> runs, Engine& engine, u32 slice)
      : runs_(std::move(runs)), engine_(engine), slice_(slice) {
    engine_.load({runs_.front().signature(), each(&BatchRun::segment)});
  }

  bool start(const PassMonitor& monitor) {
    if (!scan(Scan::Before::start, monitor)) return false;
    for (;;) {
      std::vector<PassRequest> requests;
      u32 room = slice_;
      for (BatchRun& run : runs_) room -= static_cast<u32>(padded(requests.emplace_back(run.take_start(room)).count));
      if (room == slice_) return true;
      engine_.run(PassKind::start, requests);
      if (!monitor(0, 0)) return false;
    }
  }

  bool run(const PassMonitor& monitor) {
    for (bool moved = true; moved;) {
      moved = visit_marks();
      if (change_tasks()) {
        if (!start(monitor)) return false;
        moved = true;
      }
      if (!scan(Scan::Before::step, monitor)) return false;
      moved = advance() || moved || engine_.catch_up();
      const double before = std::exchange(remaining_, remaining());
      if (!monitor(std::exchange(steps_, 0), before - remaining_)) return false;
    }
    return true;
  }

  bool finish(bool with_words, const PassMonitor& monitor) {
    if (runs_.front().splits()) runs_.front().split_last(engine_);
    if (!scan(Scan::Before::finish, monitor)) return false;
    std::vector<Records> records =
        engine_.finish(each(&BatchRun::last_request), with_words || std::ranges::any_of(runs_, &BatchRun::needs_words));
    for (std::size_t i = 0; i < records.size(); ++i) monitor(runs_[i].finished(std::move(records[i])), 0);
    return true;
  }

 private:
  /// Returns whether any batch had steps to take.
  bool advance() {
    std::vector<PassRequest> requests = each(&BatchRun::take_advance);
    if (std::ranges::none_of(requests, &PassRequest::count)) return false;
    engine_.advance(requests, [this, requests](const std::vector<Advanced>& told) {
      for (std::size_t i = 0; i < told.size(); ++i) steps_ += runs_[i].advanced(requests[i], told[i]);
    });
    for (std::size_t i = 0; i < requests.size(); ++i) requests[i] = runs_[i].trial_observation(requests[i]);
    if (std::ranges::any_of(requests, &PassRequest::count)) engine_.run(PassKind::observe, requests);
    return true;
  }

  bool change_tasks() {
    bool changed = false;
    for (u32 i = 0; i < runs_.size(); ++i) changed = runs_[i].change_task(engine_, i) || changed;
    return changed;
  }

  bool scan(Scan::Before before, const PassMonitor& monitor) {
    for (std::vector<PassRequest> requests(runs_.size());;) {
      for (std::size_t i = 0; i < requests.size(); ++i) requests[i] = runs_[i].take_scan(before);
      if (std::ranges::none_of(requests, &PassRequest::count)) return true;
      engine_.run(PassKind::scan, requests);
      if (!monitor(0, 0)) return false;
    }
  }

  template <class Ask, class T = std::invoke_result_t<Ask, BatchRun&>>
  std::vector<T> each(Ask ask) {
    std::vector<T> answers;
    answers.reserve(runs_.size());
    std::ranges::transform(runs_, std::back_inserter(answers), ask);
    return answers;
  }

  [[nodiscard]] double remaining() const {
    double agents = 0;
    for (const BatchRun& run : runs_) agents += run.remaining();
    return agents;
  }

  /// Returns whether any batch was at one.
  bool visit_marks() {
    if (std::ranges::none_of(runs_, &BatchRun::at_mark)) return false;
    if (runs_.front().splits()) {
      runs_.front().split(engine_);
    } else {
      const std::vector<PassRequest> requests = each(&BatchRun::take_observation);
      engine_.observe(requests, [this, requests](const std::vector<Observation>& told) {
        for (std::size_t i = 0; i < told.size(); ++i) runs_[i].observed(requests[i], told[i]);
      });
    }
    return true;
  }

  std::vector<BatchRun> runs_;
  Engine& engine_;
  u32 slice_;
  double remaining_ = remaining();  ///< when the monitor was last told
  u64 steps_ = 0;                   ///< since then
};

}  // namespace

BoundProgram bind_program(const Cell& cell, Part part, std::optional<Target> target) {
  if (!target) return reference::bind(cell);
  const std::shared_ptr<const void>& params = part == Part::split ? cell.rare().params : cell.program.params;
  return {cell.program.kernels(*target, params.get()), params, cell.program.scans(params.get()),
          cell.program.later_tasks};
}

Signature signature_of(const Cell& cell, Part part, const Kernels& kernels) {
  const Schema& schema = *cell.schema;
  return {kernels,
          static_cast<u32>(schema.outcomes.size()),
          schema.record_words(),
          static_cast<u32>(schema.curves.size()),
          passage_columns(schema),
          part == Part::plain ? cell.trials : TrialPlan{}};
}

Segment segment_of(const Cell& cell, const BoundProgram& program, u64 first_agent, u32 count) {
  const std::vector<Row>& tables = cell.program.tables;
  return {RandomKey::from_seed(cell.seed), program.params.get(), tables.data(), tables.size(), first_agent, count};
}

bool run_job(const Plan& plan, Engine& engine, std::optional<Target> target, const PassCosts& costs,
             const PassMonitor& monitor, Job& job) {
  std::vector<BatchRun> runs;
  runs.reserve(job.batches.size());
  for (Batch& batch : job.batches) runs.emplace_back(plan.load(batch.cell), batch, target, costs);
  JobRun job_run(std::move(runs), engine, costs.start_slice);
  if (!job_run.start(monitor) || !job_run.run(monitor) || !job_run.finish(job.with_words, monitor)) return false;
  for (Batch& batch : job.batches) {
    if (!job.with_words) batch.words = batch.trials = std::vector<u32>();
  }
  return true;
}

}  // namespace cogens
