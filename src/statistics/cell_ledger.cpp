#include "statistics/cell_ledger.hpp"

#include <algorithm>

#include "statistics/precision.hpp"

namespace cogens {
namespace {

/// The shard's share of the agents. It never cuts a group.
Span slice(u64 agents, u32 group, Shard shard) {
  const auto bound = [&](u32 index) { return static_cast<u64>(u128{agents / group} * index / shard.count) * group; };
  return {bound(shard.index), bound(shard.index + 1)};
}

bool well_formed(const Ranges& ranges) {
  return std::ranges::all_of(ranges.spans, [](Span span) { return span.from < span.to; }) &&
         std::ranges::adjacent_find(ranges.spans, [](Span a, Span b) { return a.to >= b.from; }) == ranges.spans.end();
}

bool tally_fits(const Tally& tally, const Cell& cell, Part part) {
  if (tally.agents == 0) return tally == Tally{};
  const Schema& schema = *cell.schema;
  const auto phase_fits = [&](const PhaseTally& phase) {
    return !phase.time_bins.empty() && phase.time_bins.size() <= Bins::count && !phase.leaders.empty() &&
           phase.leaders.rbegin()->first < schema.outcomes.size();
  };
  return tally.record.size() == schema.record_words() && tally.time_bins.size() <= Bins::count &&
         (tally.outcomes.empty() || tally.outcomes.rbegin()->first < schema.outcomes.size()) &&
         (tally.first_passed.empty() || tally.first_passed.rbegin()->first < schema.outcomes.size()) &&
         (tally.arrivals.empty() || tally.arrivals.rbegin()->first < schema.outcomes.size()) &&
         tally.phases.size() == schema.phases.size() && std::ranges::all_of(tally.phases, phase_fits) &&
         tally.marks.size() <= cell.marks.size() &&
         tally.marks.empty() == (part != Part::plain || cell.marks.empty()) &&
         std::ranges::all_of(tally.marks,
                             [&](const MarkTally& mark) { return mark.quantities.size() == schema.curves.size(); }) &&
         std::ranges::all_of(tally.fits.best,
                             [&](const FitTally::Best& fit) { return fit.record.size() == schema.record_words(); });
}

}  // namespace

Span CellLedger::wanted(const Cell& cell, Part part, Shard shard) const {
  if (part == Part::split) return cell.program.rare ? slice(cell.rare().agents, cell.rare().group, shard) : Span{};
  if (!cell.precision) return part == Part::plain ? slice(cell.agents, 1, shard) : Span{};
  if (settled) return {};
  // Every shard runs the whole pilot, so that they agree on the number of plain agents.
  const Tally& pilot = (*this)[Part::pilot].tally;
  const u64 pilot_size = pilot_agents(cell, *cell.precision, pilot);
  if (part == Part::pilot) return {0, pilot_size};
  if (pilot.agents < pilot_size) return {};
  const Account& plain = (*this)[Part::plain];
  return slice(plain_agents(cell, *cell.precision, pilot, plain.tally, plain.done.end()), 1, shard);
}

bool CellLedger::fits(const Cell& cell) const {
  return std::ranges::all_of(all_parts, [&](Part part) {
    const Account& account = (*this)[part];
    return well_formed(account.done) && account.done.size() == account.tally.agents &&
           tally_fits(account.tally, cell, part);
  });
}

const char* name_of(Part part) { return part == Part::plain ? "plain" : part == Part::split ? "split" : "pilot"; }

}  // namespace cogens
