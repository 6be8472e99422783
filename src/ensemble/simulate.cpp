#include "ensemble/simulate.hpp"

#include <map>

namespace cogens {
namespace {

constexpr std::chrono::milliseconds progress_period{100};

/// Workers finish jobs in any order, and this puts them back in the order of the schedule. It limits how many may be
/// under way or waiting, so that memory stays flat.
class ReorderBuffer {
 public:
  ReorderBuffer(const Plan& plan, unsigned workers) : plan_(plan), least_(3 * std::size_t{workers}) {}

  [[nodiscard]] bool empty() const { return sizes_.empty(); }
  [[nodiscard]] bool has_room() const { return sizes_.size() < least_ || bytes_ < most_bytes; }

  Job open(std::vector<Batch> batches, bool with_words) {
    std::size_t bytes = 0;
    for (const Batch& batch : batches) {
      const Cell& cell = plan_.outline(batch.cell);
      bytes +=
          Bins::count * sizeof(u64) + cell.marks.size() * cell.schema->curves.size() * sizeof(Moments) +
          (with_words ? std::size_t{batch.count} * (cell.schema->record_words() + cell.trials.words()) * sizeof(u32)
                      : 0);
    }
    sizes_.push_back(bytes);
    bytes_ += bytes;
    return {first_ + sizes_.size() - 1, with_words, std::move(batches)};
  }

  void put(Job job) { back_.emplace(job.ticket, std::move(job)); }

  std::optional<Job> next() {
    if (!back_.contains(first_)) return std::nullopt;
    bytes_ -= sizes_.front();
    sizes_.pop_front();
    return std::move(back_.extract(first_++).mapped());
  }

 private:
  /// Enough for the other workers to go on while one has a slow cell, or while a checkpoint is written.
  static constexpr std::size_t most_bytes = 32 << 20;

  const Plan& plan_;
  std::size_t least_;
  u64 first_ = 0;
  std::deque<std::size_t> sizes_;
  std::size_t bytes_ = 0;
  std::map<u64, Job> back_;
};

}  // namespace

RecordBlock records_of(const Plan& plan, const Batch& batch) {
  return {batch.cell, plan.outline(batch.cell).first_agent + batch.from, batch.count, batch.words};
}

void run_schedule(const Plan& plan, Schedule& schedule, WorkerPool& pool, const Options& options, const BatchSink& sink,
                  const std::function<void()>& between_jobs) {
  const Clock::time_point start = Clock::now();
  Clock::time_point next_report = start + progress_period;
  ReorderBuffer window(plan, pool.workers());
  while ((schedule.has_job() || !window.empty()) && (options.stop == nullptr || !*options.stop)) {
    while (schedule.has_job() && window.has_room()) pool.submit(window.open(schedule.take_job(), sink != nullptr));
    for (Job& job : pool.collect(next_report)) window.put(std::move(job));
    while (const std::optional<Job> job = window.next()) {
      for (const Batch& batch : job->batches) {
        if (sink) sink(batch);
        schedule.enter(batch);
      }
    }
    if (between_jobs) between_jobs();
    if (const Clock::time_point now = Clock::now(); now >= next_report) {
      next_report = now + progress_period;
      const Effort effort = pool.effort();
      if (options.progress)
        options.progress({std::min(1.0, effort.agents / schedule.agents()), seconds_since(start), effort.steps});
    }
  }
}

Ledger simulate(const Plan& plan, const Backend& backend, const Options& options, const BatchSink& sink, Part part) {
  Ledger ledger(plan.size());
  ThreadPool pool(plan, backend);
  Schedule schedule(plan, ledger, backend, {}, pool.workers(), part);
  run_schedule(plan, schedule, pool, options, sink);
  return ledger;
}

Tally simulate(const Cell& cell, const Options& options, const BatchSink& sink, Part part) {
  const Plan plan(std::vector<Cell>{cell});
  return simulate(plan, choose_backend(plan, options), options, sink, part).read(0)[part].tally;
}

}  // namespace cogens
