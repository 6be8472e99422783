#pragma once

#include "study/cell.hpp"

namespace cogens {

/// A program's kernels for one target, with the parameters that they take.
struct BoundProgram {
  Kernels kernels;
  std::shared_ptr<const void> params;
  ScanPlan scans = {};
  std::span<const Task> later_tasks = {};  ///< those still to come
};

namespace reference {

/// The learner's reference agents, for one segment on a HostEngine. The cell must outlive it.
BoundProgram bind(const Cell& cell);

}  // namespace reference
}  // namespace cogens
