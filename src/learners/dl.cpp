// The declarations of `sequential-dl` and `batch-dl`, and the parameters of their fast backends.
#include "cogens/learners/dl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "learners/dl_fit.hpp"
#include "learners/fast_data.hpp"
#include "learners/registry.hpp"
#include "reference/dl.hpp"

namespace cogens {
namespace {

constexpr double tolerance = 1e-3;  // of a parameter, against the reference

dl::Params fast_params(const DlProblem& problem, const FastData& data) {
  const auto single = [](double x) { return static_cast<float>(x); };
  dl::Params params{.data = data.params,
                    .box = data.box,
                    .components = static_cast<int>(problem.kinds.size()),
                    .kinds = {},
                    .first_precisions = {},
                    .max_precision = single(problem.max_precision),
                    .collapsed_precision = single(problem.collapse),
                    .rate = single(problem.rate),
                    .prior_rate = single(problem.prior_rate),
                    .momentum = single(problem.momentum),
                    .prior_momentum = single(problem.prior_momentum),
                    .clip = single(problem.clip),
                    .threshold = single(problem.threshold),
                    .hold = problem.hold,
                    .epochs = problem.epochs,
                    .batch = problem.batch,
                    .mixture = problem.mixture,
                    .learns_means = problem.learn_means,
                    .cools = problem.cooling,
                    .stops = problem.stops};
  std::ranges::transform(problem.spreads, &params.first_precisions[0], [&](double spread) {
    return std::min(single(1 / (problem.vagueness * spread)), single(problem.max_precision));
  });
  std::ranges::copy(problem.kinds, &params.kinds[0]);
  return params;
}

/// A mixture's components go by their numbers.
std::string label(const DlProblem& problem, std::size_t h) {
  return problem.mixture ? fmt::to_string(h) : problem.names[h];
}

/// What a point's log density loses when its columns go from s_i = 1 to their own units.
double log_unit(const DlProblem& problem) {
  double sum = 0;
  for (std::size_t i = 0; i < problem.dimensions(); ++i)
    sum += std::log(coordinate("", problem, i, problem.sds[i]).unit);
  return sum;
}

/// In the order of dl::Model::for_each_value, and in the data's own units.
void declare_parameters(const DlProblem& problem, std::vector<Column>& record) {
  const std::size_t first = record.size();
  for (std::size_t h = 0; h < problem.kinds.size(); ++h) {
    record.push_back({.name = "weight_" + label(problem, h), .type = Column::Type::real, .listed = problem.mixture});
  }
  for (std::size_t h = 0; h < problem.kinds.size(); ++h) {
    for (std::size_t i = 0; i < problem.dimensions() && problem.kinds[h] != dl::Kind::uniform; ++i) {
      if (problem.learn_means)
        record.push_back(coordinate(fmt::format("mean_{}_{}", label(problem, h), i), problem, i, problem.sds[i]));
      for (std::size_t j = problem.kinds[h] == dl::Kind::full ? 0 : i; j <= i; ++j) {
        record.push_back({fmt::format("w_{}_{}_{}", label(problem, h), i, j), Column::Type::real,
                          1 / coordinate("", problem, j, problem.sds[j]).unit});
      }
    }
  }
  for (std::size_t i = first; i < record.size(); ++i) record[i].tolerance = tolerance;
}

void declare_selection(const DlProblem& problem, Model& model) {
  model.outcomes = problem.names;
  model.outcomes.insert(model.outcomes.end(), {"diverged", "censored"});
  model.failures = 2;
  model.time_name = "epochs";
  if (problem.batch) model.time_grain = problem.points;
  model.evidence = problem.evidence;
  if (!problem.user_data) {
    model.best_outcomes = {
        static_cast<u32>(std::ranges::find(problem.names, problem.source_model()) - problem.names.begin())};
  }
  model.layout.best_remark = "the source's model";
  for (const std::string& name : problem.names) model.record.push_back({"leader_" + name, Column::Type::flag});
  model.layout.tables = {{"At the end, censored agents included", "model", problem.names, {"leader", "p"}}};
  model.usual_agents = problem.user_data ? 2000 : 10'000;
}

void declare_mixture(const DlProblem& problem, Model& model) {
  model.outcomes = {"fitted", "collapsed", "diverged"};
  model.failures = 2;
  model.record.push_back({.name = "log_likelihood",
                          .type = Column::Type::real,
                          .offset = -log_unit(problem) * problem.points,
                          .tolerance = tolerance});
  model.usual_agents = 1000;
  model.usual_verified_agents = 100;
}

Model prepare(Settings& settings, u64 seed, bool batch) {
  const auto shared_problem = std::make_shared<DlProblem>(read_dl_problem(settings, batch));
  DlProblem& problem = *shared_problem;
  const auto data = std::make_shared<const FastData>(problem, std::vector<double>(problem.dimensions(), 1), seed, 0);
  TableBuilder tables;
  data->add_points(tables);

  Model model;
  model.layout.heading_keys = {"seed", "data.source", "models.components"};
  if (problem.mixture) {
    declare_mixture(problem, model);
  } else {
    declare_selection(problem, model);
  }
  for (std::size_t h = 0; h < problem.kinds.size(); ++h) {
    const std::string name = problem.mixture ? fmt::format("p_rank{}", h + 1) : "p_" + problem.names[h];
    model.curves.push_back({.name = name,
                            .type = Column::Type::fixed,
                            .unit = 1 / dl::probability_scale,
                            .tolerance = tolerance,
                            .range = Interval{0, 1}});
    model.record.push_back(model.curves.back());
    model.trace.push_back({"f_" + label(problem, h), Column::Type::real});
  }
  model.curves.push_back({"log_likelihood", Column::Type::fixed, 1 / dl::likelihood_scale,
                          -0x1p31 / dl::likelihood_scale - log_unit(problem)});
  model.curves.push_back({"vagueness", Column::Type::fixed, 1 / dl::vagueness_scale});
  declare_parameters(problem, model.record);
  const auto diverged = static_cast<u32>(std::ranges::find(model.outcomes, "diverged") - model.outcomes.begin());
  for (Column& column : model.record) {
    if (column.type == Column::Type::real) column.void_outcome = diverged;
  }
  if (!problem.mixture && !problem.stops) model.judge_at_end();
  declare_data(problem, problem.sds, model);
  if (problem.mixture) model.fits = describe_fits(shared_problem, data, model.record, seed);

  model.steps_per_time = problem.points;
  model.horizon = problem.horizon;
  model.comparable_steps = batch ? std::max(1U, 16'000 / problem.points) * problem.points : 8000;
  model.usual_mark_spacing = batch ? problem.points : problem.mixture ? 400 : 20;
  model.step_cost = 1 + static_cast<double>(model.record.size()) / 16;
  model.use_kernels<Dl>(fast_params(problem, *data));
  model.tables = tables.rows();
  model.reference = [world = std::make_shared<const reference::DataWorld>(problem, seed), shared_problem,
                     seed](u64 agent) {
    return std::make_unique<reference::DlAgent>(shared_problem, world, reference::Random(seed, agent));
  };
  return model;
}

/// Short runs that reach every class of size and every way of feeding points.
std::vector<std::vector<std::string>> checks(const std::string& epochs) {
  const std::string horizon = "stop.max_epochs=" + epochs;
  return {{"data.source=uniform", "data.points=200", "stop.max_epochs=12"},
          {"data.source=diag", "data.mode=stream", "data.unit=7", "models.learn_means=true", "data.points=50", horizon},
          {"data.source=full", "models.box=fixed", "data.points=50", horizon},
          {"data.dimensions=5", "models.box=fixed", "data.points=20", "stop.max_epochs=2"},
          {"data.dimensions=1", "data.mode=shared", "data.points=1100", "stop.max_epochs=2"},
          {"data.dimensions=3", "data.order=replace", "data.points=50", "stop.until=horizon", horizon},
          {"data.dimensions=7", "data.mode=stream", "models.box=fixed", "data.points=50", horizon},
          {"data.source=mixture", "data.points=50", "learning.hold=1", horizon},
          {R"(models.components=["diag","full","uniform","diag","full"])", "data.mode=shared", "data.points=50",
           "learning.hold=1", horizon}};
}

}  // namespace

std::vector<Learner> dl_learners() {
  return {
      {.name = "sequential-dl",
       .keys = dl_keys(false),
       .studies = {{"sequential-dl", "Sequential dynamic logic, the paper's rival to OL-DL, on the same points"}},
       .checks = checks("8"),
       .prepare = [](Settings& settings, u64 seed) { return prepare(settings, seed, false); },
       .expand = sweep_over_components},
      {.name = "batch-dl",
       .keys = dl_keys(true),
       .studies = {{"batch-dl", "Batch dynamic logic, from which the paper derives the sequential form"},
                   {"mixture",
                    "Batch dynamic logic fits a mixture: three Gaussians in uniform clutter",
                    {{"data.source", "mixture"}, {"models.max_components", 6}}}},
       .checks = checks("5"),
       .prepare = [](Settings& settings, u64 seed) { return prepare(settings, seed, true); },
       .expand = sweep_over_components},
  };
}

}  // namespace cogens
