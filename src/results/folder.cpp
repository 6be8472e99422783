#include "results/folder.hpp"

#include <fmt/format.h>

#include "results/format.hpp"
#include "results/tables.hpp"

namespace cogens {

namespace fs = std::filesystem;

void ResultsFolder::check_free(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error) || (fs::is_directory(path, error) && fs::is_empty(path, error))) return;
  throw InputError(fmt::format("--out {} already holds something; choose a new or empty folder", path.string()));
}

ResultsFolder::ResultsFolder(fs::path path, const Cell& cell)
    : path_(std::move(path)), cell_(cell), format_(cell.model) {
  try {
    fs::create_directories(path_);
    summary_.emplace(path_ / folder_format::summary);
    if (fs::exists(path_ / folder_format::summary)) check_free(path_);  // another run finished there meanwhile
    if (cell.rows == AgentRows::none) return;

    const double needed = static_cast<double>(cell.agents) * static_cast<double>(format_.npy_row_bytes()) *
                          (cell.rows == AgentRows::csv ? 3 : 1);
    if (needed > static_cast<double>(fs::space(path_).available)) {
      throw InputError(
          fmt::format("the agents' rows need about {:.3g} GB, more than is free at {}; set output.agents to "
                      "\"none\" or choose another disk",
                      needed / 1e9, path_.string()));
    }
    npy_.emplace(path_ / folder_format::agents).write(format_.npy_header(cell.agents));
    if (cell.rows == AgentRows::csv) csv_.emplace(path_ / "agents.csv").write(format_.csv_header());
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("cannot write to --out {}: {}; choose another folder", path_.string(), error.code().message()));
  }
}

void ResultsFolder::add_agents(u64 first_agent, u32 count, std::span<const u32> words) {
  if (npy_) npy_->write(format_.npy_rows({first_agent, count, words}));
  if (csv_) csv_->write(format_.csv_rows({first_agent, count, words}));
}

void ResultsFolder::commit(const Result& result) {
  if (npy_) {
    npy_->overwrite_start(format_.npy_header(result.cells.front().agents));
    npy_->commit();
  }
  if (csv_) csv_->commit();
  for (const InputFile& input : cell_.model.inputs) write_whole(input.kept_as.c_str(), input.bytes);
  write_whole("cells.csv", cells_csv(result));
  write_whole("curves.csv", curves_csv(result));
  for (const auto& [name, text] :
       {std::pair{"candidates.csv", candidates_csv(result)}, {"proof.csv", proof_csv(result)}}) {
    if (!text.empty()) write_whole(name, text);
  }
  if (summary_) {
    summary_->write(summary_json(result));
    summary_->commit();
  }
}

void ResultsFolder::write_whole(const char* name, std::string_view bytes) const {
  OutputFile file(path_ / name);
  file.write(bytes);
  file.commit();
}

}  // namespace cogens
