#pragma once

namespace cogens {

/// The `cogens` command: arguments in, exit status out. It takes over SIGINT and SIGTERM.
int command(int argc, const char* const* argv);

}  // namespace cogens
