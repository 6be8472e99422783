// OL-DL's keys, and how their defaults follow one another.
#include "learners/oldl_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cogens/numerics/table_maths.hpp"
#include "learners/proof_setup.hpp"

namespace cogens {
namespace {

constexpr double user_data_horizon = 2e6;  // learning takes a number of steps, whatever N is
constexpr double user_data_proof_horizon = 4e4;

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

void read_grid(Settings& settings, OldlProblem& problem) {
  const bool user_data = problem.source == SourceKind::file;
  const bool must_be_automatic = problem.must_be_standard();
  const auto name = settings.get<std::string>("models.grid", must_be_automatic ? "auto" : "tuned");
  const bool automatic = name == "auto";
  if (must_be_automatic && !automatic) {
    settings.refuse("models.grid",
                    ", which is for synthetic sources in two dimensions; set it to \"auto\" or remove it");
  }
  const Preset& preset = name == "plain" ? plain : tuned;
  if (problem.source == SourceKind::full)
    problem.correlation = settings.get("data.correlation", preset.source_correlation);
  GridSpec spec = read_grid_spec(settings, preset, automatic, user_data);
  if (problem.user_data) {
    problem.grid = automatic_grid(spec, sample_correlation(problem.user_data->points), problem.points);
  } else if (automatic) {
    problem.grid = automatic_grid(spec, decaying_correlation(problem.dimensions(), problem.correlation), std::nullopt);
  } else {
    spec.unit *= read_scales(settings, problem);
    problem.grid = fixed_grid(spec);
  }
}

/// Models are equally likely at the start, and so are the candidates within a model.
void set_priors(OldlProblem& problem) {
  std::vector<std::pair<std::string, std::size_t>> models{
      {"uniform", 1}, {"full", problem.grid.full.size()}, {"diag", problem.grid.diag.size()}};
  std::erase_if(models, [](const auto& model) { return model.second == 0; });
  std::vector<double>& priors = problem.selection.priors;
  for (const auto& [name, count] : models) {
    problem.models.push_back(name);
    priors.insert(priors.end(), count, 1 / static_cast<double>(models.size() * count));
    problem.selection.group_ends.push_back(static_cast<u32>(priors.size()));
  }
}

void read_learning(Settings& settings, OldlProblem& problem) {
  const bool user_data = problem.source == SourceKind::file;
  SelectionSpec& selection = problem.selection;
  selection.rate = user_data ? settings.get("learning.rate", 2e-6) : settings.get<double>("learning.rate");
  selection.max_step = settings.get<double>("learning.max_step");
  problem.cutoff = settings.get<double>("learning.cutoff");
  const std::string until = read_until(settings);
  selection.by_candidate = until == "candidate";
  selection.stops = until != "horizon";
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

void report_bic(Settings& settings, DataSet& data, const OldlProblem& problem) {
  const auto n = static_cast<double>(problem.points);
  const auto d = static_cast<double>(problem.dimensions());
  const Bounds box = Bounds::of(data.points);
  double log_volume = 0;
  for (std::size_t i = 0; i < problem.dimensions(); ++i) log_volume += table::log(box.high[i] - box.low[i]);
  const double diag = n * d * (1 + table::log_two_pi);
  const std::map<std::string, double> bic{
      {"uniform", 2 * n * log_volume},
      {"full", diag + n * problem.grid.log_determinant + d * (d - 1) * table::log(n) / 2},
      {"diag", diag}};
  double least = diag;
  for (const std::string& model : problem.models) least = std::min(least, bic.at(model));
  for (const std::string& model : problem.models) data.report.bic.emplace_back(model, bic.at(model) - least);
  data.report.answer_share = settings.get<double>("answer.share");
}

}  // namespace

std::vector<Key> oldl_keys() {
  using Type = Key::Type;
  const auto by_preset = [](double Preset::* field, const char* more = "") {
    return fmt::format("{} with models.grid = \"plain\"{}", plain.*field, more);
  };
  // clang-format off
  std::vector<Key> keys{
      {"models.grid", Type::choice, "tuned", "The Gaussian candidates: a preset, or built from the data's correlations.", 0, 0, {"tuned", "plain", "auto"}, "\"auto\" with data.file or unless data.dimensions is 2"},
      {"models.scale", Type::real, 1.0, "Multiplies every candidate's standard deviations.", 1e-3, 1e3},
      {"models.size_span", Type::real, tuned.size_span, "Sizes run from 1 / span to span.", 1, 100, {}, by_preset(&Preset::size_span)},
      {"models.full_ratio_span", Type::real, tuned.full_ratio_span, "The same for the full candidates' ratios of standard deviations.", 1, 100, {}, by_preset(&Preset::full_ratio_span)},
      {"models.diag_ratio_span", Type::real, tuned.diag_ratio_span, "The same for the diagonal candidates.", 1, 100, {}, by_preset(&Preset::diag_ratio_span, "; models.full_ratio_span with the automatic grid")},
      {"models.max_correlation", Type::real, tuned.max_correlation, "The full candidates' strongest correlation.", 0.01, 0.9999, {}, by_preset(&Preset::max_correlation, "; not with data.file")},
      {"models.min_lambda", Type::real, tuned.min_lambda, "Their weakest, as a fraction of the strongest on Fisher's z scale.", 0, 1, {}, by_preset(&Preset::min_lambda)},
      {"models.min_eigenvalue", Type::real, 1e-3, "The floor under the eigenvalues of the data's correlation matrix.", 1e-6, 1, {}, "only with the automatic grid"},
      {"models.full_counts", Type::integers, std::vector{3.0, 3.0, 4.0}, "The numbers of sizes, ratios and correlations (even) in the full model.", 1, max_urn_size},
      {"models.diag_counts", Type::integers, std::vector{4.0, 7.0}, "The numbers of sizes and ratios in the diagonal model.", 1, max_urn_size},
      {"learning.rate", Type::real, 1e-5, "The learning rate ε.", 1e-15, 1, {}, "2e-06 with data.file"},
      {"learning.cutoff", Type::real, 10.0, "A, in the reward θ = max(0, A + log g)³.", -1000, 1000},
      {"stop.until", Type::choice, "model", "Stop when a model passes the threshold, or a single candidate does, or go on to the horizon.", 0, 0, {"model", "candidate", "horizon"}, "\"horizon\" with the proof"},
      {"stop.max_epochs", Type::real, 100.0, "The horizon. An agent that has not converged by then is censored.", 1e-7, max_horizon, {}, "10 with the proof; with data.file, 2000000 / N or for the proof 40000 / N, rounded up"},
      {"answer.share", Type::real, 0.9, "The share of all agents that a model must win to be the answer.", 0.51, 1, {}, "only with data.file"},
  };
  // clang-format on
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
  read_grid(settings, problem);
  set_priors(problem);
  read_learning(settings, problem);
  if (problem.user_data) report_bic(settings, *problem.user_data, problem);
  return problem;
}

}  // namespace cogens
