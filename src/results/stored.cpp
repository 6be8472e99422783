#include "results/stored.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "results/agent_rows.hpp"
#include "results/format.hpp"
#include "study/files.hpp"

namespace cogens {
namespace {

using Json = nlohmann::json;

Value value_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.empty() && json.at(0).is_string()) return json.get<std::vector<std::string>>();
  return json.get<std::vector<double>>();
}

InputError damaged(const std::filesystem::path& file, const std::string& how) {
  return InputError{fmt::format("{} is damaged ({}); restore it, or run the study again", file.string(), how)};
}

}  // namespace

StoredRun::StoredRun(std::filesystem::path folder) : folder_(std::move(folder)) {
  const std::filesystem::path file = folder_ / folder_format::summary;
  if (std::error_code error; !std::filesystem::exists(file, error)) {
    throw InputError(fmt::format("{} has no {}; give a folder that `cogens run --out` wrote", folder_.string(),
                                 folder_format::summary));
  }
  try {
    const Json summary = Json::parse(read_file(file, 1024));
    const int format = summary.at("format").get<int>();
    if (format > folder_format::version) {
      throw InputError(fmt::format("{} has format {}, and this cogens reads up to {}; upgrade it", file.string(),
                                   format, folder_format::version));
    }
    for (const auto& [key, value] : summary.at("study").items()) study_.set(key, value_of(value));
    use_kept_files();
    backend_ = summary.at("run").at("backend").get<std::string>();
    const Json& cell = summary.at("cells").at(0);
    agents_ = cell.at("agents").get<u64>();
    for (const Json& outcome : cell.at("outcomes")) {
      for (std::size_t i = 0; i < outcome.at("examples").size(); ++i) {
        examples_[outcome["examples"].at(i).get<u64>()] =
            std::stoull(outcome.at("example_digests").at(i).get<std::string>(), nullptr, 16);
      }
    }
  } catch (const Json::exception& error) {
    throw damaged(file, error.what());
  } catch (const std::logic_error&) {
    throw damaged(file, "a digest is not hexadecimal");
  }
}

void StoredRun::use_kept_files() {
  for (const Key& key : learner_of(study_).keys) {
    const auto setting = study_.settings().find(key.name);
    if (key.kept_as.empty() || setting == study_.settings().end() || key.offers(setting->second.value)) continue;
    study_.set(key.name, (folder_ / key.kept_as).string());
  }
}

std::optional<u64> StoredRun::agent_digest(const Cell& cell, u64 agent) const {
  if (const auto example = examples_.find(agent); example != examples_.end()) return example->second;
  const std::filesystem::path path = folder_ / folder_format::agents;
  if (!std::filesystem::exists(path)) return std::nullopt;

  const AgentRowFormat format(cell.model);
  const std::string expected = format.npy_header(agents_);
  std::string header(expected.size(), '\0');
  u64 digest = 0;
  std::ifstream file(path, std::ios::binary);
  file.read(header.data(), static_cast<std::streamsize>(header.size()));
  file.seekg(static_cast<std::streamoff>((agent - cell.first_agent + 1) * format.npy_row_bytes() - sizeof digest),
             std::ios::cur);
  file.read(reinterpret_cast<char*>(&digest), sizeof digest);
  if (!file || header != expected) throw damaged(path, "it is cut short, or from another study");
  return digest;
}

}  // namespace cogens
