// The program as a user runs it.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support.hpp"

namespace cogens::test {

struct Output {
  int status;
  std::string out, err;

  [[nodiscard]] bool says(const std::string& text) const { return out.find(text) != std::string::npos; }
};

class Command : public testing::Test {
 protected:
  /// Runs a shell line in the scratch folder, with `cogens` on the path.
  Output shell(const std::string& line) {
    const std::string folder = std::filesystem::path(COGENS_PROGRAM).parent_path().string();
    const std::string command =
        "cd '" + (scratch / "") + "' && PATH='" + folder + "':$PATH && (" + line + ") >stdout 2>stderr";
    // NOLINTNEXTLINE(bugprone-command-processor, cert-env33-c, concurrency-mt-unsafe)
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), read_text(scratch / "stdout"), read_text(scratch / "stderr")};
  }

  std::string digest(const std::string& line) {
    return nlohmann::json::parse(shell(line + " --json").out).at("digest");
  }

  /// What must not depend on how a study was run: a folder's summary without `run`, its tables and its rows.
  std::string findings_in(const std::string& folder) { return test::findings_in(scratch / folder); }

  Scratch scratch;
};

}  // namespace cogens::test
