// The learners that CMake's cogens_add_learner() registered.
#include "cogens/learner.hpp"

namespace cogens {

#define COGENS_REGISTER(name) Learner name##_learner();
#include "registered_learners.inc"
#undef COGENS_REGISTER

const std::vector<Learner>& learners() {
#define COGENS_REGISTER(name) name##_learner(),
  static const std::vector<Learner> all{
#include "registered_learners.inc"
  };
#undef COGENS_REGISTER
  return all;
}

}  // namespace cogens
