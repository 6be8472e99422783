#include "ensemble/batch.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "statistics/fits.hpp"

namespace cogens {
namespace {

/// Chooses how many steps each pass takes, which changes the speed and nothing else.
///
/// An agent that stops idles its lane for the rest of the pass. If a share h of agents stop each step, a pass of n
/// steps wastes h n / 2 of its work and spends `cost` / n on refilling, which is least at n = √(2 cost / h).
class Pacer {
 public:
  Pacer(const Model& model, bool stops, double refill)
      : stops_(stops), cost_(refill / model.step_cost), longest_(std::max(shortest, 4096 / model.step_cost)) {}

  [[nodiscard]] Steps next(u32 from, u32 limit) const {
    // No pass outlasts a quarter of the time so far, since agents may begin to stop at any moment.
    const double best = std::min(std::sqrt(2 * cost_ * exposure_ / std::max(stopped_, 1e-9)), from / 4.0);
    const auto length = static_cast<u64>(stops_ ? std::clamp(best, shortest, longest_) : longest_);
    const u64 to = (from + length) / 4 * 4;  // a block of random words serves four steps
    return {from, to + length / 2 < limit ? static_cast<u32>(to) : limit};
  }

  /// The most steps in a pass, which is also the most points in a scan.
  [[nodiscard]] u32 longest() const { return static_cast<u32>(longest_); }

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

/// One batch on its way to the horizon. It says what it needs next, and is told how that went.
class Course {
 public:
  Course(std::shared_ptr<const Cell> cell, Batch& batch, std::optional<Target> target, double refill)
      : cell_(std::move(cell)),
        batch_(&batch),
        program_(program_of(*cell_, batch.part, target)),
        pacer_(cell_->model, cell_->model.stops || splits(), refill),
        running_(batch.count),
        watched_(batch.count),
        settled_(cell_->model.curves.size()) {
    if (batch.part != Part::pilot) marks_ = splits() ? cell_->rare().stages : cell_->marks;
  }

  [[nodiscard]] bool splits() const { return batch_->part == Part::split; }
  [[nodiscard]] bool needs_words() const { return cell_->model.fits.has_value(); }
  [[nodiscard]] Shape shape() const { return shape_of(cell_->model, program_.kernels); }
  [[nodiscard]] Segment segment() const { return segment_of(*cell_, program_, first_agent(), batch_->count); }
  /// In agents' worth of work.
  [[nodiscard]] double remaining() const { return running_ * (1 - 1.0 * step_ / horizon()); }

  /// The next piece of the scans that are due; no agents once they are done.
  Turn take_scan(Scan::Before before) {
    const bool stepping = before == Scan::Before::step;
    if (stepping && (running_ == 0 || step_ >= next_stop())) return {};
    if (scan_.before != before || scanned_at_ != step_) scan_ = {before};
    scanned_at_ = step_;
    const ScanPlan& plan = program_.scans;
    if (scan_.points.to == plan.points && plan.points > 0) scan_ = {before, scan_.round + 1};
    if (scan_.round >= plan.rounds(before, step_)) return {};
    scan_.points = {scan_.points.to, std::min(plan.points, scan_.points.to + pacer_.longest())};
    return {.count = stepping ? running_ : batch_->count, .steps = {step_, step_}, .scan = scan_};
  }

  /// Up to `most` of the agents that have not been started.
  Turn take_start(u32 most) {
    const u32 first = std::exchange(started_, std::min(batch_->count, started_ + most));
    return {.count = started_ - first, .first = first, .scan = {.round = program_.scans.rounds_before_start}};
  }

  [[nodiscard]] Turn next_advance() const {
    const u32 limit = program_.scans.reach(step_, next_stop());
    return running_ > 0 && step_ < limit ? Turn{running_, pacer_.next(step_, limit)} : Turn{};
  }

  /// Returns about how many steps were taken.
  u64 advanced(const Turn& turn, u32 running) {
    if (turn.count == 0) return 0;
    pacer_.record(turn.steps, turn.count, running);
    running_ = running;
    step_ = turn.steps.to;
    return cell_->model.self_paced ? 0 : u64{turn.count + running} * (turn.steps.to - turn.steps.from) / 2;
  }

  [[nodiscard]] bool at_mark() const { return !marks_.empty() && (running_ == 0 || step_ == marks_.front()); }

  [[nodiscard]] Turn next_observation() const {
    return at_mark() ? Turn{watched_, {marks_.front(), marks_.front()}, running_} : Turn{};
  }

