// Writing a results folder.
#pragma once

#include <chrono>
#include <memory>

#include "results/comparison.hpp"
#include "results/summary_json.hpp"
#include "results/trial_file.hpp"

namespace cogens {

/// A folder that no other run can write to.
class FolderLock {
 public:
  /// Throws InputError unless the path is an empty folder, or nothing.
  static void check_free(const std::filesystem::path& path);

  /// Makes the folder. Throws InputError if that fails, or if it is not free.
  static FolderLock make(const std::filesystem::path& path);

  /// Locks a folder that exists. Throws InputError if another run has it.
  explicit FolderLock(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  /// Removes the file before it lets go.
  struct Release {
    void operator()(File* lock) const;
  };

  std::filesystem::path path_;
  std::unique_ptr<File, Release> lock_;  ///< a regular file, since NFS and Lustre keep a folder's lock to one node
};

/// Throws InputError if the folder's study.toml was edited, which would have no effect.
void check_study_file(const std::filesystem::path& folder);

/// The agents that a run has still to add to the rows, as far as is known.
double rows_to_come(const Plan& plan, const Checkpoint& state);

/// The checkpoint is the folder's truth: it appears first, it is replaced in one step, and the rows that it counts are
/// on the disk before it is. The other files follow from it.
class ResultsFolder {
 public:
  /// Goes on from `state`, which must outlive it. Throws InputError if the folder cannot be written, or its rows are
  /// damaged or would not fit.
  ResultsFolder(FolderLock lock, const Plan& plan, Checkpoint& state, const std::function<void()>& tick = {});

  [[nodiscard]] const std::filesystem::path& path() const { return lock_.path(); }
  [[nodiscard]] const AgentRowFormat& format() const { return format_; }

  /// The trials of some agents come before their rows. `first` is the number of their first row, among the new ones.
  void add_trials(std::string_view trials, u64 first = 0);
  void add_rows(std::string_view rows);

  /// Checkpoints are spaced to take at most 1% of the time.
  [[nodiscard]] bool checkpoint_due() const { return std::chrono::steady_clock::now() >= next_checkpoint_; }
  void write_checkpoint();

  /// The rest write the files that follow from the last checkpoint, and are called in this order. The first returns a
  /// reader of the rows.
  RowReader commit_rows();
  /// The `curve_lines` of every cell in turn.
  void add_curves(std::string_view lines);
  void add_cells(const SomeCells& some, unsigned threads);
  /// summary.json appears last.
  void finish(const Result& result);

 private:
  OutputFile& growing(const std::string& name);
  void check_space() const;
  void open_trials(const RowIndex& rows, const std::function<void()>& tick);

  FolderLock lock_;
  const Plan& plan_;
  Checkpoint& state_;
  AgentRowFormat format_;
  std::optional<RowWriter> rows_;
  std::optional<TrialWriter> trials_;
  std::map<std::string, OutputFile> growing_;  ///< by name
  CellsTable cells_;
  std::optional<SummaryWriter> summary_;
  std::chrono::steady_clock::time_point next_checkpoint_;
};

}  // namespace cogens
