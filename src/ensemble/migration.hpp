// Bringing a folder of format 1 up to date. Its agents are today's, but it judged some of them otherwise, and its rows
// have numbers where an agent has none. So they are run again, and must give the same digests.
#pragma once

#include "cogens/run.hpp"
#include "ensemble/saved.hpp"

namespace cogens {

bool needs_migration(const Plan& plan, const Checkpoint& state);

/// Changes `saved.state`, but not its folder: the new rows go to `scratch`. Throws InputError or Interrupted.
void migrate(const Plan& plan, SavedStudy& saved, const Options& options, const std::filesystem::path& scratch);

/// Also replaces the folder's rows and then its checkpoint, if need be. The folder must be locked.
void migrate_in_place(const Plan& plan, SavedStudy& saved, const Options& options);

}  // namespace cogens
