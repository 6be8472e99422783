// What the figures draw of a study before any agent has run, in the data's own units.
#pragma once

#include "cogens/study.hpp"
#include "study/grid.hpp"

namespace cogens::python {

/// A Gaussian, or else a box.
struct Shape {
  std::size_t candidate;
  std::vector<double> mean;
  Matrix covariance;
  std::vector<double> low, high;
};

struct Scene {
  Matrix points;               ///< evenly spaced rows of the user's file, or the source's shared points
  std::vector<Shape> shapes;   ///< of OL-DL's candidates; the data's own box is that of `points`
  std::vector<double> priors;  ///< of the same
};

/// Throws InputError, also for a learner that has no points.
Scene scene_of(const Study& study, std::size_t most_points);

}  // namespace cogens::python
