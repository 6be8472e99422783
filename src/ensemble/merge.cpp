
#include <list>

#include "cogens/device/float_environment.hpp"
#include "ensemble/conclusion.hpp"
#include "ensemble/migration.hpp"
#include "ensemble/runner.hpp"
#include "ensemble/same_program.hpp"
#include "io/reject.hpp"
#include "results/codec.hpp"

namespace cogens {
namespace {

namespace fs = std::filesystem;

/// What was read counts, and the fingerprints cover that.
bool only_says_how_to_read(const std::string& key) {
  return is_file_key(key) || key == "data.lines" || key == "data.missing" || key == "data.keep_numbering";
}

/// Takes in one folder at a time, so memory does not grow with the shards.
class Merger {
 public:
  Merger(const Plan& plan, const Options& options)
      : plan_(plan), options_(options), host_(host_threads(options)), format_(plan), all_(fresh_state(plan, {})) {}

  void add(const fs::path& folder) {
    host_.tick();
    SavedStudy saved(folder);
    const Checkpoint& state = saved.state;
    check_same_study(folder, state);
    saved.check(plan_);
    check_same_program(plan_, saved, host_.tick);
    fs::path rows = folder;
    if (needs_migration(plan_, state)) {
      rows = scratch_.emplace_back(fs::temp_directory_path()).path();
      migrate(plan_, saved, options_, rows);
    }
    for (std::size_t index = 0; index < plan_.size(); ++index)
      all_.ledger.change(index, [&](CellLedger& ours) { add_cell(folder, index, state.ledger.read(index), ours); });
    if (plan_.rows() != AgentRows::none) add_rows(RowIndex(rows, format_, state.rows, host_.tick), state.ledger);
    absorb(all_.run, state.run);
    all_shards_ = ++folders_ == state.shard.count;
  }

  Result finish(const fs::path& out) {
    for (std::size_t index = 0; index < plan_.size() && !all_shards_; ++index)
      all_.ledger.change(index, [](CellLedger& cell) { cell.settled = false; });
    if (out.empty()) return conclude(plan_, all_, options_, {});
    // Until all the rows are in place, the new folder's checkpoint has nothing done.
    Checkpoint state = fresh_state(plan_, {});
    state.run = {all_.run.backend, "", "", false, 0, 0};
    ResultsFolder folder(FolderLock::make(out), plan_, state);
    if (!trial_runs_.empty()) copy_trials(folder);
    read_in_order(runs_, format_.row_bytes(), [&](std::string_view rows) {
      host_.tick();
      folder.add_rows(rows);
    });
    state = std::move(all_);
    folder.write_checkpoint();
    return conclude(plan_, state, options_, {&folder});
  }

 private:
  void add_rows(const RowIndex& rows, const Ledger& ledger) {
    std::ranges::copy(rows.runs(), std::back_inserter(runs_));
    if (plan_.outline(0).trials.steps == 0) return;
    const TrialFormat format(plan_);
    std::ranges::copy(find_trials(rows, format, format.info(ledger).checksum, host_.tick),
                      std::back_inserter(trial_runs_));
  }

  void copy_trials(ResultsFolder& folder) const {
    const std::size_t row_bytes = TrialFormat(plan_).row_bytes();
    u64 rows = 0;
    read_in_order(trial_runs_, row_bytes, [&](std::string_view trials) {
      host_.tick();
      folder.add_trials(trials, rows);
      rows += trials.size() / row_bytes;
    });
  }

  void check_same_study(const fs::path& folder, const Checkpoint& state) const {
    std::optional<std::string> change;
    if (encode(state.study) != encode(plan_.study()))
      change = difference(plan_, Plan(state.study, folder, host_), only_says_how_to_read);
    if (!all_.run.backend.empty() && (all_.run.backend == "reference") != (state.run.backend == "reference"))
      change = fmt::format("the backend is {} against {}", all_.run.backend, state.run.backend);
    if (!change) return;
    reject("{} and {} are different studies ({}); merge only shards of one", plan_.folder().string(), folder.string(),
           *change);
  }

  void add_cell(const fs::path& folder, std::size_t index, const CellLedger& theirs, CellLedger& ours) const {
    ours.settled = theirs.settled && (ours.settled || folders_ == 0);
    if (theirs[Part::pilot].tally.agents > ours[Part::pilot].tally.agents) ours[Part::pilot] = theirs[Part::pilot];
    for (const Part part : {Part::plain, Part::split}) {
      if (const Span both = ours[part].done.overlap(theirs[part].done); both.size() > 0) {
        const u64 first = part == Part::plain ? plan_.outline(index).first_agent : 0;
        reject("{}{} overlaps an earlier folder in the {} agents {} to {}; give each shard once, all with the same N",
               plan_.place(index), folder.string(), name_of(part), first + both.from, first + both.to - 1);
      }
      for (const Span& span : theirs[part].done.spans) ours[part].done.add(span);
      ours[part].tally.merge(theirs[part].tally);
    }
  }

  const Plan& plan_;
  const Options& options_;
  HostThreads host_;
  AgentRowFormat format_;
  Checkpoint all_;
  u32 folders_ = 0;
  bool all_shards_ = false;
  std::vector<RowRun> runs_, trial_runs_;
  std::list<ScratchFolder> scratch_;
};

}  // namespace

Result merge(const std::vector<fs::path>& folders, const Options& options) {
  const DefaultFloatEnvironment environment;
  if (folders.empty()) throw InputError("there is nothing to merge; give the shards' folders");
  if (!options.out.empty()) FolderLock::check_free(options.out);
  const Plan plan(SavedStudy(folders.front()).state.study, folders.front(), host_threads(options));
  Merger merger(plan, options);
  for (const fs::path& folder : folders) merger.add(folder);
  return merger.finish(options.out);
}

}  // namespace cogens
