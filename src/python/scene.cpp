#include "python/scene.hpp"

#include <algorithm>

#include "cogens/numerics/float_environment.hpp"
#include "learners/dl_problem.hpp"
#include "learners/fast_data.hpp"
#include "learners/oldl_problem.hpp"
#include "study/cell.hpp"

namespace cogens::python {
namespace {

double unit(const DataProblem& problem, std::size_t i) { return problem.user_data ? problem.user_data->sds[i] : 1; }

/// From the units in which OL-DL sees it.
std::vector<double> in_own_units(const DataProblem& problem, std::vector<double> point) {
  for (std::size_t i = 0; problem.user_data && i < point.size(); ++i)
    point[i] = problem.user_data->means[i] + unit(problem, i) * point[i];
  return point;
}

Matrix points_of(DataProblem problem, u64 seed, std::size_t most) {
  problem.mode = DataMode::shared;
  const FastData data(problem, std::vector<double>(problem.dimensions(), 1), seed, 0);
  const Points& all = data.points();
  Matrix points(std::min(most, all.size()), problem.sds);
  for (std::size_t n = 0; n < points.size(); ++n) {
    for (std::size_t i = 0; i < all.dimensions; ++i) points[n][i] *= all.at(n * all.size() / points.size(), i);
    points[n] = in_own_units(problem, points[n]);
  }
  return points;
}

Shape box_around(std::size_t candidate, const Matrix& points) {
  Shape box{candidate, {}, {}, points.front(), points.front()};
  for (const std::vector<double>& point : points) {
    std::ranges::transform(box.low, point, box.low.begin(), std::ranges::min);
    std::ranges::transform(box.high, point, box.high.begin(), std::ranges::max);
  }
  return box;
}

std::vector<Shape> shapes_of(const OldlProblem& problem, const Matrix& points) {
  std::vector<Shape> shapes;
  for (std::size_t k = 0; k < problem.candidates.size(); ++k) {
    const Density& density = problem.candidates[k].density;
    if (density.kind == Density::Kind::data_box) {
      shapes.push_back(box_around(k, points));
      continue;
    }
    Shape shape{k, in_own_units(problem, density.mean), density.covariance, in_own_units(problem, density.box.low),
                in_own_units(problem, density.box.high)};
    for (std::size_t i = 0; i < shape.covariance.size(); ++i) {
      for (std::size_t j = 0; j < shape.covariance.size(); ++j)
        shape.covariance[i][j] *= unit(problem, i) * unit(problem, j);
    }
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace

Scene scene_of(const Study& study, std::size_t most_points) {
  const DefaultFloatEnvironment environment;
  const Learner& learner = learner_of(study);
  Settings settings(study, keys_of(learner));
  const auto seed = static_cast<u64>(settings.get<std::int64_t>("seed"));
  if (learner.name == "oldl") {
    const OldlProblem problem = read_oldl_problem(settings);
    const Matrix points = points_of(problem, seed, most_points);
    return {points, shapes_of(problem, points), problem.selection.priors};
  }
  if (!learner.name.ends_with("-dl")) throw InputError(learner.name + " has no data points to draw");
  return {points_of(read_dl_problem(settings, learner.name == "batch-dl"), seed, most_points), {}, {}};
}

}  // namespace cogens::python
