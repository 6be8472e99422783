#include "learners/shared/points/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "results/section.hpp"
#include "study/cell.hpp"

namespace cogens {
namespace {

/// Quotes the text, so that a shell takes it as one word.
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

/// The command for a run with a smaller rate, which resolves smaller differences but takes longer.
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
      std::ranges::max(std::span(result.outcomes).first(result.outcomes.size() - cell.schema->failures), {}, share);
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

std::string answer_lines(const CellResult& cell, const DataReport& data) {
  std::string text = fmt::format("answer: {}\n", printable(cell.answer));
  text += "  " + printable(cell.answer_reason) + "\n";
  if (!cell.next_command.empty()) text += "  Next, try: " + printable(cell.next_command) + "\n";
  if (data.bic.empty()) return text;
  std::vector<std::string> scores;
  scores.reserve(data.bic.size());
  for (const auto& [model, bic] : data.bic) scores.push_back(fmt::format("{} {:.1f}", model, bic));
  return text + fmt::format("  BIC less the smallest: {}\n", fmt::join(scores, ", "));
}

class AnswerSection final : public Section {
 public:
  void add_json(const CellResult& cell, Json& json) const override {
    if (!cell.data || cell.answer.empty()) return;
    json.update({{"answer", cell.answer}, {"closest", cell.closest}, {"answer_reason", cell.answer_reason}});
    if (!cell.next_command.empty()) json["next_command"] = cell.next_command;
    for (const auto& [name, bic] : cell.data->bic) json["bic"][name] = bic;
  }

  void add_columns(const CellResult& cell, CsvRow& row) const override { add_with(csv_text, cell, row); }
  void add_sweep_columns(const CellResult& cell, CsvRow& row) const override { add_with(printable, cell, row); }

  [[nodiscard]] std::string text(const CellResult& cell) const override {
    return cell.data && !cell.answer.empty() ? answer_lines(cell, *cell.data) : "";
  }
  [[nodiscard]] bool is_printed_last() const override { return true; }

  void add_sentences(const Json& cell, Sentences& sentences) const override {
    if (!cell.contains("answer")) return;
    sentences.first.push_back("The answer is “" + words(cell["answer"]) + "”.");
    if (cell.contains("answer_reason")) sentences.first.push_back(cell["answer_reason"]);
    if (cell.contains("next_command")) sentences.first.push_back("Try next: " + words(cell["next_command"]));
    if (!cell.contains("bic")) return;
    std::string scores;
    for (const auto& [name, bic] : cell["bic"].items())
      scores += fmt::format("{} {} {:.1f}", scores.empty() ? "" : ",", name, number(bic));
    sentences.first.push_back("BIC less the smallest:" + scores + ".");
  }

 private:
  static void add_with(std::string (*escape)(std::string), const CellResult& cell, CsvRow& row) {
    if (cell.answer.empty()) return;
    row.add("answer", escape(cell.answer));
    row.add("closest", escape(cell.closest));
  }
};

}  // namespace

Analysis answer_analysis(const Evidence& evidence) {
  return {[evidence](const Cell& cell, const CellLedger& /*ledger*/, CellResult& result) {
    const Conclusion conclusion = conclude(cell, evidence, result);
    result.answer = conclusion.answer;
    result.answer_reason = conclusion.reason;
    result.next_command = conclusion.command;
    result.closest = evidence.closest;
  }};
}

const Section* answer_section() {
  static const AnswerSection section;
  return &section;
}

}  // namespace cogens
