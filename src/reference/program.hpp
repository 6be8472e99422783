#pragma once

#include "cpu/host_engine.hpp"

namespace cogens::reference {

/// Runs passes on a model's reference agents, which it owns, in place of the pool's.
HostProgram program(const Model& model);

}  // namespace cogens::reference
