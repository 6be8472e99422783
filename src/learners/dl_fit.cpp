#include "learners/dl_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "reference/dl.hpp"

namespace cogens {
namespace {

using reference::DlParameters;

constexpr std::size_t most_finalists = 256;
constexpr std::size_t rescored_points = 1'000'000;  // over all finalists

struct Mixture {
  std::vector<double> weights;  ///< they sum to 1 in double precision
  std::vector<DlParameters> gaussians;
};

/// `read(column, word)` gives a parameter. One that a kind lacks is 0.
template <class Read>
Mixture mixture_of(const DlProblem& problem, const std::vector<Column>& columns, const std::vector<u32>& record,
                   const Read& read) {
  std::map<std::string, double> values;
  for (std::size_t i = 0; i < columns.size(); ++i)
    values[columns[i].name] = read(columns[i], record[first_own_column + i]);
  const auto d = static_cast<Eigen::Index>(problem.dimensions());
  Mixture mixture;
  for (std::size_t h = 0; h < problem.kinds.size(); ++h) {
    mixture.weights.push_back(values[fmt::format("weight_{}", h)]);
    mixture.gaussians.push_back(
        {DlParameters::Matrix::NullaryExpr(
             d, d, [&](Eigen::Index i, Eigen::Index j) { return values[fmt::format("w_{}_{}_{}", h, i, j)]; }),
         DlParameters::Vector::NullaryExpr(d,
                                           [&](Eigen::Index i) { return values[fmt::format("mean_{}_{}", h, i)]; })});
  }
  const double sum = std::accumulate(mixture.weights.begin(), mixture.weights.end(), 0.0);
  for (double& weight : mixture.weights) weight /= sum;
  return mixture;
}

/// Those of one kind are put in the order of their means.
std::vector<FitComponent> components_of(const std::vector<std::string>& kinds, const Mixture& mixture) {
  std::vector<FitComponent> components;
  for (std::size_t h = 0; h < kinds.size(); ++h) {
    FitComponent& component = components.emplace_back(FitComponent{kinds[h], mixture.weights[h], {}, {}});
    if (kinds[h] == "uniform") continue;
    const auto& [w, mean] = mixture.gaussians[h];
    const DlParameters::Matrix root =
        w.triangularView<Eigen::Lower>().solve(DlParameters::Matrix::Identity(w.rows(), w.rows()));
    const DlParameters::Matrix covariance = root.lazyProduct(root.transpose());
    component.mean.assign(mean.begin(), mean.end());
    for (const auto& row : covariance.rowwise()) component.covariance.emplace_back(row.begin(), row.end());
  }
  for (std::size_t h = 0; h < kinds.size(); ++h) {
    for (std::size_t later = h + 1; later < kinds.size(); ++later) {
      if (kinds[later] == kinds[h] && components[later].mean < components[h].mean)
        std::swap(components[h], components[later]);
    }
  }
  return components;
}

/// Of the shared points, with every s_i = 1.
double log_likelihood(const DlProblem& problem, const Points& points, const Mixture& mixture) {
  const Bounds box = Bounds::of(points);
  double uniform = 0;
  for (std::size_t i = 0; i < points.dimensions; ++i) uniform -= std::log(std::max(box.high[i] - box.low[i], 1.0));
  std::vector<double> terms(mixture.weights.size());
  double total = 0;
  for (std::size_t n = 0; n < points.size(); ++n) {
    reference::Point x{};
    for (std::size_t i = 0; i < points.dimensions; ++i) x[i] = points.at(n, i);
    for (std::size_t h = 0; h < terms.size(); ++h) {
      terms[h] = std::log(mixture.weights[h]) +
                 (problem.kinds[h] == dl::Kind::uniform ? uniform : mixture.gaussians[h].log_density(x));
    }
    total += reference::normalise_logarithms(terms);
  }
  return total;
}

}  // namespace

FitPlan describe_fits(const std::shared_ptr<const DlProblem>& problem, const std::shared_ptr<const FastData>& data,
                      const std::vector<Column>& columns) {
  // Single precision resolves a tenth up to some 30,000 coordinates.
  int decimals = 1;
  for (u64 limit = 30'000; limit < problem->points * problem->dimensions(); limit *= 10) --decimals;
  const bool same_points = problem->mode != DataMode::own;
  return {.likelihood_column = 0,
          .decimals = decimals,
          .same_points = same_points,
          .components =
              [=](const std::vector<u32>& record) {
                return components_of(problem->names,
                                     mixture_of(*problem, columns, record, std::mem_fn(&Column::decode)));
              },
          .finalists = same_points ? std::clamp<std::size_t>(rescored_points / problem->points, 1, most_finalists) : 1,
          .log_likelihood =
              [=](const std::vector<u32>& record) {
                if (!same_points) return columns[0].decode(record[first_own_column]);
                const auto as_learned = [](const Column&, u32 word) { return from_bits(word); };
                return columns[0].offset +
                       log_likelihood(*problem, data->points(), mixture_of(*problem, columns, record, as_learned));
              }};
}

}  // namespace cogens