  /// A stopped agent is observed once more, at the next mark, and counts with that value ever after.
  void observed(const Observation& observation) {
    if (!at_mark()) return;
    MarkTally mark{running_, {}};
    mark.quantities.reserve(settled_.size());
    for (std::size_t i = 0; i < settled_.size(); ++i) {
      settled_[i] += Moments(observation.stopped[i]);
      mark.quantities.push_back(Moments(observation.running[i]) += settled_[i]);
    }
    watched_ = running_;
    batch_->tally.marks.push_back(std::move(mark));
    marks_ = marks_.subspan(running_ == 0 ? marks_.size() : 1);
  }

  /// The batch must be the engine's only one.
  void split(Engine& engine) {
    step_ = marks_.front();
    marks_ = marks_.subspan(1);
    estimates_.multiply(engine.split({step_, cell_->rare().group, false}));
    running_ = engine.advance({{batch_->count, {step_, step_}}}).front();  // only to queue those that run
  }

  void split_last(Engine& engine) {
    estimates_.multiply(engine.split({horizon(), cell_->rare().group, true}));
    estimates_.add_to(batch_->tally);
  }

  [[nodiscard]] Turn last_turn() const { return {batch_->count, {horizon(), horizon()}}; }

  /// Returns the steps that `advanced` could not tell.
  u64 finished(Records records) {
    Tally& tally = batch_->tally;
    tally.agents = batch_->count;
    for (const Sums& sums : records.sums) tally.record.emplace_back(sums);
    tally.time_bins.assign(records.time_bins.begin(), records.time_bins.end());
    for (u32 outcome = 0; outcome < records.outcomes.size(); ++outcome) {
      const OutcomeCount& found = records.outcomes[outcome];
      if (found.count == 0) continue;
      OutcomeTally& kept = tally.outcomes[outcome];
      kept.count = found.count;
      for (int i = 0; i < static_cast<int>(std::min(found.count, examples_kept)); ++i)
        kept.examples.push_back(
            {first_agent() + found.slots[i], u64{found.hashes[i].high} << 32 | found.hashes[i].low});
    }
    for (u32 outcome = 0; outcome < records.first_passed.size(); ++outcome) {
      if (records.first_passed[outcome] > 0) tally.first_passed[outcome] = records.first_passed[outcome];
    }
    batch_->words = std::move(records.words);
    const Model& model = cell_->model;
    if (model.fits) judge_fits(model, *model.fits);
    return model.self_paced ? static_cast<u64>(tally.record[steps_column].sum) : 0;
  }

 private:
  /// The host decides which mixtures have collapsed, so it counts their outcomes again.
  void judge_fits(const Model& model, const FitPlan& plan) {
    Tally& tally = batch_->tally;
    tally.outcomes.clear();
    tally.record[outcome_column] = {};
    for (u32 slot = 0; slot < batch_->count; ++slot) {
      const u64 agent = first_agent() + slot;
      std::vector<u32> record = batch_->record(slot);
      const u32 outcome = record[outcome_column] = batch_->words[slot] = judged_outcome(plan, agent, record);
      tally.record[outcome_column] += Moments(Sums::of(outcome));
      OutcomeTally& kept = tally.outcomes[outcome];
      if (++kept.count <= examples_kept) kept.examples.push_back({agent, digest_in(record)});
      if (batch_->part == Part::plain) add_fit(model, plan, agent, std::move(record), tally.fits);
    }
  }

  [[nodiscard]] u32 horizon() const { return cell_->model.horizon; }
  [[nodiscard]] u32 next_stop() const { return marks_.empty() ? horizon() : marks_.front(); }
  [[nodiscard]] u64 first_agent() const { return cell_->first_of(batch_->part) + batch_->from; }

  std::shared_ptr<const Cell> cell_;
  Batch* batch_;
  Program program_;
  Pacer pacer_;
  u32 started_ = 0, step_ = 0, running_, watched_;
  Scan scan_;  ///< the latest
  u32 scanned_at_ = 0;
  std::span<const u32> marks_;  ///< those to come
  std::vector<Moments> settled_;
  GroupEstimates estimates_;
};

/// The courses of one job. They need not be at the same step to share a launch.
class Convoy {
 public:
  Convoy(std::vector<Course> courses, Engine& engine) : courses_(std::move(courses)), engine_(engine) {}

