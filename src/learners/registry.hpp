// The learners that CMake's cogens_add_learner() registered. Each defines its function in a file of its own.
#pragma once

#include "cogens/learner.hpp"

namespace cogens {

#define COGENS_REGISTER(name) std::vector<Learner> name##_learners();
#include "registered_learners.inc"
#undef COGENS_REGISTER

}  // namespace cogens
