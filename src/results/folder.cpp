#include "results/folder.hpp"

#include <algorithm>
#include <thread>

#include "io/files.hpp"
#include "io/hash.hpp"
#include "io/reject.hpp"
#include "results/format.hpp"
#include "results/section.hpp"

namespace cogens {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds shortest_checkpoint_period{250};

constexpr std::string_view study_mark = "# Written by cogens";

std::string marked(const std::string& study) {
  return fmt::format("{}, {:016x}\n{}", study_mark, hash_bytes(study), study);
}

InputError unwritable(const fs::path& path, const std::system_error& error) {
  return InputError{fmt::format("cannot write to {}: {}; put that right, or choose another folder", path.string(),
                                error.code().message())};
}

}  // namespace

void FolderLock::check_free(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error)) return;
  // All that a run leaves if it is killed in its first moment.
  const auto is_scrap = [](const fs::directory_entry& entry) {
    const fs::path name = entry.path().filename();
    return name == folder_format::lock || name == std::string(folder_format::checkpoint) + partial_suffix;
  };
  if (fs::is_directory(path, error) && std::ranges::all_of(fs::directory_iterator(path, error), is_scrap)) return;
  reject("--out {} already holds something; choose a new or empty folder{}", path.string(),
         fs::exists(path / folder_format::checkpoint, error) ? ", or go on with `cogens resume`" : "");
}

FolderLock FolderLock::make(const fs::path& path) {
  try {
    fs::create_directories(path);
  } catch (const std::system_error& error) {
    throw unwritable(path, error);
  }
  FolderLock lock(path);
  check_free(path);  // another run may have finished there meanwhile
  return lock;
}

FolderLock::FolderLock(const fs::path& path) : path_(path) {
  if (std::error_code error; !fs::is_directory(path, error))
    reject("there is no folder {}; give a folder that `cogens run --out` wrote", path.string());
  // A run that has just been killed takes a moment to let go.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (; !lock_; std::this_thread::sleep_for(std::chrono::milliseconds(lock_ ? 0 : 10))) {
    try {
      auto file = std::make_unique<File>(path / folder_format::lock, File::Mode::update);
      if (file->try_lock() && file->is_at_its_path()) lock_.reset(file.release());
    } catch (const std::system_error& error) {
      throw unwritable(path, error);
    }
    if (!lock_ && std::chrono::steady_clock::now() > deadline)
      reject("another cogens is writing to {}; wait for it, or stop it", path.string());
  }
}

void FolderLock::Release::operator()(File* lock) const {
  const std::unique_ptr<File> owned(lock);
  std::error_code ignored;
  fs::remove(owned->path(), ignored);
}

void check_study_file(const fs::path& folder) {
  const fs::path file = folder / "study.toml";
  const std::string text = fs::exists(file) ? read_file(file, 64) : "";
  if (!text.starts_with(std::string(study_mark) + ",") || text == marked(text.substr(text.find('\n') + 1))) return;
  reject(
      "{} was edited, but resume does not read it; move it away, and give changes with --agents "
      "or --set, or run it in a new folder",
      file.string());
}

ResultsFolder::ResultsFolder(FolderLock lock, const Plan& plan, Checkpoint& state, const std::function<void()>& tick)
    : lock_(std::move(lock)), plan_(plan), state_(state), format_(plan) {
  try {
    std::optional<RowIndex> kept;
    if (plan.rows() != AgentRows::none) {
      kept.emplace(path(), format_, state.rows, tick);
      check_space();
      if (state.rows.rows > 0) open_trials(*kept, tick);  // which checks them before anything is written
    }
    write_checkpoint();
    plan.for_each_input([&](const std::string& name, std::string_view bytes) {
      if (!fs::exists(path() / name)) write_whole(path() / name, bytes);
    });
    if (kept && !trials_) open_trials(*kept, tick);
    if (kept) rows_.emplace(std::move(*kept), format_, plan.rows() == AgentRows::csv);
  } catch (const std::system_error& error) {
    throw unwritable(path(), error);
  }
}

