#include "statistics/passages.hpp"

#include <algorithm>
#include <numeric>

#include "cogens/device/experiment.hpp"

namespace cogens {
namespace {

constexpr std::size_t most_outcomes_with_curves = 34;

std::vector<u64> bins_of(const std::vector<Passage>& passages) {
  std::vector<u64> bins(Bins::of(std::ranges::max(passages, {}, &Passage::time).time) + 1);
  for (const Passage& passage : passages) bins[Bins::of(passage.time)] += passage.count;
  return bins;
}

std::map<u32, u64> outcome_counts(const std::vector<Passage>& passages, std::size_t outcomes) {
  std::vector<u64> counts(outcomes);
  for (const Passage& passage : passages) counts.at(passage.outcome) += passage.count;
  std::map<u32, u64> occurred;
  for (u32 outcome = 0; outcome < outcomes; ++outcome) {
    if (counts[outcome] > 0) occurred[outcome] = counts[outcome];
  }
  return occurred;
}

/// The first mark that is not before the time. It has no branches, since the times come in no order.
std::size_t mark_after(std::span<const u32> marks, u32 time) {
  std::size_t first = 0;
  for (std::size_t left = marks.size(); left > 1; left -= left / 2)
    first += left / 2 * static_cast<std::size_t>(marks[first + left / 2 - 1] < time);
  return first;
}

bool reports_arrivals(const Cell& cell) {
  return cell.curves && !cell.schema->time_name.empty() && !cell.program.self_paced &&
         cell.schema->outcomes.size() <= most_outcomes_with_curves;
}

void tally_arrivals(const Cell& cell, const std::vector<Passage>& passages, Tally& tally) {
  const std::span<const u32> marks = cell.marks.first(tally.marks.size());
  std::vector<std::vector<u64>> counts(cell.schema->outcomes.size());
  for (const Passage& passage : passages) {
    if (passage.time == 0) continue;
    std::vector<u64>& own = counts.at(passage.outcome);
    const std::size_t mark = mark_after(marks, passage.time);
    if (own.size() <= mark) own.resize(mark + 1);
    own[mark] += passage.count;
  }
  for (u32 outcome = 0; outcome < counts.size(); ++outcome) {
    if (!counts[outcome].empty()) tally.arrivals[outcome] = std::move(counts[outcome]);
  }
}

}  // namespace

std::vector<PassageColumns> passage_columns(const Schema& schema) {
  std::vector<PassageColumns> pairs{{schema.first_passed_column(), time_column}};
  for (u32 phase = 0, first = schema.first_phase_column; phase < schema.phases.size(); ++phase, first += phase_columns)
    pairs.push_back({first + phase_leader_column, first + phase_time_column});
  return pairs;
}

void tally_passages(const Cell& cell, const std::vector<std::vector<Passage>>& passages, Tally& tally) {
  const std::size_t outcomes = cell.schema->outcomes.size();
  tally.time_bins = bins_of(passages.front());
  if (cell.schema->judged_at_end) tally.first_passed = outcome_counts(passages.front(), outcomes);
  if (reports_arrivals(cell) && !tally.marks.empty()) tally_arrivals(cell, passages.front(), tally);
  for (const std::vector<Passage>& phase : std::span(passages).subspan(1))
    tally.phases.push_back({bins_of(phase), outcome_counts(phase, outcomes)});
}

bool has_arrivals(const Cell& cell, const Tally& tally) {
  u64 agents = tally.time_bins.empty() ? 0 : tally.time_bins.front();
  for (const auto& [outcome, counts] : tally.arrivals) agents = std::accumulate(counts.begin(), counts.end(), agents);
  return reports_arrivals(cell) && agents == tally.agents;  // format 1 did not count them
}

}  // namespace cogens
