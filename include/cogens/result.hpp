// What a study found. An undefined number is NaN. docs/results.md defines each figure.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cogens/study.hpp"

namespace cogens {

/// Stands for a figure that a sample cannot give.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

using Interval = std::array<double, 2>;

/// A share of `n` agents, with its exact 95% interval.
struct Share {
  std::uint64_t count;
  double share;
  Interval interval;
  std::uint64_t n = 0;
};

/// An agent to replay, and the hash of its record.
struct Example {
  std::uint64_t agent, digest;
  bool operator==(const Example&) const = default;
};

struct Outcome {
  std::string name;
  Share agents;
  std::vector<Example> examples;
};

struct Estimate {
  std::uint64_t n;
  double mean, sd, se;
  /// The mean's 95% interval. It is wider than the standard error suggests if the sample may lack rare values.
  Interval interval = {undefined, undefined};
};

struct Quantile {
  double probability, value;
  Interval bracket;   ///< holds the ensemble's own quantile for certain
  Interval interval;  ///< holds the population's with at least 95% confidence
};

/// Bin i holds the times from `edges[i]` up to, but not including, `edges[i + 1]`.
struct Histogram {
  std::vector<double> edges;
  std::vector<std::uint64_t> counts;
};

/// The time of first convergence. The estimate and histogram are over the agents that have one. The quantiles are over
/// all, with censored agents last.
struct TimeMetric {
  std::string name;
  Estimate converged;
  double median;
  std::vector<Quantile> quantiles;
  Histogram histogram;
  /// The mean over all agents, in which one that has no time counts with the `longest` that it could have had.
  Estimate restricted = {0, undefined, undefined, undefined};
  double longest = undefined;
};

/// One phase of a task that changes. Its steps are `from` up to, but not including, `to`.
struct PhaseResult {
  std::uint64_t from, to;
  std::vector<std::string> best;
  std::vector<std::pair<std::string, Share>> leaders;  ///< the outcomes that led at its end
  Share passed;                                        ///< the agents whose best outcome passed the threshold in it
  TimeMetric time;                                     ///< from its start until then
};

/// A share or a mean of one cell, less that of another.
struct Difference {
  std::string name;
  bool is_share;
  double a, b, difference;  ///< the last is b - a
  Interval interval;
  bool paired;  ///< agent by agent; otherwise the interval holds under any correlation
};

struct Comparison {
  std::uint64_t a, b;  ///< the cells
  std::vector<Difference> differences;
};

struct CurvePoint {
  std::uint64_t step;
  std::string quantity;
  double mean, sd;
  double band;  ///< half the width of the pointwise 95% interval for the mean
};

struct CandidateTheory {
  std::string outcome;
  double reward, reward_se;  ///< its mean reward, after the cap on steps; the error is 0 unless that was sampled
  double log_likelihood;     ///< of a point, on average
};

/// The chance of ending on the worse of two arms.
struct LockIn {
  double exact;  ///< to a relative 1e-7, or NaN
  double lower, upper, diffusion;
};

/// What a falling rate does to convergence, for agents that never stop.
struct ScheduleTheory {
  std::string convergence;  ///< to the best outcome: "certain", "not certain" or "unknown"
  double product;           ///< ε C m, with m the highest mean reward of a wrong outcome
  std::string reason;
};

/// What theory predicts for independent points and a fixed box. A chance below 1e-308 is 0.
struct Theory {
  std::vector<CandidateTheory> candidates;
  std::size_t best_by_reward;
  std::optional<std::size_t> best_by_likelihood;
  std::optional<LockIn> lock_in;
  std::optional<ScheduleTheory> schedule;
  double wrong_bound;  ///< on the chance of ending on a wrong outcome; NaN if the reward prefers one
  double threshold;    ///< at which the study counts an agent as wrong, although it might turn back
  std::vector<std::string> broken_assumptions;
  std::vector<CurvePoint> curves;  ///< of the replicator equation
};

/// A mean, its standard error, and half the width of a band that holds for all windows at once.
struct Band {
  double mean, se, half_width;
};

/// The increments are of expected reward, for one step.
struct ProofWindow {
  std::uint64_t from, to;
  Band raw, rao_blackwell, predicted, residual;
  double z;
  bool usable;  ///< whether the residual's band can be trusted
  Band reward;  ///< at its end
  double replicator;
};

struct Verdict {
  std::string word;  ///< pass, fail or inconclusive
  std::string explanation;
};

struct ProofResult {
  Verdict identity;      ///< E[ΔM] = ε Var(m)
  Verdict reward_rises;  ///< eq. 26
  double alpha, z_limit;
  double largest_z;  ///< in size, of the usable windows
  std::vector<ProofWindow> windows;
};

/// The change of a learner's potential in a step, as measured and as the mean of the exact drifts.
struct DriftWindow {
  std::uint64_t from, to;
  Estimate measured, exact;
};

/// A state at which the potential falls in expectation. It is the one from which the agent took that step, from 1.
struct Counterexample {
  std::uint64_t agent, step;
  double drift;
  std::vector<std::pair<std::string, double>> state;
};

struct DriftResult {
  Verdict verdict;  ///< "no counterexample", "counterexample" or "inconclusive"
  std::uint64_t states, negative;
  std::uint64_t unchecked;                       ///< further states, whose drift is undefined
  Estimate share;                                ///< of the states, whose drift is negative beyond rounding
  std::optional<Counterexample> counterexample;  ///< the worst
  std::vector<DriftWindow> windows;
};

/// A rare event's chance, by splitting. It has no figures if it has a problem.
struct RareEstimate {
  std::string event = "wrong";  ///< in words, if it is not the cell's `wrong`
  std::string problem;
  double share, se;
  Interval interval;
  std::uint64_t groups, group;
  double effective_groups;
  std::uint64_t digest;
  Share plain;  ///< `wrong` among the plain agents
};

/// A uniform one has no mean or covariance.
struct FitComponent {
  std::string kind;
  double weight;
  std::vector<double> mean;
  std::vector<std::vector<double>> covariance;
};

/// The agents that did not collapse, and ended at one rounded log-likelihood.
struct Optimum {
  double log_likelihood;
  Share agents;
};

/// The mixture of the agent with the highest likelihood, in the data's own units.
struct Fit {
  std::uint64_t agent;
  bool collapsed;    ///< only if every agent is
  bool same_points;  ///< if agents have their own, their likelihoods are not comparable, and there are no optima
  double log_likelihood;
  std::vector<FitComponent> components;
  std::vector<Optimum> optima;  ///< the highest, from the top
  double bic = undefined;       ///< with the same points, unless it has collapsed
  /// Among cells that differ only in their components: whether this one has the lowest BIC.
  std::optional<bool> chosen = {};
  std::vector<double> low = {}, high = {};  ///< the corners of a uniform component's box, with the same points
};

/// How a user's file was read, and what classical model selection makes of it.
struct DataReport {
  std::string file;
  std::vector<std::string> columns;
  std::vector<std::string> notes;  ///< columns and rows that were left out, and why
  std::uint64_t rows = 0, rows_left_out = 0;
  std::vector<std::pair<std::string, double>> bic;  ///< by model, less the smallest
};

/// How agents that went on to the horizon first converged.
struct FirstPassage {
  std::vector<std::pair<std::string, Share>> outcomes;
  Share wrong;
};

/// Metrics and shares that belong in one table. That of a quantity and a row is called QUANTITY_ROW.
struct Breakdown {
  std::string title, row_title;
  std::vector<std::string> rows;  ///< if there are none, the quantities are names as they stand
  std::vector<std::string> quantities;
  bool operator==(const Breakdown&) const = default;
};

/// How to show a cell to people.
struct Layout {
  std::vector<std::string> heading_keys;
  std::string best_remark = "best";
  std::string ending = "converged on";                              ///< what an agent has done to its outcome
  std::vector<std::pair<std::string, std::string>> outcome_shares;  ///< beside the outcomes, each with a remark
  std::vector<Breakdown> tables;
  /// How a sentence goes on after "12% of the agents", for outcomes of which "converged on" would be wrong.
  std::map<std::string, std::string> fates;
  /// Further shares and means for the findings, each with the rest of its sentence.
  std::vector<std::pair<std::string, std::string>> told;
  std::vector<std::string> sweep_metrics;  ///< further means for the table of a sweep
  /// For a share or a mean that is not over all agents, the flag in the rows of those that it is over.
  std::map<std::string, std::string> among;

