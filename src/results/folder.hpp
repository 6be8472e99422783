// Writing a results folder.
#pragma once

#include <optional>

#include "results/agent_rows.hpp"
#include "results/output_file.hpp"
#include "study/cell.hpp"

namespace cogens {

class ResultsFolder {
 public:
  /// Throws InputError unless the path is an empty folder, or nothing.
  static void check_free(const std::filesystem::path& path);

  /// Makes the folder and claims it. Throws InputError if that fails, or if the agents' rows would not fit.
  ResultsFolder(std::filesystem::path path, const Cell& cell);

  void add_agents(u64 first_agent, u32 count, std::span<const u32> words);

  /// summary.json appears last, so a folder that has it is whole.
  void commit(const Result& result);

 private:
  void write_whole(const char* name, std::string_view bytes) const;

  std::filesystem::path path_;
  const Cell& cell_;
  AgentRowFormat format_;
  std::optional<OutputFile> summary_, npy_, csv_;
};

}  // namespace cogens
