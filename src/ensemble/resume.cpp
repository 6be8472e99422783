#include <set>

#include "cogens/device/float_environment.hpp"
#include "ensemble/migration.hpp"
#include "ensemble/runner.hpp"
#include "ensemble/same_program.hpp"
#include "io/reject.hpp"
#include "study/learner_file.hpp"

namespace cogens {
namespace {

Study with_changes(const Study& study, const Study& changes) {
  if (!changes.axes().empty() || !changes.variants().empty())
    throw InputError("resume cannot change the sweep or the variants; run the new cells in a new folder");
  Study::Table settings = study.settings();
  for (const auto& [key, setting] : changes.settings()) {
    if (std::ranges::count(study.axes(), key, &Study::Axis::key) > 0)
      reject("{} is swept, and resume cannot change the sweep; run it in a new folder", key);
    settings[key] = setting;
  }
  return {settings, study.axes(), study.variants()};
}

void check_extension(const Plan& old, const Plan& extended, const Checkpoint& state) {
  if (const auto change = difference(old, extended, may_change)) {
    reject("resume cannot change the settings of {} ({}); run the changed study in a new folder", old.folder().string(),
           *change);
  }
  if (state.shard.count > 1 && difference(old, extended, is_file_key))
    reject("{} is a shard, which cannot be extended; merge the shards first", old.folder().string());
  for (std::size_t index = 0; index < old.size(); ++index) {
    const Cell& cell = extended.outline(index);
    const CellLedger ledger = state.ledger.read(index);
    for (const Part part : {Part::plain, Part::split}) {
      const u64 done = ledger[part].done.end();
      if (done == 0 || done <= (part == Part::plain ? cell.agents : cell.rare().agents)) continue;
      reject("{}{} agents have already run, so {} cannot be less", old.place(index), done,
             part == Part::plain ? "agents" : "rare.agents");
    }
  }
}

/// Planning again for a wider interval could only add agents to a cell that has enough.
bool asks_no_more(const Cell& before, const Cell& after, const CellLedger& ledger, Shard shard) {
  return before.precision && after.precision && after.precision->half_width > before.precision->half_width &&
         ledger.missing(before, Part::pilot, shard).empty() && ledger.missing(before, Part::plain, shard).empty();
}

/// The reference's agents are not the fast backends', so one study cannot have both.
std::string backend_for(const SavedStudy& saved, const std::string& wanted) {
  const std::string& used = saved.state.run.backend;
  if (wanted == "auto") return used == "reference" ? used : wanted;
  if ((wanted == "reference") == (used == "reference")) return wanted;
  reject("--backend is {}, but {} was run on {}, which gives other bits; remove it", wanted, saved.folder.string(),
         used);
}

}  // namespace

Result resume(const std::filesystem::path& folder, const Study& changes, const Options& options) {
  const DefaultFloatEnvironment environment;
  const Clock::time_point start = Clock::now();
  FolderLock lock(folder);
  SavedStudy saved(folder);
  const Study study = saved.state.study;
  const Study changed = with_changes(study, changes);
  Options own = options;
  own.backend = backend_for(saved, options.backend);

  auto plan = std::make_unique<const Plan>(study, folder, host_threads(options));
  saved.check(*plan);
  Checkpoint& state = saved.state;
  if (!changes.settings().empty()) {
    auto extended = std::make_unique<const Plan>(changed, folder, host_threads(options));
    check_extension(*plan, *extended, state);
    for (std::size_t index = 0; index < plan->size(); ++index) {
      state.ledger.change(index, [&](CellLedger& ledger) {
        ledger.settled = asks_no_more(plan->outline(index), extended->outline(index), ledger, state.shard);
      });
    }
    plan = std::move(extended);
    state.study = plan->study();
  }
  own.shard = state.shard;
  check_study_file(folder);
  std::set<std::string> checked;
  for (std::size_t index = 0; index < plan->size(); ++index) {
    const auto& learner = std::get<std::string>(*plan->keys(index).find("learner"));
    if (checked.insert(learner).second) check_python_file(learner, plan->outline(index).program);
  }
  check_same_program(*plan, saved, host_threads(options).tick);
  migrate_in_place(*plan, saved, own);
  return run_missing(*plan, std::move(state), own, start, std::move(lock));
}

}  // namespace cogens
