#include "ensemble/saved.hpp"

#include <cmath>
#include <set>

#include "io/files.hpp"
#include "io/reject.hpp"
#include "results/format.hpp"

namespace cogens {
namespace {

namespace fs = std::filesystem;

/// The value as summary.json would show it.
std::string shown(const Value* value) {
  if (value == nullptr) return "unset";
  const auto* real = std::get_if<double>(value);
  return to_toml(real != nullptr && std::isinf(*real) ? Value("inf") : *value);
}

void check_summary(const SavedStudy& saved, const StoredRun& summary, const Plan& plan) {
  const auto changed = [&](const std::string& what) {
    return InputError(
        fmt::format("{} has {}, which is not how the study was run; settings cannot be changed there, so "
                    "restore the file or delete it",
                    (saved.folder / folder_format::summary).string(), what));
  };
  if (summary.cells() != plan.size()) throw changed(fmt::format("{} cells", summary.cells()));
  for (std::size_t index = 0; index < plan.size(); ++index) {
    for (const auto& [key, value] : summary.keys(index)) {
      const Value* ours = plan.keys(index).find(key);
      if (may_change(key) || is_file_key(key) || key == "data.columns" || (ours != nullptr && *ours == value)) continue;
      if (shown(&value) != shown(ours)) throw changed(fmt::format("{} = {:.100}", key, shown(&value)));
    }
  }
}

}  // namespace

SavedStudy::SavedStudy(fs::path path) : folder(std::move(path)) {
  std::error_code error;
  const fs::path file = folder / folder_format::checkpoint;
  if (fs::exists(folder / folder_format::summary, error)) summary.emplace(folder);
  if (!fs::exists(file, error)) {
    reject(
        "{} has no {}; {}", folder.string(), folder_format::checkpoint,
        summary ? "restore it, or run the study again in a new folder" : "give a folder that `cogens run --out` wrote");
  }
  state = parse_checkpoint(file, read_file(file, 16384));
  if (!state.from_format_1) return;
  state.study = folder_format::as_meant(state.study, 1, summary ? summary->common_keys() : KeyValues());
  // Format 1 planned fewer agents for the precision of a mean.
  for (std::size_t index = 0; index < state.ledger.size(); ++index)
    state.ledger.change(index, [&](CellLedger& cell) { cell.settled = summary && summary->complete(); });
}

void SavedStudy::check(const Plan& plan) const {
  if (state.fingerprints != plan.fingerprints()) {
    reject(
        "{} was run with other tables than {} give here; restore its input files, and use the "
        "cogens that wrote it",
        folder.string(), folder == plan.folder() ? "its settings" : "those of " + plan.folder().string());
  }
  u64 rows = 0;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const Cell& cell = plan.outline(index);
    const CellLedger ledger = state.ledger.read(index);
    // Such tallies of format 1 lack a column, and the migration replaces them.
    if (!(state.from_format_1 && cell.schema->judged_at_end) && !ledger.fits(cell))
      throw folder_format::damaged(folder / folder_format::checkpoint, "its statistics are not of its study");
    if (plan.rows() != AgentRows::none) rows += ledger[Part::plain].tally.agents;
  }
  if (rows != state.rows.rows)
    throw folder_format::damaged(folder / folder_format::checkpoint, "it miscounts the rows");
  if (summary) check_summary(*this, *summary, plan);
}

bool may_change(const std::string& key) {
  return key == "agents" || key == "rare.agents" || key == "precision.half_width";
}

std::optional<std::string> difference(const Plan& a, const Plan& b, bool (*ignored)(const std::string& key)) {
  if (a.size() != b.size()) return fmt::format("{} cells against {}", a.size(), b.size());
  if (a.swept() != b.swept() ||
      !std::ranges::equal(a.study().variants(), b.study().variants(), {}, &Study::Variant::name, &Study::Variant::name))
    return "their sweeps or variants";
  for (std::size_t index = 0; index < a.size(); ++index) {
    const KeyValues ours = a.keys(index).all();
    const KeyValues theirs = b.keys(index).all();
    if (ours == theirs) continue;
    std::set<std::string> changes;  // some may only follow from others, so all are told
    for (const KeyValues* keys : {&ours, &theirs}) {
      for (const auto& [key, value] : *keys) {
        const std::string first = shown(find_value(ours, key));
        const std::string second = shown(find_value(theirs, key));
        if (first != second && !ignored(key))
          changes.insert(fmt::format("{} is {:.100} against {:.100}", key, first, second));
      }
    }
    if (!changes.empty()) return fmt::format("{}{:.1000}", a.place(index), fmt::to_string(fmt::join(changes, ", ")));
  }
  return std::nullopt;
}

}  // namespace cogens