  bool operator==(const Layout&) const = default;
};

/// How narrow the 95% interval of the metric in `precision.metric` became.
struct PrecisionResult {
  std::string metric;
  bool relative;
  double asked, half_width;  ///< as shares of the estimate, if `relative`
  bool reached;
  Interval interval;
  std::uint64_t pilot_agents;  ///< which decided how many agents to run, and are in no other figure
};

struct CellResult {
  KeyValues parameters;  ///< its `variant`, and the swept keys
  KeyValues study;       ///< its resolved keys, but for those that all cells have in common
  std::uint64_t digest;  ///< the same as if it were run alone
  std::uint64_t agents, steps;
  std::vector<Outcome> outcomes;              ///< those of agents that did not converge come last
  std::vector<std::string> best;              ///< empty for a learner that has no `wrong`
  Share wrong;                                ///< its share and interval are those of `rare`, if that estimates it
  std::vector<std::string> reward_prefers;    ///< if the learner's own reward is highest on other outcomes than `best`
  std::size_t failures = 0;                   ///< how many of the outcomes, at the end, are failures
  std::uint64_t converged = 0;                ///< agents whose outcome is no failure
  std::optional<FirstPassage> first_passage;  ///< if the outcomes are those at the horizon
  TimeMetric time;                            ///< without a name, for a study that has none
  std::vector<std::pair<std::string, Estimate>> metrics;  ///< over agents, as they ended
  std::vector<std::pair<std::string, Share>> shares;
  std::vector<std::pair<std::string, std::uint64_t>> totals;  ///< such as `capped_steps`
  std::vector<CurvePoint> curves;
  std::vector<std::string> population;   ///< the keys that differ between agents, which are columns of their rows
  std::vector<PhaseResult> phases;       ///< none unless the task changes
  std::optional<Comparison> comparison;  ///< with the same cell of the first variant
  std::optional<DataReport> data;
  std::string answer;   ///< with `data`: a model, "undecided", or "none" if no model describes the data
  std::string closest;  ///< the model that the likelihood prefers
  std::string answer_reason, next_command;
  std::optional<Fit> fit;
  std::optional<Theory> theory;
  std::optional<ProofResult> proof;
  std::optional<DriftResult> drift;
  std::optional<RareEstimate> rare;
  std::optional<PrecisionResult> precision;
  Layout layout;

