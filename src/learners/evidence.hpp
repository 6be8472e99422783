// What classical statistics say of a user's data: which of the three models is closest, whether that is clear, and
// whether any of them describes the data at all.
#pragma once

#include "cogens/learner.hpp"
#include "study/grid.hpp"

namespace cogens {

struct Misfit {
  enum class Degree : std::uint8_t { none, suspected, certain };

  Degree degree = Degree::none;
  std::string how = {};
};

/// Whether the points depart from a Gaussian or a box, both beyond chance and by enough to matter.
Misfit misfit_of(const DataSet& data, const Density& density);

/// The correlation matrix's eigenvalues are held above a floor.
Evidence weigh_models(const DataSet& data, const Matrix& correlation, double min_eigenvalue);

}  // namespace cogens
