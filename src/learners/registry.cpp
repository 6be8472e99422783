#include "learners/registry.hpp"

#include <algorithm>

namespace cogens {

const std::vector<Learner>& learners() {
  static const std::vector<Learner> all = [] {
    std::vector<Learner> found;
#define COGENS_REGISTER(name) std::ranges::move(name##_learners(), std::back_inserter(found));
#include "registered_learners.inc"
#undef COGENS_REGISTER
    return found;
  }();
  return all;
}

}  // namespace cogens
