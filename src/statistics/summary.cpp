#include "statistics/summary.hpp"

#include <algorithm>
#include <cmath>

#include "cogens/device/experiment.hpp"
#include "statistics/estimates.hpp"
#include "statistics/passages.hpp"
#include "statistics/precision.hpp"

namespace cogens {
namespace {

std::vector<std::string> best_names(const Schema& schema, const std::vector<u32>& outcomes, bool own) {
  if (own) return {"each agent's own"};
  std::vector<std::string> names;
  names.reserve(outcomes.size());
  for (const u32 outcome : outcomes) names.push_back(schema.outcomes[outcome]);
  return names;
}

void add_outcomes(const Schema& schema, const Tally& tally, CellResult& result) {
  result.failures = schema.failures;
  const Share none = share_of(0, tally.agents);
  for (const std::string& name : schema.outcomes) result.outcomes.push_back({name, none, {}});
  for (const auto& [outcome, found] : tally.outcomes) {
    result.outcomes.at(outcome).agents = share_of(found.count, tally.agents);
    result.outcomes[outcome].examples = found.examples;
    if (!schema.is_failure(outcome)) result.converged += found.count;
  }
  result.best = best_names(schema, schema.best_outcomes, schema.own_best);
  result.reward_prefers = best_names(schema, schema.preferred_outcomes, false);
  result.wrong = share_astray(schema, final_counts(tally), schema.best_outcomes, tally.agents);
  if (!schema.judged_at_end) return;
  FirstPassage& first = result.first_passage.emplace();
  for (const auto& [outcome, count] : tally.first_passed)
    first.outcomes.emplace_back(schema.outcomes[outcome], share_of(count, tally.agents));
  first.wrong = share_astray(schema, tally.first_passed, schema.best_outcomes, tally.agents);
}

void add_columns(const Schema& schema, const Tally& tally, CellResult& result) {
  const auto total = [&](std::size_t i) { return static_cast<u64>(tally.column(first_own_column + i).sum); };
  for (std::size_t i = 0; i < schema.record.size(); ++i) {
    const Column& column = schema.record[i];
    const auto flag = std::ranges::find(schema.record, column.among, &Column::name);
    const u64 n = column.among.empty() ? tally.agents : total(static_cast<std::size_t>(flag - schema.record.begin()));
    if (column.type == Column::Type::count) result.totals.emplace_back(column.name, total(i));
    if (schema.own_best && column.name == "wrong") {
      result.wrong = share_of(total(i), n);
    } else if (schema.own_best && column.name == "wrong_at_first_passage" && result.first_passage) {
      result.first_passage->wrong = share_of(total(i), n);
    } else if (column.type == Column::Type::flag) {
      result.shares.emplace_back(column.name, share_of(total(i), n));
    }
    if (column.type == Column::Type::fixed || column.type == Column::Type::whole) {
      result.metrics.emplace_back(column.name, estimate(tally.column(first_own_column + i), n, column));
    }
  }
}

/// `times` are the sums of the agents' times in steps, of which the longest possible is `longest`.
void add_time_distribution(const Schema& schema, std::span<const u64> bins, Moments times, u32 longest,
                           TimeMetric& time) {
  const double unit = 1.0 / schema.steps_per_time;
  const u64 censored = bins.empty() ? 0 : bins.front();
  times.sum += u128{censored} * longest;
  times.squares += u128{censored} * longest * longest;
  time.longest = longest * unit;
  const double slowest =
      std::min<double>(longest, static_cast<double>(Bins::first(static_cast<u32>(bins.size()))) + schema.slowest_steps);
  time.restricted = estimate(times, time.converged.n + censored,
                             {.name = "",
                              .type = Column::Type::fixed,
                              .unit = unit,
                              .range = Interval{0, (censored > 0 ? longest : slowest) * unit}});
  time.histogram = time_histogram(bins, unit);
  for (const double probability : {0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99}) {
    Quantile& quantile = time.quantiles.emplace_back(time_quantile(bins, probability, unit, schema.time_grain));
    if (time.converged.sd == 0 && !std::isnan(quantile.value)) {  // the bins cannot tell that all times are equal
      quantile.value = time.converged.mean;
      quantile.bracket = {quantile.value, quantile.value};
    }
    if (probability == 0.5) time.median = time.quantiles.back().value;
  }
}

std::vector<PhaseResult> phases_of(const Schema& schema, const Tally& tally, const CellResult& cell) {
  std::vector<PhaseResult> phases;
  for (u32 first = schema.first_phase_column; const PhaseTally& found : tally.phases) {
    const PhaseSchema& declared = schema.phases[phases.size()];
    const auto name_of = [&](u32 column) { return schema.record[first + column - first_own_column].name; };
    PhaseResult& phase =
        phases.emplace_back(PhaseResult{declared.start,
                                        declared.end,
                                        best_names(schema, declared.best_outcomes, declared.best_outcomes.empty()),
                                        {},
                                        cell.share(name_of(phase_passed_column)),
                                        {}});
    for (const auto& [outcome, count] : found.leaders)
      phase.leaders.emplace_back(schema.outcomes[outcome], share_of(count, tally.agents));
    const std::string time = name_of(phase_time_column);
    phase.time.name = time.substr(0, time.rfind('_'));
    phase.time.converged = cell.metric(time);
    add_time_distribution(schema, found.time_bins, tally.column(first + phase_time_column),
                          declared.end - declared.start, phase.time);
    first += phase_columns;
  }
  return phases;
}

std::vector<CurvePoint> curves(const Cell& cell, const Tally& tally) {
  std::vector<CurvePoint> points;
  points.reserve(tally.marks.size() * (cell.schema->curves.size() + 1));
  const Column running{.name = "running", .type = Column::Type::flag, .range = Interval{0, 1}};
  const auto share = [&](u64 agents) { return estimate(Moments(Sums{agents, agents, 0}), tally.agents, running); };
  std::vector<u64> arrived(has_arrivals(cell, tally) ? cell.schema->outcomes.size() - cell.schema->failures : 0);
  for (std::size_t mark = 0; mark < tally.marks.size(); ++mark) {
    const MarkTally& found = tally.marks[mark];
    const auto add = [&](const std::string& name, const Estimate& value) {
      const double band = std::max(value.mean - value.interval[0], value.interval[1] - value.mean);
      points.push_back({cell.marks[mark], name, value.mean, value.sd, band});
    };
    for (std::size_t i = 0; i < found.quantities.size(); ++i) {
      if (cell.schema->curves[i].listed)
        add(cell.schema->curves[i].name, estimate(found.quantities[i], tally.agents, cell.schema->curves[i]));
    }
    add("running", share(found.running));
    for (u32 outcome = 0; outcome < arrived.size(); ++outcome) {
      const auto counts = tally.arrivals.find(outcome);
      if (counts != tally.arrivals.end() && mark < counts->second.size()) arrived[outcome] += counts->second[mark];
      add("reached_" + cell.schema->outcomes[outcome], share(arrived[outcome]));
    }
  }
  return points;
}

template <class T>
const T& named(const std::vector<std::pair<std::string, T>>& figures, const std::string& name) {
  const auto found = std::ranges::find(figures, name, &std::pair<std::string, T>::first);
  if (found == figures.end()) throw std::out_of_range("the cell has no figure called " + name);
  return found->second;
}

}  // namespace

const Share& CellResult::share(const std::string& name) const {
  if (name == "wrong" && !best.empty()) return wrong;
  const auto outcome = std::ranges::find(outcomes, name, &Outcome::name);
  return outcome != outcomes.end() ? outcome->agents : named(shares, name);
}

const Estimate& CellResult::metric(const std::string& name) const {
  return name == time.name ? time.converged : named(metrics, name);
}

KeyValues Result::labels(const CellResult& cell) const {
  KeyValues all = cell.parameters;
  for (const std::string& key : following) {
    const Value* own = find_value(cell.study, key);
    if (const Value* value = own != nullptr ? own : find_value(study, key)) all.emplace_back(key, *value);
  }
  for (auto& [key, value] : all) {
    if (key == "agents") key = "agents_asked";
  }
  return all;
}

Share share_astray(const Schema& schema, const std::map<u32, u64>& counts, const std::vector<u32>& right, u64 agents) {
  if (right.empty()) return share_of(0, 0);
  u64 astray = 0;
  for (const auto& [outcome, count] : counts)
    astray += schema.is_failure(outcome) || std::ranges::binary_search(right, outcome) ? 0 : count;
  return share_of(astray, agents);
}

std::map<u32, u64> final_counts(const Tally& tally) {
  std::map<u32, u64> counts;
  for (const auto& [outcome, found] : tally.outcomes) counts[outcome] = found.count;
  return counts;
}

Interval time_range(const Schema& schema, const Tally& tally) {
  const auto slowest_seen = static_cast<double>(Bins::first(static_cast<u32>(tally.time_bins.size())));
  return {0, std::min<double>(schema.longest_time, slowest_seen + schema.slowest_steps) / schema.steps_per_time};
}

CellResult measure(const Schema& schema, const Tally& tally) {
  CellResult result{};
  result.digest = tally.digest();
  result.agents = tally.agents;
  result.steps = static_cast<u64>(tally.column(steps_column).sum);
  add_outcomes(schema, tally, result);
  result.time.name = schema.time_name;
  if (!schema.time_name.empty()) {
    const u64 timed = tally.agents - (tally.time_bins.empty() ? 0 : tally.time_bins.front());
    const Column time{.name = schema.time_name,
                      .type = Column::Type::fixed,
                      .unit = 1.0 / schema.steps_per_time,
                      .range = time_range(schema, tally)};
    result.time.converged = estimate(tally.column(time_column), timed, time);
  }
  add_columns(schema, tally, result);
  return result;
}

CellResult summarise(const Cell& cell, const Tally& tally) {
  CellLedger ledger;
  ledger[Part::plain].tally = tally;
  return summarise(cell, ledger);
}

CellResult summarise(const Cell& cell, const CellLedger& ledger) {
  const Tally& tally = ledger[Part::plain].tally;
  CellResult result = measure(*cell.schema, tally);
  if (!cell.schema->time_name.empty())
    add_time_distribution(*cell.schema, tally.time_bins, tally.column(time_column), cell.schema->longest_time,
                          result.time);
  result.phases = phases_of(*cell.schema, tally, result);
  result.layout = cell.schema->layout;
  for (const Column& column : cell.schema->record) {
    if (!column.among.empty()) result.layout.among[column.name] = column.among;
  }
  for (const Parameter& parameter : cell.population) result.population.push_back(parameter.name);
  if (cell.data) result.data = *cell.data;
  if (cell.curves) result.curves = curves(cell, tally);
  for (const Analysis& analysis : cell.analyses) analysis.conclude(cell, ledger, result);
  if (cell.precision) result.precision = precision_reached(*cell.precision, result, ledger[Part::pilot].tally.agents);
  return result;
}

}  // namespace cogens