double rows_to_come(const Plan& plan, const Checkpoint& state) {
  double rows = -static_cast<double>(state.rows.rows);
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const Cell& cell = plan.outline(index);
    if (!cell.precision) rows += static_cast<double>(cell.agents) / state.shard.count;
  }
  return rows;
}

void ResultsFolder::check_space() const {
  const bool trials = plan_.outline(0).trials.steps > 0;
  const std::size_t row_bytes =
      format_.row_bytes() * (plan_.rows() == AgentRows::csv ? 3 : 1) + (trials ? TrialFormat(plan_).row_bytes() : 0);
  const double needed = rows_to_come(plan_, state_) * static_cast<double>(row_bytes);
  if (needed <= static_cast<double>(fs::space(path()).available)) return;
  const char* const remedy = trials ? "lower agents or output.max_trials, or " : "set output.agents to \"none\" or ";
  reject("the agents' {} need about {}, more than is free at {}; {}use another disk", trials ? "trials" : "rows",
         with_prefix(needed, "B"), path().string(), state_.rows.rows == 0 ? remedy : "make room, or ");
}

void ResultsFolder::open_trials(const RowIndex& rows, const std::function<void()>& tick) {
  if (plan_.outline(0).trials.steps == 0) return;
  const TrialFormat format(plan_);
  trials_.emplace(rows, format, format.info(state_.ledger).checksum, tick);
}

void ResultsFolder::add_trials(std::string_view trials, u64 first) {
  if (trials_ && rows_) trials_->write(rows_->count().rows + first, trials);
}

void ResultsFolder::add_rows(std::string_view rows) {
  if (rows_) rows_->append(rows);
}

void ResultsFolder::write_checkpoint() {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  if (trials_) trials_->sync();
  if (rows_) state_.rows = rows_->sync();
  save_checkpoint(path() / folder_format::checkpoint, state_);
  const Clock::time_point end = Clock::now();
  next_checkpoint_ = end + std::max<Clock::duration>(shortest_checkpoint_period, 100 * (end - start));
}

OutputFile& ResultsFolder::growing(const std::string& name) {
  return growing_.try_emplace(name, path() / name).first->second;
}

RowReader ResultsFolder::commit_rows() {
  if (!rows_) return {};
  if (trials_) {
    trials_->commit(*rows_);
  } else {
    rows_->commit();
  }
  return rows_in_file(path() / folder_format::agents);
}

void ResultsFolder::add_curves(std::string_view lines) { growing("curves.csv").write(lines); }

void ResultsFolder::add_cells(const SomeCells& some, unsigned threads) {
  cells_.add(some);
  for (const Section* section : sections()) {
    const std::string text = analysis_csv(some, section->file(), !growing_.contains(section->file()));
    if (!text.empty()) growing(section->file()).write(text);
  }
  if (!summary_)
    summary_.emplace([this](std::string_view text) { growing(folder_format::summary).write(text); }, threads);
  summary_->add(some);
}

void ResultsFolder::finish(const Result& result) {
  cells_.write([&](std::string_view text) { growing("cells.csv").write(text); });
  if (summary_) summary_->finish(result);
  // A user may have put a study file of their own in a folder that had none.
  const fs::path study = path() / "study.toml";
  if (!fs::exists(study) || File(study, File::Mode::read).read(0, study_mark.size()) == study_mark)
    write_whole(study, marked(result.study_toml));
  if (const fs::path summary = path() / folder_format::summary; fs::exists(path() / "report.html")) {
    const std::string before = fs::exists(summary) ? read_file(summary, 4096) : "";
    if (before.find(fmt::format(R"("digest": "{:016x})", result.digest)) == std::string::npos || state_.from_format_1)
      fs::remove(path() / "report.html");
  }
  for (auto& [name, file] : growing_) {
    if (name != folder_format::summary) file.commit();
  }
  growing(folder_format::summary).commit();
}

}  // namespace cogens
