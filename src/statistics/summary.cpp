#include "statistics/summary.hpp"

#include <algorithm>

#include "statistics/estimates.hpp"
#include "statistics/fits.hpp"
#include "statistics/proof.hpp"
#include "statistics/rare.hpp"

namespace cogens {
namespace {

u64 converged(const Model& model, const Tally& tally) {
  u64 agents = 0;
  for (const auto& [outcome, found] : tally.outcomes) {
    if (outcome + model.failures < model.outcomes.size()) agents += found.count;
  }
  return agents;
}

void add_outcomes(const Model& model, const Tally& tally, CellResult& result) {
  const Share none = share_of(0, tally.agents);
  for (const std::string& name : model.outcomes) result.outcomes.push_back({name, none, {}});
  for (const auto& [outcome, found] : tally.outcomes) {
    result.outcomes.at(outcome).agents = share_of(found.count, tally.agents);
    result.outcomes[outcome].examples = found.examples;
  }
  u64 wrong = converged(model, tally);
  for (const u32 outcome : model.best_outcomes) {
    result.best.push_back(model.outcomes[outcome]);
    wrong -= result.outcomes[outcome].agents.count;
  }
  result.wrong = result.best.empty() ? share_of(0, 0) : share_of(wrong, tally.agents);
}

void add_columns(const Model& model, const Tally& tally, CellResult& result) {
  const auto total = [&](std::size_t i) { return static_cast<u64>(tally.record.at(first_own_column + i).sum); };
  for (std::size_t i = 0; i < model.record.size(); ++i) {
    const Column& column = model.record[i];
    const auto flag = std::ranges::find(model.record, column.among, &Column::name);
    const u64 n = column.among.empty() ? tally.agents : total(static_cast<std::size_t>(flag - model.record.begin()));
    if (column.type == Column::Type::count) result.totals.emplace_back(column.name, total(i));
    if (column.type == Column::Type::flag) result.shares.emplace_back(column.name, share_of(total(i), n));
    if (column.type == Column::Type::fixed || column.type == Column::Type::whole) {
      result.metrics.emplace_back(column.name, estimate(tally.record[first_own_column + i], n, column.unit));
    }
  }
}

TimeMetric time_metric(const Model& model, const Tally& tally) {
  const double unit = 1.0 / model.steps_per_time;
  TimeMetric time{model.time_name,
                  estimate(tally.record[time_column], converged(model, tally), unit),
                  0,
                  {},
                  time_histogram(tally.time_bins, unit)};
  for (const double probability : {0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99}) {
    time.quantiles.push_back(time_quantile(tally.time_bins, probability, unit));
    if (probability == 0.5) time.median = time.quantiles.back().value;
  }
  return time;
}

/// Up to the first mark at which no agent is running; after it nothing changes.
std::vector<CurvePoint> curves(const Cell& cell, const Tally& tally) {
  std::vector<CurvePoint> points;
  const double factor = interval_factor(tally.agents);
  for (std::size_t mark = 0; mark < tally.marks.size(); ++mark) {
    const MarkTally& found = tally.marks[mark];
    const auto add = [&](const std::string& name, const Estimate& value) {
      points.push_back({cell.marks[mark], name, value.mean, value.sd, factor * value.se});
    };
    for (std::size_t i = 0; i < found.quantities.size(); ++i) {
      if (cell.model.curves[i].listed)
        add(cell.model.curves[i].name, estimate(found.quantities[i], tally.agents, cell.model.curves[i]));
    }
    add("running", estimate(Moments(Sums{found.running, found.running, 0}), tally.agents, 1));
    if (found.running == 0) break;
  }
  return points;
}

/// The replicator curves end where the measured ones do.
void add_theory(const Cell& cell, const Tally& tally, CellResult& result) {
  std::vector<u32> marks = cell.marks;
  if (!cell.model.proof)
    std::erase_if(marks, [&](u32 step) { return result.curves.empty() || step > result.curves.back().step; });
  const Theory& theory = result.theory.emplace(cell.model.theory(marks));
  if (cell.model.proof && tally.agents > 0) result.proof = test_proof(cell, *cell.model.proof, tally, theory);
}

std::string answer(const Model& model, const CellResult& result, double needed) {
  for (std::size_t i = 0; i + model.failures < result.outcomes.size(); ++i) {
    if (result.outcomes[i].agents.share >= needed) return result.outcomes[i].name;
  }
  return "undecided";
}

}  // namespace

CellResult summarise(const Cell& cell, const Tally& found) {
  const Model& model = cell.model;
  Tally tally = found;
  tally.record.resize(model.record_words());  // a run that was stopped at once has no batch

  CellResult result{};
  result.agents = tally.agents;
  result.steps = static_cast<u64>(tally.record[steps_column].sum);
  add_outcomes(model, tally, result);
  if (!model.time_name.empty()) result.time = time_metric(model, tally);
  add_columns(model, tally, result);
  result.layout = model.layout;
  if (cell.curves) result.curves = curves(cell, tally);
  if (model.theory) add_theory(cell, tally, result);
  result.data = model.data;
  if (model.data && model.data->answer_share > 0) result.answer = answer(model, result, model.data->answer_share);
  if (model.fits) result.fit = best_fit(*model.fits, tally);
  return result;
}

void add_rare_estimate(const RarePlan& plan, const Tally& split, CellResult& result) {
  RareEstimate& rare = result.rare.emplace(rare_estimate(split, plan.group));
  rare.plain = result.wrong;
  if (!rare.problem.empty()) return;
  result.wrong.share = rare.share;
  result.wrong.interval = rare.interval;
}

}  // namespace cogens
