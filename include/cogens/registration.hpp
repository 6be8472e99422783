// Learners from outside the library.
#pragma once

#include "cogens/learner.hpp"

namespace cogens {

/// Adds to `learners()`, whose first call calls `declare`. Call it before any study is made; a static initialiser may.
void add_learner(Learner (*declare)());

}  // namespace cogens