  bool start(u32 slice, const PassMonitor& monitor) {
    engine_.load({courses_.front().shape(), each(&Course::segment)});
    if (!scan(Scan::Before::start, monitor)) return false;
    for (;;) {
      std::vector<Turn> turns;
      u32 room = slice;
      for (Course& course : courses_)
        room -= static_cast<u32>(padded(turns.emplace_back(course.take_start(room)).count));
      if (room == slice) return true;
      engine_.run(Phase::start, turns);
      if (!monitor(0, 0)) return false;
    }
  }

  bool run(const PassMonitor& monitor) {
    for (bool moved = true; moved;) {
      const double before = remaining();
      u64 steps = 0;
      moved = visit_marks();
      if (!scan(Scan::Before::step, monitor)) return false;
      const std::vector<Turn> turns = each(&Course::next_advance);
      if (std::ranges::any_of(turns, &Turn::count)) {
        const std::vector<u32> running = engine_.advance(turns);
        for (std::size_t i = 0; i < turns.size(); ++i) steps += courses_[i].advanced(turns[i], running[i]);
        moved = true;
      }
      if (!monitor(steps, before - remaining())) return false;
    }
    return true;
  }

  bool finish(bool with_words, const PassMonitor& monitor) {
    if (courses_.front().splits()) courses_.front().split_last(engine_);
    if (!scan(Scan::Before::finish, monitor)) return false;
    std::vector<Records> records =
        engine_.finish(each(&Course::last_turn), with_words || std::ranges::any_of(courses_, &Course::needs_words));
    for (std::size_t i = 0; i < records.size(); ++i) monitor(courses_[i].finished(std::move(records[i])), 0);
    return true;
  }

 private:
  bool scan(Scan::Before before, const PassMonitor& monitor) {
    for (std::vector<Turn> turns(courses_.size());;) {
      for (std::size_t i = 0; i < turns.size(); ++i) turns[i] = courses_[i].take_scan(before);
      if (std::ranges::none_of(turns, &Turn::count)) return true;
      engine_.run(Phase::scan, turns);
      if (!monitor(0, 0)) return false;
    }
  }

  template <class T>
  std::vector<T> each(T (Course::*ask)() const) const {
    std::vector<T> answers;
    answers.reserve(courses_.size());
    for (const Course& course : courses_) answers.push_back((course.*ask)());
    return answers;
  }

  [[nodiscard]] double remaining() const {
    double agents = 0;
    for (const Course& course : courses_) agents += course.remaining();
    return agents;
  }

  /// Returns whether any course was at one.
  bool visit_marks() {
    if (std::ranges::none_of(courses_, &Course::at_mark)) return false;
    if (courses_.front().splits()) {
      courses_.front().split(engine_);
    } else {
      const std::vector<Observation> observations = engine_.observe(each(&Course::next_observation));
      for (std::size_t i = 0; i < courses_.size(); ++i) courses_[i].observed(observations[i]);
    }
    return true;
  }

  std::vector<Course> courses_;
  Engine& engine_;
};

}  // namespace

Program program_of(const Cell& cell, Part part, std::optional<Target> target) {
  if (!target) return reference::program(cell.model);
  const std::shared_ptr<const void>& params = part == Part::split ? cell.rare().params : cell.model.params;
  return {cell.model.kernels(*target, params.get()), params, cell.model.scans(params.get())};
}

Shape shape_of(const Model& model, const Kernels& kernels) {
  return {kernels, static_cast<u32>(model.outcomes.size()), model.record_words(), static_cast<u32>(model.curves.size()),
          model.first_passed_column()};
}

Segment segment_of(const Cell& cell, const Program& program, u64 first_agent, u32 count) {
  const std::vector<Row>& tables = cell.model.tables;
  return {RandomKey::from_seed(cell.seed), program.params.get(), tables.data(), tables.size(), first_agent, count};
}

bool run_job(const Plan& plan, Engine& engine, std::optional<Target> target, const PassCosts& costs,
             const PassMonitor& monitor, Job& job) {
  std::vector<Course> courses;
  courses.reserve(job.batches.size());
  for (Batch& batch : job.batches) courses.emplace_back(plan.load(batch.cell), batch, target, costs.refill);
  Convoy convoy(std::move(courses), engine);
  if (!convoy.start(costs.start_slice, monitor) || !convoy.run(monitor) || !convoy.finish(job.with_words, monitor))
    return false;
  for (Batch& batch : job.batches) {
    if (!job.with_words) batch.words = std::vector<u32>();
  }
  return true;
}

}  // namespace cogens
