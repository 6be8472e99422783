// OL-DL's keys, and how their defaults follow one another.
#include "learners/oldl_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cogens/numerics/float_environment.hpp"
#include "cogens/numerics/table_maths.hpp"
#include "learners/proof_setup.hpp"
#include "study/cell.hpp"
#include "study/memo.hpp"

namespace cogens {
namespace {

constexpr double user_data_horizon = 2e6;  // learning takes a number of steps, whatever N is
constexpr double user_data_proof_horizon = 4e4;
constexpr const char* models_copy = "models.txt";  // what a results folder calls models.file
constexpr const char* example_models = "example";

struct Preset {
  double size_span, diag_ratio_span, full_ratio_span, max_correlation, min_lambda, source_correlation;
};
constexpr Preset tuned{1.25, 8, 1.5, 0.9, 0.6, 0.9};
constexpr Preset plain{2, 4, 4, 0.8, 0.5, 0.8};

template <std::size_t N>
std::array<int, N> read_counts(Settings& settings, const std::string& key) {
  const auto given = settings.get<std::vector<double>>(key);
  if (given.size() != N) settings.refuse(key, fmt::format("; give {} counts", N));
  std::array<int, N> counts{};
  std::ranges::transform(given, counts.begin(), [](double count) { return static_cast<int>(count); });
  return counts;
}

GridSpec read_grid_spec(Settings& settings, const Preset& preset, bool automatic, bool user_data) {
  GridSpec spec{};
  spec.unit = settings.get<double>("models.scale");
  spec.size_span = settings.get("models.size_span", preset.size_span);
  spec.full_ratio_span = settings.get("models.full_ratio_span", preset.full_ratio_span);
  spec.diag_ratio_span =
      settings.get("models.diag_ratio_span", automatic ? spec.full_ratio_span : preset.diag_ratio_span);
  if (!user_data) spec.max_correlation = settings.get("models.max_correlation", preset.max_correlation);
  spec.min_lambda = settings.get("models.min_lambda", preset.min_lambda);
  if (automatic) spec.min_eigenvalue = settings.get<double>("models.min_eigenvalue");
  spec.full_counts = read_counts<3>(settings, "models.full_counts");
  spec.diag_counts = read_counts<2>(settings, "models.diag_counts");
  if (spec.full_counts[2] % 2 != 0) {
    settings.refuse("models.full_counts", "; correlations come in pairs of opposite sign, so make the last count even");
  }
  const double full = 1.0 * spec.full_counts[0] * spec.full_counts[1] * spec.full_counts[2];
  const double diag = 1.0 * spec.diag_counts[0] * spec.diag_counts[1];
  if (1 + full + diag > max_urn_size) {
    settings.refuse(full >= diag ? "models.full_counts" : "models.diag_counts",
                    fmt::format(", which makes {} candidates in all; the limit is {}", 1 + full + diag, max_urn_size));
  }
  return spec;
}

/// What the automatic grid and the reward offset are built from.
struct Correlations {
  Matrix matrix;
  double log_determinant = 0;
};

/// Sets the columns' scales and the reward offset. Points that are standard have theirs from their correlations.
Correlations read_coordinates(Settings& settings, const Preset& preset, bool standard, OldlProblem& problem) {
  if (problem.source == SourceKind::full)
    problem.correlation = settings.get("data.correlation", preset.source_correlation);
  const double unit = standard ? 1 : read_scales(settings, problem);
  const DataSet* const user = problem.user_data.get();
  for (std::size_t i = 0; i < problem.dimensions(); ++i) {
    problem.coordinates.push_back(user != nullptr ? Coordinate{user->report.columns[i], user->means[i], user->sds[i], 1}
                                                  : Coordinate{"", 0, 1 / unit, problem.sds[i]});
  }
  if (!standard) return {};
  Correlations correlations{user != nullptr ? correlation_of(settings, problem)
                                            : decaying_correlation(problem.dimensions(), problem.correlation)};
  correlations.log_determinant = log_determinant(correlations.matrix, settings.get<double>("models.min_eigenvalue"));
  const auto d = static_cast<double>(problem.dimensions());
  problem.reward_offset = (correlations.log_determinant + (d - 2) * (1 + table::log_two_pi)) / 2;
  return correlations;
}

CandidateList read_grid(Settings& settings, OldlProblem& problem) {
  const bool must_be_automatic = problem.must_be_standard();
  const auto name = settings.get<std::string>("models.grid", must_be_automatic ? "auto" : "tuned");
  const bool automatic = name == "auto";
  if (must_be_automatic && !automatic) {
    settings.refuse("models.grid",
                    ", which is for synthetic sources in two dimensions; set it to \"auto\" or remove it");
  }
  const Preset& preset = name == "plain" ? plain : tuned;
  const Correlations correlations = read_coordinates(settings, preset, automatic, problem);
  const bool user = problem.user_data != nullptr;
  GridSpec spec = read_grid_spec(settings, preset, automatic, user);
  if (!automatic) spec.unit *= settings.get<double>("data.unit");
  Grid grid = !automatic ? fixed_grid(spec)
              : user     ? automatic_grid(spec, correlations.matrix, problem.points)
                         : automatic_grid(spec, correlations.matrix, std::nullopt);
  if (user) problem.evidence = evidence_of(settings, problem, spec.min_eigenvalue);

  CandidateList list;
  list.candidates.reserve(1 + grid.full.size() + grid.diag.size());
  list.candidates.push_back({"uniform", {}});
  for (Density& density : grid.full) list.candidates.push_back({"full", std::move(density)});
  for (Density& density : grid.diag) list.candidates.push_back({"diag", std::move(density)});
  return list;
}

CandidateList read_models_file(Settings& settings, OldlProblem& problem) {
  read_coordinates(settings, tuned, problem.must_be_standard(), problem);
  const auto file = settings.get<std::string>("models.file");
  if (file == example_models) return example_candidates(problem.coordinates);
  const InputFile& input =
      problem.models_file.emplace(InputFile{models_copy, read_once(settings.memo(), file, max_candidates_mib)});
  return read_candidates(file, *input.bytes, problem.coordinates);
}

void read_models(Settings& settings, OldlProblem& problem) {
  const bool own = problem.own_candidates = settings.given("models.file");
  CandidateList list = own ? read_models_file(settings, problem) : read_grid(settings, problem);
  problem.candidates = std::move(list.candidates);
  problem.hierarchy = levels_of(problem.candidates);
  problem.selection.priors = list.priors.empty() ? even_priors(problem.hierarchy) : std::move(list.priors);

  const auto depth = static_cast<std::int64_t>(problem.hierarchy.size());
  const std::int64_t level = own ? settings.get("stop.level", depth) : 1;
  if (level > depth)
    settings.refuse("stop.level",
                    fmt::format(", but the deepest path is at level {}; choose no more than that", depth));
  problem.outcome_level = static_cast<std::size_t>(level - 1);
  problem.selection.group_ends = problem.hierarchy[problem.outcome_level].ends;
}

/// Those of a file, down to the one whose convergence is an agent's time. Deeper ones would be cut short.
std::vector<Level> reported_levels(const OldlProblem& problem) {
  std::vector<Level> levels = problem.hierarchy;
  if (!problem.selection.by_candidate) {
    levels.resize(problem.outcome_level + 1);
  } else if (levels.back().ends.size() < problem.candidates.size()) {
    levels.push_back(Level::of_candidates(problem.candidates.size()));
  }
  if (levels.size() == 1) levels.clear();
  return levels;
}

void read_learning(Settings& settings, OldlProblem& problem) {
  const bool user_data = problem.source == SourceKind::file;
  SelectionSpec& selection = problem.selection;
  selection.rate = user_data ? settings.get("learning.rate", 2e-6) : settings.get<double>("learning.rate");
  selection.max_step = settings.get<double>("learning.max_step");
  problem.cutoff = settings.get<double>("learning.cutoff");
  problem.power = settings.get<double>("learning.power");
  const std::string until = read_until(settings);
  selection.by_candidate = until == "candidate";
  selection.stops = until != "horizon";
  if (settings.given("models.file")) selection.levels = reported_levels(problem);
  selection.threshold = settings.get<double>("stop.threshold");
  const bool proof = wants_proof(settings);
  const double epochs =
      user_data ? settings.get("stop.max_epochs",
                               std::ceil((proof ? user_data_proof_horizon : user_data_horizon) / problem.points))
      : proof   ? settings.get("stop.max_epochs", 10.0)
                : settings.get<double>("stop.max_epochs");
  selection.horizon = horizon_in_steps(settings, problem, epochs);
  read_proof(settings, selection);
}

}  // namespace

double OldlProblem::capped_reward(double log_g) const {
  const double t = level(log_g);
  return t > 0 ? std::min(power == 3 ? t * t * t : table::pow(t, power), max_reward()) : 0;
}

std::size_t OldlProblem::box_candidate() const {
  const auto kind = [](const Candidate& candidate) { return candidate.density.kind; };
  return static_cast<std::size_t>(std::ranges::find(candidates, Density::Kind::data_box, kind) - candidates.begin());
}

double OldlProblem::log_peak() const {
  double peak = -std::numeric_limits<double>::infinity();
  for (const Candidate& candidate : candidates) {
    if (candidate.density.kind != Density::Kind::data_box) peak = std::max(peak, candidate.density.log_peak);
  }
  return peak;
}

std::vector<Key> oldl_keys() {
  using Type = Key::Type;
  const auto by_preset = [](double Preset::* field, const char* more = "") {
    return fmt::format("{} with models.grid = \"plain\"{}", plain.*field, more);
  };
  // clang-format off
  std::vector<Key> keys{
      {"models.file", Type::path, std::nullopt, "Your own candidates and their hierarchy, as CSV, in place of a grid.", 0, 0, {example_models}, {}, models_copy},
      {"models.grid", Type::choice, "tuned", "The Gaussian candidates: a preset, or built from the data's correlations.", 0, 0, {"tuned", "plain", "auto"}, "\"auto\" with data.file or unless data.dimensions is 2"},
      {"models.scale", Type::real, 1.0, "Multiplies every candidate's standard deviations.", 1e-3, 1e3},
      {"models.size_span", Type::real, tuned.size_span, "Sizes run from 1 / span to span.", 1, 100, {}, by_preset(&Preset::size_span)},
      {"models.full_ratio_span", Type::real, tuned.full_ratio_span, "The same for the full candidates' ratios of standard deviations.", 1, 100, {}, by_preset(&Preset::full_ratio_span)},
      {"models.diag_ratio_span", Type::real, tuned.diag_ratio_span, "The same for the diagonal candidates.", 1, 100, {}, by_preset(&Preset::diag_ratio_span, "; models.full_ratio_span with the automatic grid")},
      {"models.max_correlation", Type::real, tuned.max_correlation, "The full candidates' strongest correlation.", 0.01, 0.9999, {}, by_preset(&Preset::max_correlation, "; not with data.file")},
      {"models.min_lambda", Type::real, tuned.min_lambda, "Their weakest, as a fraction of the strongest on Fisher's z scale.", 0, 1, {}, by_preset(&Preset::min_lambda)},
      {"models.min_eigenvalue", Type::real, 1e-3, "The floor under the eigenvalues of the data's correlation matrix.", 1e-6, 1, {}, "only with the automatic grid, or with models.file where that would apply"},
      {"models.full_counts", Type::integers, std::vector{3.0, 3.0, 4.0}, "The numbers of sizes, ratios and correlations (even) in the full model.", 1, max_urn_size},
      {"models.diag_counts", Type::integers, std::vector{4.0, 7.0}, "The numbers of sizes and ratios in the diagonal model.", 1, max_urn_size},
      {"learning.rate", Type::real, 1e-5, "The learning rate ε.", 1e-15, 1, {}, "2e-06 with data.file"},
      {"learning.cutoff", Type::real, 10.0, "A, in the reward θ = max(0, A + log g)^power.", -1000, 1000},
      {"learning.power", Type::real, 3.0, "The reward's power. A step is ε θ, so choose learning.rate to suit it.", 0.01, 10},
      {"stop.level", Type::integer, std::nullopt, "The level of the paths whose nodes are the models: the outcomes, and what stop.until tests.", 1, max_depth, {}, "the deepest; only with models.file"},
      {"stop.until", Type::choice, "model", "Stop when a model passes the threshold, or a single candidate does, or go on to the horizon and be judged there.", 0, 0, {"model", "candidate", "horizon"}, "\"horizon\" with the proof"},
      {"stop.max_epochs", Type::real, 100.0, "The horizon. An agent that has not converged by then is censored.", 1e-7, max_horizon, {}, "10 with the proof; with data.file, 2000000 / N or for the proof 40000 / N, rounded up"},
      {"answer.share", Type::real, 0.9, "The share of all agents that a model must win to be the answer.", 0.51, 1, {}, "only with data.file"},
  };
  // clang-format on
  for (Key& key : keys) {
    if (!key.name.starts_with("models.") || key.name == "models.file" || key.name == "models.min_eigenvalue") continue;
    key.follows += key.follows.empty() ? "not with models.file" : "; not with models.file";
  }
  const std::vector<Key> data = data_keys({"uniform", "full", "diag"});
  keys.insert(keys.begin(), data.begin(), data.end());
  std::ranges::find(keys, "data.correlation", &Key::name)
      ->follows.insert(0, by_preset(&Preset::source_correlation, "; "));
  std::ranges::move(selection_keys(), std::back_inserter(keys));
  return keys;
}

OldlProblem read_oldl_problem(Settings& settings) {
  OldlProblem problem{};
  static_cast<DataProblem&>(problem) = read_data_problem(settings);
  read_models(settings, problem);
  read_learning(settings, problem);
  if (problem.user_data) problem.answer_share = settings.get<double>("answer.share");
  return problem;
}

std::string candidates_text(const OldlProblem& problem) {
  return write_candidates(problem.candidates, problem.selection.priors, problem.coordinates);
}

std::string candidates_text(const Study& study) {
  const DefaultFloatEnvironment environment;
  const Learner& learner = learner_of(study);
  if (learner.name != "oldl") throw InputError(learner.name + " has no candidates; name a study of oldl");
  Settings settings(study, keys_of(learner));
  return candidates_text(read_oldl_problem(settings));
}

}  // namespace cogens
