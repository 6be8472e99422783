#include "ensemble/migration.hpp"

#include "ensemble/simulate.hpp"
#include "io/reject.hpp"
#include "results/format.hpp"
#include "results/row_file.hpp"

namespace cogens {
namespace {

bool judged_otherwise(const Schema& schema) {
  return schema.judged_at_end || std::ranges::count(schema.outcomes, "collapsed") > 0;
}

bool has_other_rows(const Schema& schema, const Tally& tally) {
  return std::ranges::any_of(schema.record, [&](const Column& column) {
    return !column.needed_flag().empty() || (column.void_outcome && tally.outcomes.contains(*column.void_outcome));
  });
}

bool is_outdated(const Plan& plan, const Ledger& ledger, std::size_t cell) {
  const Schema& schema = *plan.outline(cell).schema;
  return judged_otherwise(schema) ||
         (plan.rows() != AgentRows::none && has_other_rows(schema, ledger.read(cell)[Part::plain].tally));
}

void check_same_agents(const Plan& plan, const SavedStudy& saved, const Ledger& again) {
  for (std::size_t cell = 0; cell < plan.size(); ++cell) {
    for (const Part part : all_parts) {
      if (again.read(cell)[part].tally.digest() == saved.state.ledger.read(cell)[part].tally.digest()) continue;
      reject("{}the agents of {} are not those of this program; use the one that wrote it", plan.place(cell),
             saved.folder.string());
    }
  }
}

}  // namespace

bool needs_migration(const Plan& plan, const Checkpoint& state) {
  for (std::size_t cell = 0; state.from_format_1 && cell < plan.size(); ++cell) {
    if (is_outdated(plan, state.ledger, cell)) return true;
  }
  return false;
}

void migrate(const Plan& plan, SavedStudy& saved, const Options& options, const std::filesystem::path& scratch) {
  const Ledger& old = saved.state.ledger;
  const AgentRowFormat format(plan);
  std::optional<RowWriter> rows;
  BatchSink sink;
  if (plan.rows() != AgentRows::none) {
    rows.emplace(RowIndex(scratch, format, {}), format, false);
    sink = [&](const Batch& batch) {
      if (batch.part == Part::plain) rows->append(format.npy_rows(records_of(plan, batch)));
    };
  }
  Ledger ledger = old;
  for (std::size_t cell = 0; cell < plan.size(); ++cell) {
    if (rows || is_outdated(plan, old, cell)) ledger.change(cell, [](CellLedger& own) { own.accounts = {}; });
  }
  Options same_agents = options;
  if (saved.state.run.backend == "reference") same_agents.backend = "reference";
  const Backend backend = choose_backend(plan, same_agents);
  ThreadPool pool(plan, backend);
  Schedule schedule(plan, ledger, backend, pool.workers(), [&](u32 cell, Part part) {
    return ledger.read(cell)[part].done.spans.empty() ? old.read(cell)[part].done.spans : std::vector<Span>();
  });
  run_schedule(plan, schedule, pool, options, sink);
  if (options.stop != nullptr && *options.stop) throw Interrupted();
  check_same_agents(plan, saved, ledger);
  if (rows) {
    saved.state.rows = rows->sync();
    rows->commit();
  }
  saved.state.ledger = std::move(ledger);
}

void migrate_in_place(const Plan& plan, SavedStudy& saved, const Options& options) {
  if (!needs_migration(plan, saved.state)) return;
  const ScratchFolder scratch(saved.folder);
  migrate(plan, saved, options, scratch.path());
  if (plan.rows() != AgentRows::none) {
    put_in_place(scratch.path() / folder_format::agents, saved.folder / folder_format::agents);
    std::filesystem::remove(saved.folder / folder_format::open_agents);
  }
  save_checkpoint(saved.folder / folder_format::checkpoint, saved.state);
}

}  // namespace cogens
