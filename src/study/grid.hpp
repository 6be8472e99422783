// OL-DL's Gaussian candidates. docs/learners.md gives the formulas.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "study/data_set.hpp"

namespace cogens {

/// A square matrix by rows.
using Matrix = std::vector<std::vector<double>>;

/// A zero-mean Gaussian: log g(x) = log_peak - |whitening x|^2 / 2.
struct Gaussian {
  Matrix covariance;
  Matrix whitening;  ///< lower triangular
  double log_peak;
};

struct GridSpec {
  double unit;  ///< multiplies every standard deviation
  double size_span, diag_ratio_span, full_ratio_span;
  double max_correlation, min_lambda;
  double min_eigenvalue;
  std::array<int, 3> full_counts;  ///< sizes, ratios, correlations
  std::array<int, 2> diag_counts;  ///< sizes, ratios
};

struct Grid {
  std::vector<Gaussian> full, diag;
  double reward_offset = 0;
  double log_determinant = 0;  ///< of the correlation matrix that an automatic grid was built from, once floored
};

/// The grid for two dimensions with given correlations.
Grid fixed_grid(const GridSpec& spec);

/// The grid built around a correlation matrix: a source's own, or that of a user's `rows` rows.
Grid automatic_grid(const GridSpec& spec, const Matrix& correlation, std::optional<std::size_t> rows);

/// The matrix of ρ^|i-j|.
Matrix decaying_correlation(std::size_t dimensions, double rho);

/// X'X / N, for standardised points.
Matrix sample_correlation(const Points& points);

}  // namespace cogens
