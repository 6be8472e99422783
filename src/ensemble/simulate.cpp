#include "ensemble/simulate.hpp"

#include <chrono>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "cogens/numerics/float_environment.hpp"

namespace cogens {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds progress_period{100};

/// Threads that take batches in order and hand them back in order. They run only a few batches ahead of the reader, so
/// memory stays flat.
class Workers {
 public:
  Workers(const Cell& cell, const Backend& backend, bool with_words)
      : cell_(cell),
        backend_(backend),
        with_words_(with_words),
        batches_((cell.agents + backend.batch - 1) / backend.batch) {}

  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  ~Workers() {
    locked([&] { stopping_ = true; });
    for (std::thread& thread : threads_) thread.join();
  }

  void start() {
    while (threads_.size() < std::min<u64>(backend_.workers, batches_)) threads_.emplace_back([this] { work(); });
  }

  [[nodiscard]] bool done() const { return read_ == batches_; }

  /// The next batch, unless the deadline comes first. Throws what a worker threw.
  std::optional<Batch> next(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, deadline, [&] { return failure_ || finished_.contains(read_); }))
      return std::nullopt;
    if (failure_) std::rethrow_exception(failure_);
    changed_.notify_all();
    return std::move(finished_.extract(read_++).mapped());
  }

  [[nodiscard]] Progress progress(double seconds) const {
    return {std::min(1.0, agents_done_ / static_cast<double>(cell_.agents)), seconds, steps_done_};
  }

 private:
  template <class Change>
  void locked(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  std::optional<u64> claim() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopping_ || claimed_ < read_ + 3 * u64{backend_.workers}; });
    return stopping_ || claimed_ == batches_ ? std::nullopt : std::optional(claimed_++);
  }

  void work() {
    const DefaultFloatEnvironment environment;
    const PassMonitor monitor = [&](u64 steps, double agents) {
      steps_done_ += steps;
      agents_done_ += agents;
      return !stopping_;
    };
    try {
      const std::unique_ptr<Engine> engine = backend_.make_engine(engine_spec(cell_, backend_.batch));
      while (const std::optional<u64> index = claim()) {
        const u64 offset = *index * backend_.batch;
        Batch batch{cell_.first_agent + offset, static_cast<u32>(std::min<u64>(backend_.batch, cell_.agents - offset))};
        if (!run_batch(cell_, *engine, backend_.costs, with_words_, monitor, batch)) return;
        locked([&] { finished_.emplace(*index, std::move(batch)); });
      }
    } catch (...) {
      locked([&] { failure_ = std::current_exception(); });
    }
  }

  const Cell& cell_;
  const Backend& backend_;
  bool with_words_;
  u64 batches_;

  std::mutex mutex_;
  std::condition_variable changed_;
  u64 claimed_ = 0, read_ = 0;
  std::map<u64, Batch> finished_;
  std::exception_ptr failure_;
  std::atomic<bool> stopping_ = false;
  std::atomic<u64> steps_done_ = 0;
  std::atomic<double> agents_done_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace

Tally simulate(const Cell& cell, const Backend& backend, const Options& options, const BatchSink& sink) {
  const Clock::time_point start = Clock::now();
  Clock::time_point next_report = start + progress_period;
  Workers workers(cell, backend, sink != nullptr);
  workers.start();
  Tally tally;
  while (!workers.done() && (options.stop == nullptr || !*options.stop)) {
    if (const std::optional<Batch> batch = workers.next(next_report)) {
      tally.merge(batch->tally);
      if (sink) sink(*batch);
    }
    if (const Clock::time_point now = Clock::now(); now >= next_report) {
      next_report = now + progress_period;
      if (options.progress) options.progress(workers.progress(std::chrono::duration<double>(now - start).count()));
    }
  }
  return tally;
}

}  // namespace cogens
