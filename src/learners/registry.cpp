#include "learners/registry.hpp"

namespace cogens {

const std::vector<Learner>& learners() {
#define COGENS_REGISTER(name) name##_learner(),
  static const std::vector<Learner> all{
#include "registered_learners.inc"
  };
#undef COGENS_REGISTER
  return all;
}

}  // namespace cogens