  /// An outcome's, `wrong`, or one of `shares`. Throws std::out_of_range.
  [[nodiscard]] const Share& share(const std::string& name) const;
  /// The time's, or one of `metrics`. Throws std::out_of_range.
  [[nodiscard]] const Estimate& metric(const std::string& name) const;
};

/// Something that one agent learned, as pixels from 0 to 1.
struct Picture {
  std::string name;
  std::size_t width, height;
  std::vector<double> pixels = {};  ///< row by row
  bool operator==(const Picture&) const = default;
};

/// One of `count` even slices of every cell's agents, counted from 0.
struct Shard {
  std::uint32_t index = 0, count = 1;
};

/// Agents `from` to `to` - 1 of a cell, which have not been run.
struct Gap {
  std::uint64_t cell;
  std::string part;  ///< "plain", or else "split" or "pilot", whose agents are counted from 0
  std::uint64_t from, to;
};

/// The times are summed over the runs that were resumed or merged.
struct RunInfo {
  std::string backend, device;
  std::string choice;  ///< why `auto` took this backend
  bool complete;       ///< whether there are no gaps in the shard
  double seconds, simulation_seconds;
  double kernel_seconds = 0;  ///< that a worker spent in the learner's kernels, on average
  Shard shard = {};
  std::vector<Gap> gaps = {};
};

/// What trials.npy holds.
struct TrialsInfo {
  std::vector<std::string> columns;
  std::uint64_t steps;
  std::uint64_t checksum;  ///< the sum of its 32-bit words
};

struct Result {
  KeyValues study;  ///< every key that applies, resolved, and has one value in all cells
  std::uint64_t digest;
  RunInfo run;
  std::vector<CellResult> cells;  ///< variant by variant, with the last swept key varying fastest
  std::vector<std::pair<std::string, std::vector<Value>>> sweep = {};
  std::vector<std::string> variants = {};
  /// The other keys that tell cells apart: those that variants set, and defaults that follow the swept keys.
  std::vector<std::string> following = {};
  std::map<std::string, std::string> files = {};  ///< what a results folder calls its copy of each input file
  std::string study_toml = {};                    ///< which runs it again; with a folder, from there
  std::string agents_npy = {};                    ///< with Options::keep_agents
  std::optional<TrialsInfo> trials = {};
  std::string trials_npy = {};  ///< likewise

  [[nodiscard]] bool swept() const { return !sweep.empty() || !variants.empty(); }
  /// A cell's parameters, and its values of the `following` keys. The key `agents` is called `agents_asked`.
  [[nodiscard]] KeyValues labels(const CellResult& cell) const;
};

/// A result that holds only some of its `all` cells, from number `first` on. Its `run.seconds` is not yet final.
struct SomeCells {
  const Result& result;
  std::size_t first, all;

  static SomeCells whole(const Result& result) { return {result, 0, result.cells.size()}; }
};

/// The text of summary.json.
std::string summary_json(const Result& result);

/// Every share and mean that cells `a` and `b` have in common. The intervals are paired if the result has its agents'
/// rows. Throws InputError if there is no such cell.
Comparison compare(const Result& result, std::uint64_t a, std::uint64_t b);

}  // namespace cogens
