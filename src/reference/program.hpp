#pragma once

#include "cogens/learner.hpp"

namespace cogens {

/// Kernels and the parameters that they take.
struct Program {
  Kernels kernels;
  std::shared_ptr<const void> params;
  ScanPlan scans = {};
};

namespace reference {

/// The model's reference agents, for one segment on a HostEngine. The model must outlive it.
Program program(const Model& model);

}  // namespace reference
}  // namespace cogens
