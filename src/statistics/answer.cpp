#include "statistics/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace cogens {
namespace {

/// As one word for a shell.
std::string quoted_for_shell(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_./=+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

/// Runs another study on the cell's data.
std::string command_for(const Cell& cell, const std::string& study, const KeyValues& changes = {}) {
  std::string command = "cogens run " + study;
  const auto add = [&](const std::string& key, const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    command += " --set " + quoted_for_shell(key + "=" + (text != nullptr ? *text : to_toml(value)));
  };
  for (const auto& [key, value] : cell.keys) {
    const bool of_file = key.starts_with("data.") && key != "data.mode" && key != "data.order";
    if (of_file || (key == "models.file" && study == "oldl")) add(key, value);
  }
  for (const auto& [key, value] : changes) add(key, value);
  return command;
}

/// With a smaller rate, OL-DL resolves smaller differences, and takes longer to.
std::string slower_run(const Cell& cell, double rate_factor, double horizon_factor) {
  if (*find_value(cell.keys, "learner") != Value("oldl")) return command_for(cell, "oldl");
  const auto scaled = [&](const char* key, double factor) {
    return std::pair(key, std::get<double>(*find_value(cell.keys, key)) * factor);
  };
  return command_for(cell, "oldl", {scaled("learning.rate", rate_factor), scaled("stop.max_epochs", horizon_factor)});
}

struct Conclusion {
  std::string answer, reason, command = {};
};

Conclusion conclude(const Cell& cell, const Evidence& evidence, const CellResult& result) {
  if (!evidence.misfit.empty()) {
    return {"none",
            fmt::format("No model describes the data. The closest is {}, but {}.", evidence.closest, evidence.misfit),
            command_for(cell, "mixture")};
  }
  if (!evidence.doubt.empty())
    return {"undecided", fmt::format("Although {}, {}.", evidence.measure, evidence.doubt),
            command_for(cell, "mixture")};
  if (result.agents == 0) return {"undecided", "No agent has run."};

  const auto share = [](const Outcome& outcome) { return outcome.agents.share; };
  const Outcome leader =
      std::ranges::max(std::span(result.outcomes).first(result.outcomes.size() - cell.model.failures), {}, share);
  const double unfinished = 1 - static_cast<double>(result.converged) / static_cast<double>(result.agents);
  const std::string choice = fmt::format("{:.3g}% of the agents chose {}", 100 * share(leader), leader.name);
  if (leader.name == evidence.closest && share(leader) >= evidence.needed_share)
    return {leader.name, fmt::format("{}, {}, and it describes the data.", choice, evidence.measure)};
  if (leader.name != evidence.closest && share(leader) > 0.5) {
    return {"undecided",
            fmt::format("{}, but {}. What the agents learn from is not the likelihood.", choice, evidence.measure),
            command_for(cell, "mixture")};
  }
  if (share(leader) + unfinished >= evidence.needed_share) {
    return {"undecided",
            fmt::format("Although {}, {:.3g}% of the agents did not converge within the horizon.", evidence.measure,
                        100 * unfinished),
            slower_run(cell, 1, 4)};
  }
  return {"undecided",
          fmt::format(
              "Although {}, only {}, where {:g}% are needed. Their steps are too large for the difference in reward.",
              evidence.measure, choice, 100 * evidence.needed_share),
          slower_run(cell, 0.25, 8)};
}

}  // namespace

void add_answer(const Cell& cell, const Evidence& evidence, CellResult& result) {
  Conclusion conclusion = conclude(cell, evidence, result);
  result.answer = std::move(conclusion.answer);
  result.answer_reason = std::move(conclusion.reason);
  result.next_command = std::move(conclusion.command);
  result.closest = evidence.closest;
}

}  // namespace cogens
