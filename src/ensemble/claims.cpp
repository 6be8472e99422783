#include "ensemble/claims.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ensemble/simulate.hpp"
#include "io/text.hpp"
#include "statistics/estimates.hpp"
#include "statistics/summary.hpp"

namespace cogens {
namespace {

constexpr u64 most_agents = 1'000'000;  // far sharper than any figure of the papers
constexpr std::size_t most_records = 100'000;

/// Our own figures are given this many standard errors of doubt, so that a verdict does not turn on the seed.
constexpr double doubt = 4;

}  // namespace

std::vector<double> Ensemble::values(const std::string& name) const {
  const auto column =
      static_cast<std::size_t>(std::ranges::find(schema.record, name, &Column::name) - schema.record.begin());
  std::vector<double> found;
  for (const std::vector<u32>& record : records) {
    if (schema.is_failure(record[outcome_column])) continue;
    found.push_back(name == schema.time_name ? 1.0 * record[time_column] / schema.steps_per_time
                                             : schema.record.at(column).decode(record[first_own_column + column]));
  }
  return found;
}

ClaimRunner::ClaimRunner(double seconds, double weights, u64 seed, Options options)
    : seconds_(seconds), weights_(weights), seed_(seed), options_(std::move(options)) {}

/// The ensemble grows in rounds of further agents, each sized by the rate so far.
Ensemble ClaimRunner::run(const std::string& name, const std::vector<std::string>& changes, double weight, u64 least) {
  Study study(name);
  study.set("seed", static_cast<std::int64_t>(seed_)).set("curves.enabled", false);
  for (const std::string& change : changes) study.assign(change);
  Cell cell = resolve(study);
  Ensemble ensemble{{}, *cell.schema, {}};
  const BatchSink keep = [&](const Batch& batch) {
    for (u32 slot = 0; slot < batch.count && ensemble.records.size() < most_records; ++slot)
      ensemble.records.push_back(batch.record(slot));
  };
  const Options options{.backend = options_.backend,
                        .threads = options_.threads,
                        .progress = [&](const Progress& /*own*/) { report_progress(); }};
  const double begun = elapsed();
  const double allowed = (seconds_ - begun) * weight / std::max(weights_ - weights_done_, weight);
  Tally tally;
  for (cell.agents = least; cell.agents >= least;) {
    cell.first_agent = tally.agents;
    tally.merge(simulate(cell, options, keep));
    const double more = std::clamp(allowed / (elapsed() - begun) - 1, 0.0, 8.0) * static_cast<double>(tally.agents);
    cell.agents = std::min(static_cast<u64>(more), most_agents - tally.agents) / least * least;
  }
  cell.agents = tally.agents;
  ensemble.cell = summarise(cell, tally);
  weights_done_ += weight;
  steps_ += ensemble.cell.steps;
  report_progress();
  return ensemble;
}

void ClaimRunner::report_progress() const {
  if (options_.progress) options_.progress({std::min(1.0, weights_done_ / weights_), elapsed(), steps_});
}

double Samples::mean(std::span<const double> sample) {
  return std::accumulate(sample.begin(), sample.end(), 0.0) / static_cast<double>(sample.size());
}

double Samples::sd(std::span<const double> sample) {
  const double centre = mean(sample);
  double squares = 0;
  for (const double value : sample) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(sample.size() - 1));
}

double Samples::least(std::span<const double> sample) { return std::ranges::min(sample); }
double Samples::most(std::span<const double> sample) { return std::ranges::max(sample); }

Samples::Samples(const std::vector<double>& values, std::size_t size, Statistic statistic) {
  for (std::size_t first = 0; first + size <= values.size(); first += size)
    statistics_.push_back(statistic(std::span(values).subspan(first, size)));
}

Finding Samples::compare(double theirs) const {
  if (statistics_.size() < 50) return Finding::unclear;
  const auto below = std::ranges::count_if(statistics_, [&](double ours) { return ours <= theirs; });
  const auto above = std::ranges::count_if(statistics_, [&](double ours) { return ours >= theirs; });
  const double tail = static_cast<double>(std::min(below, above)) / static_cast<double>(statistics_.size());
  if (tail <= 0.005) return Finding::fails;
  return tail >= 0.05 && sd(statistics_) <= 0.1 * std::abs(theirs) ? Finding::holds : Finding::unclear;
}

std::string Samples::text() const {
  if (statistics_.size() < 2) return "too few converged";
  return with_error(mean(statistics_), sd(statistics_) / std::sqrt(static_cast<double>(statistics_.size())));
}

Finding compare(const Share& ours, int count, int trials) {
  constexpr double widest_telling = 0.15;
  const auto [low, high] = share_of(static_cast<u64>(count), static_cast<u64>(trials)).interval;
  const auto n = static_cast<double>(ours.n);
  const double error = doubt * std::sqrt((ours.share * (1 - ours.share) + 4 / n) / n);
  if (ours.share + error < low || ours.share - error > high) return Finding::fails;
  const bool within = std::max(ours.share - error, 0.0) >= low && std::min(ours.share + error, 1.0) <= high;
  return within && high - low <= widest_telling ? Finding::holds : Finding::unclear;
}

Finding rises(const Estimate& change, double negligible) {
  if (change.mean > doubt * change.se) return Finding::holds;
  return change.mean + doubt * change.se <= negligible ? Finding::fails : Finding::unclear;
}

std::string text(const Estimate& estimate) { return with_error(estimate.mean, estimate.se); }

std::string text(const Share& share) { return with_interval(share); }

std::string verdict(Finding finding, Tuned tuned) {
  if (finding == Finding::holds) return tuned == Tuned::yes ? "calibrated" : "reproduced";
  return finding == Finding::fails ? "not reproduced" : "compatible";
}

}  // namespace cogens
