// A rule that was edited and built again has the same tables, so only its agents show that it is another.
#pragma once

#include "ensemble/saved.hpp"

namespace cogens {

/// Runs a few of the folder's agents again. Throws InputError unless they have their stored digests.
void check_same_program(const Plan& plan, const SavedStudy& saved, const std::function<void()>& tick);

}  // namespace cogens
