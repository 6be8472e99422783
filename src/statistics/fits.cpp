#include "statistics/fits.hpp"

#include <cmath>

#include "cogens/learners/dl.hpp"
#include "statistics/estimates.hpp"

namespace cogens {
namespace {

double power_of_ten(int exponent) {
  double power = 1;
  for (int i = 0; i < std::abs(exponent); ++i) power *= 10;
  return power;
}

double shifted(double x, int decimals) {
  return decimals >= 0 ? x * power_of_ten(decimals) : x / power_of_ten(decimals);
}

}  // namespace

void add_fit(const Model& model, const FitPlan& plan, u64 agent, std::vector<u32> record, FitTally& tally) {
  const u32 outcome = record[outcome_column];
  if (outcome == dl::diverged) return;
  const double likelihood =
      model.record[plan.likelihood_column].decode(record[first_own_column + plan.likelihood_column]);
  FitTally one{plan.finalists, {{outcome == dl::fitted, likelihood, agent, std::move(record)}}, {}};
  if (outcome == dl::fitted && plan.same_points) one.optima[std::round(shifted(likelihood, plan.decimals))] = 1;
  tally.merge(one);
}

u32 judged_outcome(const FitPlan& plan, u64 agent, const std::vector<u32>& record) {
  const u32 outcome = record[outcome_column];
  return outcome == dl::collapsed && !plan.has_collapsed(agent, record) ? u32{dl::fitted} : outcome;
}

void choose_among_fits(Result& result) {
  const std::string key = "models.components";
  if (std::ranges::count(result.sweep, key, [](const auto& axis) { return axis.first; }) == 0) return;
  std::map<KeyValues, Fit*> chosen;  // by the cells' other parameters
  for (CellResult& cell : result.cells) {
    if (!cell.fit || !cell.fit->same_points) continue;
    cell.fit->chosen = false;
    KeyValues others = cell.parameters;
    std::erase_if(others, [&](const auto& entry) { return entry.first == key; });
    if (std::isnan(cell.fit->bic)) continue;
    Fit*& best = chosen[others];
    if (best == nullptr || cell.fit->bic < best->bic) best = &*cell.fit;
  }
  for (const auto& [others, fit] : chosen) fit->chosen = true;
}

std::optional<Fit> best_fit(const FitPlan& plan, const Tally& tally) {
  if (tally.fits.best.empty()) return std::nullopt;
  const FitTally::Best* best = &tally.fits.best.front();
  double highest = plan.log_likelihood(best->record);
  for (const FitTally::Best& finalist : std::span(tally.fits.best).subspan(1)) {
    const double likelihood = finalist.sound == best->sound ? plan.log_likelihood(finalist.record) : highest;
    if (likelihood <= highest) continue;
    highest = likelihood;
    best = &finalist;
  }
  Fit fit{best->agent, !best->sound, plan.same_points, highest, plan.components(best->record), {}};
  if (plan.same_points && best->sound)
    fit.bic = -2 * highest + static_cast<double>(plan.parameters) * std::log(static_cast<double>(plan.points));
  std::tie(fit.low, fit.high) = plan.box;
  for (const auto& [rounded, count] : tally.fits.optima)
    fit.optima.push_back({shifted(rounded, -plan.decimals), share_of(count, tally.agents)});
  return fit;
}

}  // namespace cogens
