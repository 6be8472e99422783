// A whole study resolved and checked: all its cells.
#pragma once

#include <mutex>

#include "io/parallel.hpp"
#include "study/cell.hpp"
#include "study/cell_keys.hpp"
#include "study/memo.hpp"

namespace cogens {

class Plan {
 public:
  /// Input files are read from their copies in `folder`, where it has them. Throws InputError.
  explicit Plan(Study study, std::filesystem::path folder = {}, const HostThreads& host = {});

  /// Makes a plan of cells that are already resolved. Each runs all its agents, whatever its precision.
  explicit Plan(std::vector<Cell> cells);

  /// The study as it was given, but with `output.agents` decided.
  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool swept() const { return !study_.axes().empty() || !study_.variants().empty(); }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] AgentRows rows() const { return outline(0).rows; }

  /// The cell, which unless it is `resident` lacks its keys, tables, input files and analyses.
  [[nodiscard]] const Cell& outline(std::size_t index) const { return *cells_[index].cell; }
  [[nodiscard]] const CellKeys& keys(std::size_t index) const { return cells_[index].keys; }
  [[nodiscard]] std::size_t table_rows(std::size_t index) const { return cells_[index].table_rows; }
  /// Cells stay in memory whole until they have used a budget. The others are resolved again when needed.
  [[nodiscard]] bool resident(std::size_t index) const { return cells_[index].resident; }
  /// Whether `load` takes little time and memory.
  [[nodiscard]] bool is_at_hand(std::size_t index) const {
    constexpr std::size_t few_rows = 1024;
    return resident(index) || (table_rows(index) <= few_rows && outline(index).program.inputs.empty());
  }
  /// The whole cell, for any thread.
  [[nodiscard]] std::shared_ptr<const Cell> load(std::size_t index) const;

  /// For each cell, a hash of its tables and input files.
  [[nodiscard]] std::vector<u64> fingerprints() const;
  [[nodiscard]] KeyValues parameters(std::size_t index) const;
  /// "cell 3 (learning.rate = 0.1): ", or nothing unless `swept`.
  [[nodiscard]] std::string place(std::size_t index) const;

  /// What a results folder calls its copy of each input file, by path.
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }
  /// Calls `keep(name of the copy, bytes)` once for each file that a cell reads, and for each reading of it.
  void for_each_input(const std::function<void(const std::string&, std::string_view)>& keep) const;

 private:
  struct Entry {
    std::shared_ptr<Cell> cell;
    std::size_t table_rows = 0;
    CellKeys keys = {};
    bool resident = true;
    u64 fingerprint = 0;
    mutable std::weak_ptr<const Cell> loaded = {};
  };

  void name_files();
  [[nodiscard]] Cell resolve_cell(std::size_t index) const;
  void check_effects() const;
  void decide_rows();
  void decide_trials();

  std::shared_ptr<Memo> memo_ = std::make_shared<Memo>();
  Study study_;
  std::filesystem::path folder_;
  std::map<std::string, std::string> files_;
  std::vector<Entry> cells_;
  mutable std::array<std::mutex, 64> loading_;  ///< a cell has one of them
  mutable std::mutex keeping_;
  mutable std::shared_ptr<const Cell> last_loaded_;  ///< kept for its next batch
};

/// The keys, of any learner, that name input files.
const std::vector<Key>& file_keys();
bool is_file_key(const std::string& key);

}  // namespace cogens
