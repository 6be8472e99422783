#include "ensemble/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "ensemble/cluster.hpp"
#include "ensemble/conclusion.hpp"
#include "ensemble/simulate.hpp"
#include "io/reject.hpp"

namespace cogens {
namespace {

/// An array of a run that has no folder. `Format` gives its header and the size of its rows.
template <class Format>
class ArrayInMemory {
 public:
  explicit ArrayInMemory(const Plan& plan) : format(plan), cells_(plan.size()) {
    cells_.front() = format.npy_header(0);
    if (plan.size() == 1 && !plan.outline(0).precision)
      cells_.front().reserve(cells_.front().size() +
                             std::min(plan.outline(0).agents, most_agents_with_rows) * format.row_bytes());
  }

  void add(u32 cell, std::string_view rows) {
    cells_[cell] += rows;
    rows_ += rows.size() / format.row_bytes();
  }

  std::string take() {
    std::string npy = std::move(cells_.front());
    const std::string header = format.npy_header(rows_);
    npy.replace(0, header.size(), header).reserve(header.size() + rows_ * format.row_bytes());
    for (std::string& rows : std::span(cells_).subspan(1)) npy += std::exchange(rows, {});
    return npy;
  }

  const Format format;

 private:
  std::vector<std::string> cells_;
  u64 rows_ = 0;
};

/// Says how large trials.npy will be. Throws InputError if it has nowhere to go.
void announce_trials(const Plan& plan, const Checkpoint& state, const Options& options, bool has_folder) {
  const TrialFormat format(plan);
  const double agents = rows_to_come(plan, state) + static_cast<double>(state.rows.rows);
  if (!has_folder && !options.keep_agents)
    reject("output.trials is set, but nothing would keep them; add --out DIR, or remove it");
  const double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (!has_folder && agents * static_cast<double>(format.row_bytes()) > memory / 2) {
    reject("{}, which is over half of the memory; give a folder with out=, or lower agents or output.max_trials",
           format.description(agents));
  }
  if (options.announce) options.announce(format.description(agents));
}

/// Runs what a study still lacks, and writes its results.
class Runner {
 public:
  Runner(const Plan& plan, Checkpoint state, const Options& options, Clock::time_point start,
         std::optional<FolderLock> reopened)
      : plan_(plan),
        state_(std::move(state)),
        options_(options),
        start_(start),
        before_(state_.run),
        backend_(choose_backend(plan, options, state_.ledger)),
        pool_(options.cluster != nullptr ? options.cluster->pool(plan, backend_, options)
                                         : std::make_unique<ThreadPool>(plan, backend_)),
        schedule_(plan, state_.ledger, backend_, state_.shard, pool_->workers()) {
    if (schedule_.has_job() || before_.backend.empty())
      absorb(before_, {backend_.name, pool_->device(), "", false, 0, 0});
    state_.run = before_;
    const bool trials = plan.outline(0).trials.steps > 0;
    if (trials) announce_trials(plan, state_, options, reopened || !options.out.empty());
    if (!reopened && !options.out.empty()) reopened = FolderLock::make(options.out);
    if (reopened) {
      folder_.emplace(std::move(*reopened), plan, state_, host_threads(options).tick);
      return;
    }
    if (options.take_cells) schedule_.forget_curves();
    // The differences between variants are paired through the rows.
    const bool compared = plan.study().variants().size() > 1 && rows_to_come(plan, state_) <= most_agents_with_rows;
    if ((options.keep_agents || compared) && plan.rows() != AgentRows::none) memory_.emplace(plan);
    if (trials) trials_.emplace(plan);
  }

  Result run() {
    try {
      simulate();
      if (folder_) folder_->write_checkpoint();
      std::string agents_npy = memory_ ? memory_->take() : "";
      Result result = conclude(plan_, state_, options_,
                               {folder_ ? &*folder_ : nullptr, agents_npy, backend_.choice, [&] { return seconds(); }});
      if (options_.keep_agents) result.agents_npy = std::move(agents_npy);
      if (trials_) result.trials_npy = trials_->take();
      return result;
    } catch (const std::runtime_error& error) {
      if (!folder_) throw;
      throw std::runtime_error(fmt::format("{}; once that is put right, `cogens resume {}` goes on from {} checkpoint",
                                           error.what(), folder_->path().string(), rescue() ? "a new" : "the last"));
    }
  }

 private:
  [[nodiscard]] double seconds() const { return before_.seconds + seconds_since(start_); }

  void simulate() {
    BatchSink sink;
    if (memory_ || (folder_ && plan_.rows() != AgentRows::none)) sink = [&](const Batch& batch) { keep_rows(batch); };
    const Clock::time_point begun = Clock::now();
    run_schedule(plan_, schedule_, *pool_, options_, sink, [&] {
      state_.run.seconds = seconds();
      state_.run.simulation_seconds = before_.simulation_seconds + seconds_since(begun);
      state_.run.kernel_seconds = before_.kernel_seconds + pool_->effort().kernel_seconds / pool_->workers();
      if (folder_ && folder_->checkpoint_due()) folder_->write_checkpoint();
    });
    pool_.reset();
  }

  void keep_rows(const Batch& batch) {
    if (batch.part != Part::plain) return;
    const RecordBlock block = records_of(plan_, batch);
    if (memory_) memory_->add(block.cell, memory_->format.npy_rows(block));
    if (trials_) trials_->add(block.cell, bytes_of(batch.trials));
    if (folder_) folder_->add_trials(bytes_of(batch.trials));
    if (folder_) folder_->add_rows(folder_->format().npy_rows(block));
  }

  bool rescue() {
    try {
      if (folder_) folder_->write_checkpoint();
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  const Plan& plan_;
  Checkpoint state_;
  const Options& options_;
  Clock::time_point start_;
  RunInfo before_;
  Backend backend_;
  std::unique_ptr<WorkerPool> pool_;
  Schedule schedule_;
  std::optional<ResultsFolder> folder_;
  std::optional<ArrayInMemory<AgentRowFormat>> memory_;
  std::optional<ArrayInMemory<TrialFormat>> trials_;
};

}  // namespace

HostThreads host_threads(const Options& options) {
  return {threads_for(options), [&options, start = Clock::now(), reports = 0]() mutable {
            if (const double seconds = seconds_since(start); options.progress && seconds > 0.1 * (reports + 1)) {
              ++reports;
              options.progress({0, seconds, 0});
            }
            if (options.stop != nullptr && *options.stop) throw Interrupted();
          }};
}

Checkpoint fresh_state(const Plan& plan, Shard shard) {
  return {plan.study(), shard, plan.fingerprints(), {}, {}, Ledger(plan.size())};
}

void absorb(RunInfo& all, const RunInfo& run) {
  constexpr std::size_t longest = 1000;
  all.backend = run.backend;
  if (all.device.find(run.device) == std::string::npos && all.device.size() < longest)
    all.device += (all.device.empty() ? "" : "; ") + run.device;
  all.seconds += run.seconds;
  all.simulation_seconds += run.simulation_seconds;
  all.kernel_seconds += run.kernel_seconds;
}

Result run_missing(const Plan& plan, Checkpoint state, const Options& options, Clock::time_point start,
                   std::optional<FolderLock> reopened) {
  return Runner(plan, std::move(state), options, start, std::move(reopened)).run();
}

}  // namespace cogens
