#include "ensemble/conclusion.hpp"

#include <numeric>

#include "backends/backend.hpp"
#include "results/comparison.hpp"
#include "results/study_text.hpp"
#include "statistics/summary.hpp"

namespace cogens {
namespace {

constexpr std::size_t cells_at_once = 512;

KeyValues common_keys(const Plan& plan) {
  KeyValues common = plan.keys(0).all();
  for (std::size_t index = 1; index < plan.size(); ++index) {
    std::erase_if(common, [&](const auto& entry) {
      const Value* value = plan.keys(index).find(entry.first);
      return value == nullptr || *value != entry.second;
    });
  }
  return common;
}

void describe_sweep(const Plan& plan, Result& result) {
  const Study& study = plan.study();
  for (const Study::Variant& variant : study.variants()) result.variants.push_back(variant.name);
  std::size_t span = plan.size() / std::max<std::size_t>(study.variants().size(), 1);
  for (const Study::Axis& axis : study.axes()) {
    span /= axis.values.size();
    std::vector<Value>& values = result.sweep.emplace_back(axis.key, std::vector<Value>()).second;
    for (std::size_t i = 0; i < axis.values.size(); ++i)
      values.push_back(*find_value(plan.parameters(i * span), axis.key));
  }
}

std::vector<std::string> following_keys(const Plan& plan) {
  const Study& study = plan.study();
  std::vector<std::string> keys;
  std::map<std::string, Value> first_seen;
  const auto add = [&](const std::string& key) {
    if (std::ranges::count(keys, key) == 0 && std::ranges::count(study.axes(), key, &Study::Axis::key) == 0)
      keys.push_back(key);
  };
  for (const Study::Variant& variant : study.variants()) {
    for (const auto& [key, setting] : variant.changes) add(key);
  }
  for (std::size_t index = 0; index < plan.size(); ++index) {
    for (const auto& [key, value] : plan.keys(index).all()) {
      if (first_seen.try_emplace(key, value).first->second != value) add(key);
    }
  }
  return keys;
}

/// Adds the digest and the gaps.
void read_ledger(const Plan& plan, const Checkpoint& state, const HostThreads& host, Result& result) {
  std::vector<u64> digests(plan.size());
  std::vector<std::vector<Gap>> gaps(plan.size());
  parallel_for(plan.size(), host, [&](std::size_t index) {
    const Cell& cell = plan.outline(index);
    const CellLedger ledger = state.ledger.read(index);
    // Each cell has its own odd factor, so that the digest tells the cells apart. That of cell 0 is 1.
    digests[index] = ledger[Part::plain].tally.digest() * (1 + index * 0x9E3779B97F4A7C16U);
    for (const Part part : all_parts) {
      const u64 first = part == Part::plain ? cell.first_agent : 0;
      for (const Span& span : ledger.missing(cell, part, state.shard))
        gaps[index].push_back({index, name_of(part), first + span.from, first + span.to});
    }
  });
  result.digest = std::accumulate(digests.begin(), digests.end(), u64{0});
  for (const std::vector<Gap>& own : gaps) result.run.gaps.insert(result.run.gaps.end(), own.begin(), own.end());
  result.run.complete = result.run.gaps.empty();
}

/// All but the cells.
Result head_of(const Plan& plan, const Checkpoint& state, const HostThreads& host, const Conclusion& conclusion) {
  Result result{common_keys(plan), 0, state.run, {}};
  describe_sweep(plan, result);
  result.following = following_keys(plan);
  result.files = plan.files();
  if (plan.outline(0).trials.steps > 0) result.trials = TrialFormat(plan).info(state.ledger);
  result.study_toml = study_text(plan, conclusion.folder != nullptr ? Paths::of_copies : Paths::as_given);
  result.run.choice = conclusion.choice;
  result.run.shard = state.shard;
  read_ledger(plan, state, host, result);
  return result;
}

CellResult result_of(const Plan& plan, std::size_t index, const CellLedger& ledger, const KeyValues& common) {
  const bool has_run = ledger[Part::plain].tally.agents > 0;  // if not, its tables need not be built again
  CellResult cell = has_run ? summarise(*plan.load(index), ledger) : summarise(plan.outline(index), ledger);
  cell.parameters = plan.parameters(index);
  std::ranges::copy_if(plan.keys(index).all(), std::back_inserter(cell.study),
                       [&](const auto& entry) { return find_value(common, entry.first) == nullptr; });
  return cell;
}

/// Adds so many cells to the result, from number `first`. Their curves go to the folder, if there is one.
void summarise_cells(const Plan& plan, const Ledger& ledger, std::size_t first, std::size_t count,
                     const Options& options, ResultsFolder* folder, Result& result) {
  std::vector<std::string> curves(count);
  const std::size_t kept = result.cells.size();
  result.cells.resize(kept + count);
  parallel_for(count, {threads_for(options)}, [&](std::size_t i) {
    CellResult& cell = result.cells[kept + i] = result_of(plan, first + i, ledger.read(first + i), result.study);
    if (folder != nullptr) curves[i] = curve_lines(first + i, cell);
    if (!options.take_cells) return;
    cell.curves = std::vector<CurvePoint>();
    if (cell.theory) cell.theory->curves = std::vector<CurvePoint>();
  });
  if (folder != nullptr) folder->add_curves(fmt::to_string(fmt::join(curves, "")));
}

}  // namespace

Result conclude(const Plan& plan, const Checkpoint& state, const Options& options, const Conclusion& conclusion) {
  const HostThreads host{threads_for(options)};
  ResultsFolder* const folder = conclusion.folder;
  Result result = head_of(plan, state, host, conclusion);
  const RowReader rows = folder != nullptr ? folder->commit_rows() : rows_in_memory(conclusion.agents_npy);
  const auto needs_all_cells = [&](const Section* section) { return section->needs_all_cells(result); };
  const bool together = !options.take_cells || std::ranges::any_of(sections(), needs_all_cells);
  if (together) result.cells.reserve(plan.size());
  for (std::size_t done = 0; done < plan.size();) {
    const std::size_t count = std::min(cells_at_once, plan.size() - done);
    summarise_cells(plan, state.ledger, done, count, options, folder, result);
    done += count;
    if (together && done < plan.size()) continue;
    if (together) {
      for (const Section* section : sections()) section->compare_cells(result);
      compare_variants(result, rows);
    }
    const SomeCells cells{result, done - result.cells.size(), plan.size()};
    if (folder != nullptr) folder->add_cells(cells, host.threads);
    if (!options.take_cells) continue;
    options.take_cells(cells);
    result.cells.clear();
  }
  if (conclusion.seconds) result.run.seconds = conclusion.seconds();
  if (folder != nullptr) folder->finish(result);
  return result;
}

}  // namespace cogens
