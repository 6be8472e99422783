#include "statistics/summary.hpp"

#include <algorithm>

#include "statistics/estimates.hpp"
#include "statistics/fits.hpp"
#include "statistics/precision.hpp"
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
  const auto total = [&](std::size_t i) { return static_cast<u64>(tally.column(first_own_column + i).sum); };
  for (std::size_t i = 0; i < model.record.size(); ++i) {
    const Column& column = model.record[i];
    const auto flag = std::ranges::find(model.record, column.among, &Column::name);
    const u64 n = column.among.empty() ? tally.agents : total(static_cast<std::size_t>(flag - model.record.begin()));
    if (column.type == Column::Type::count) result.totals.emplace_back(column.name, total(i));
    if (column.type == Column::Type::flag) result.shares.emplace_back(column.name, share_of(total(i), n));
    if (column.type == Column::Type::fixed || column.type == Column::Type::whole) {
      result.metrics.emplace_back(column.name, estimate(tally.column(first_own_column + i), n, column));
    }
  }
}

void add_time_distribution(const Model& model, const Tally& tally, TimeMetric& time) {
  const double unit = 1.0 / model.steps_per_time;
  time.histogram = time_histogram(tally.time_bins, unit);
  for (const double probability : {0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99}) {
    time.quantiles.push_back(time_quantile(tally.time_bins, probability, unit));
    if (probability == 0.5) time.median = time.quantiles.back().value;
  }
}

std::vector<CurvePoint> curves(const Cell& cell, const Tally& tally) {
  std::vector<CurvePoint> points;
  points.reserve(tally.marks.size() * (cell.model.curves.size() + 1));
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

void add_rare_estimate(const RarePlan& plan, const Tally& split, CellResult& result) {
  RareEstimate& rare = result.rare.emplace(rare_estimate(split, plan.group));
  rare.plain = result.wrong;
  if (!rare.problem.empty()) return;
  result.wrong.share = rare.share;
  result.wrong.interval = rare.interval;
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

CellResult measure(const Model& model, const Tally& tally) {
  CellResult result{};
  result.digest = tally.digest();
  result.agents = tally.agents;
  result.steps = static_cast<u64>(tally.column(steps_column).sum);
  add_outcomes(model, tally, result);
  result.time.name = model.time_name;
  if (!model.time_name.empty())
    result.time.converged = estimate(tally.column(time_column), converged(model, tally), 1.0 / model.steps_per_time);
  add_columns(model, tally, result);
  return result;
}

CellResult summarise(const Cell& cell, const Tally& tally) {
  const Model& model = cell.model;
  CellResult result = measure(model, tally);
  if (!model.time_name.empty()) add_time_distribution(model, tally, result.time);
  result.layout = model.layout;
  if (cell.curves) result.curves = curves(cell, tally);
  if (model.theory) add_theory(cell, tally, result);
  result.data = model.data;
  if (model.data && model.data->answer_share > 0) result.answer = answer(model, result, model.data->answer_share);
  if (model.fits) result.fit = best_fit(*model.fits, tally);
  return result;
}

CellResult summarise(const Cell& cell, const CellLedger& ledger) {
  CellResult result = summarise(cell, ledger[Part::plain].tally);
  if (cell.model.rare) add_rare_estimate(cell.rare(), ledger[Part::split].tally, result);
  if (cell.precision) result.precision = precision_reached(*cell.precision, result, ledger[Part::pilot].tally.agents);
  return result;
}

}  // namespace cogens
