#include <algorithm>
#include <cmath>

#include "learners/dl/ranking.hpp"
#include "results/section.hpp"

namespace cogens {
namespace {

using cogens::to_json;

Json to_json(const Fit& fit) {
  Json json{{"agent", fit.agent}, {"collapsed", fit.collapsed}, {"log_likelihood", fit.log_likelihood}};
  for (const FitComponent& component : fit.components) {
    json["components"].push_back(component.kind);
    json["weights"].push_back(component.weight);
    json["means"].push_back(component.mean.empty() ? Json() : Json(component.mean));
    json["covariances"].push_back(component.mean.empty() ? Json() : Json(component.covariance));
  }
  if (fit.same_points) json.update({{"bic", fit.bic}, {"box", {{"low", fit.low}, {"high", fit.high}}}});
  if (fit.chosen) json["chosen"] = *fit.chosen;
  json["optima"] = Json::array();
  for (const Optimum& optimum : fit.optima) {
    json["optima"].emplace_back(Json{{"log_likelihood", optimum.log_likelihood}}).update(to_json(optimum.agents));
  }
  return json;
}

constexpr std::size_t most_optima = 8;

/// Prints each mean to a ten-thousandth of its standard deviation, however far it is from 0.
std::string mean_text(const FitComponent& component) {
  std::vector<std::string> parts;
  parts.reserve(component.mean.size());
  for (std::size_t i = 0; i < component.mean.size(); ++i) {
    const double sizes = std::abs(component.mean[i]) / std::sqrt(component.covariance[i][i]);
    parts.push_back(fmt::format("{:.{}g}", component.mean[i], 5 + static_cast<int>(std::log10(1 + sizes / 3))));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string fit_lines(const Fit& fit) {
  std::string text;
  if (!fit.optima.empty()) {
    std::vector<std::vector<std::string>> rows{{"log-likelihood", "agents", "share", "95% interval"}};
    for (std::size_t i = 0; i < fit.optima.size() && i < most_optima; ++i) {
      const Share& share = fit.optima[i].agents;
      rows.push_back({fmt::format("{:.1f}", fit.optima[i].log_likelihood), grouped(share.count), percent(share.share),
                      percent_interval(share)});
    }
    text += "The highest optima\n" + aligned(rows) + "\n";
  }
  text += fmt::format("The best fit: agent {}, log-likelihood {:.3f}\n", fit.agent, fit.log_likelihood);
  if (!fit.same_points) text += "  That is on its own points. To compare optima, set data.mode to \"shared\".\n";
  if (fit.collapsed)
    text +=
        "  Every agent COLLAPSED onto too few or tied points, where the likelihood has no bound. Try fewer "
        "components.\n";
  std::vector<std::vector<std::string>> rows{{"component", "weight", "mean", "covariance"}};
  for (const FitComponent& component : fit.components) {
    rows.push_back({component.kind, fmt::format("{:.4f}", component.weight), mean_text(component), ""});
    for (std::size_t i = 0; i < component.covariance.size(); ++i) {
      if (i > 0) rows.emplace_back(4);
      rows.back().back() = fmt::format("{:<11.5g}", fmt::join(component.covariance[i], " "));
    }
  }
  return text + aligned(rows);
}

std::string chosen_fit_lines(const Result& result) {
  constexpr int most_shown = 3;
  std::string text;
  int shown = 0;
  for (std::size_t index = 0; index < result.cells.size() && shown < most_shown; ++index) {
    const std::optional<Fit>& fit = result.cells[index].fit;
    if (!fit || fit->chosen != true) continue;
    const std::size_t count = fit->components.size();
    const bool largest = std::ranges::none_of(
        result.cells, [&](const CellResult& other) { return other.fit && other.fit->components.size() > count; });
    text += fmt::format("\nBIC chooses cell {}, with {} component{}: BIC {:.1f}\n{}\n{}", index, count,
                        count == 1 ? "" : "s", fit->bic,
                        largest ? "  That is the most that was tried; raise models.max_components to try more.\n" : "",
                        fit_lines(*fit));
    ++shown;
  }
  return text;
}

constexpr const char* components_key = "models.components";

bool sweeps_components(const Result& result) {
  return std::ranges::any_of(result.sweep, [](const auto& axis) { return axis.first == components_key; });
}

/// In a sweep over the components, marks the fits with the lowest BIC.
void choose_among_fits(Result& result) {
  if (!sweeps_components(result)) return;
  std::map<KeyValues, Fit*> chosen;  // by the cells' other parameters
  for (CellResult& cell : result.cells) {
    if (!cell.fit || !cell.fit->same_points) continue;
    cell.fit->chosen = false;
    KeyValues others = cell.parameters;
    std::erase_if(others, [&](const auto& entry) { return entry.first == components_key; });
    if (std::isnan(cell.fit->bic)) continue;
    Fit*& best = chosen[others];
    if (best == nullptr || cell.fit->bic < best->bic) best = &*cell.fit;
  }
  for (const auto& [others, fit] : chosen) fit->chosen = true;
}

class FitSection final : public Section {
 public:
  [[nodiscard]] bool needs_all_cells(const Result& result) const override { return sweeps_components(result); }
  void compare_cells(Result& result) const override { choose_among_fits(result); }

  void add_json(const CellResult& cell, Json& json) const override {
    if (cell.fit) json["fit"] = to_json(*cell.fit);
  }

  void add_columns(const CellResult& cell, CsvRow& row) const override {
    if (!cell.fit) return;
    row.add("best_log_likelihood", csv_number(cell.fit->log_likelihood));
    if (cell.fit->same_points) row.add("bic", csv_number(cell.fit->bic));
    if (cell.fit->chosen) row.add("chosen", cell.fit->chosen == true ? "1" : "0");
  }

  void add_sweep_columns(const CellResult& cell, CsvRow& row) const override {
    if (!cell.fit) return;
    const Fit& fit = *cell.fit;
    row.add("best log-likelihood", fmt::format("{:.3f}", fit.log_likelihood));
    if (fit.same_points)
      row.add("BIC",
              fit.collapsed ? "collapsed" : fmt::format("{:.1f}{}", fit.bic, fit.chosen == true ? ", lowest" : ""));
  }

  [[nodiscard]] std::string text(const CellResult& cell) const override { return cell.fit ? fit_lines(*cell.fit) : ""; }
  [[nodiscard]] std::string sweep_text(const Result& result) const override { return chosen_fit_lines(result); }

  void add_sentences(const Json& cell, Sentences& sentences) const override {
    if (!cell.contains("fit")) return;
    const Json& fit = cell["fit"];
    std::string weights;
    for (std::size_t h = 0; h < fit.at("weights").size(); ++h)
      weights +=
          fmt::format("{} {} {:.3f}", h > 0 ? "," : "", words(fit.at("components").at(h)), number(fit["weights"][h]));
    sentences.last.push_back(fmt::format("The best fit, agent {}'s, has log-likelihood {:.3f} and the weights{}.",
                                         fit.at("agent").get<u64>(), number(fit.at("log_likelihood")), weights));
    if (fit.at("collapsed") == true)
      sentences.last.emplace_back("That fit has collapsed, as every other has, so its likelihood means nothing.");
    if (!fit.at("optima").empty())
      sentences.last.push_back(share_text(fit["optima"][0]) + " of the agents reached the highest optimum.");
  }

  [[nodiscard]] Brief brief(const Json& cell) const override {
    if (!cell.contains("fit") || !cell["fit"].contains("bic") || cell["fit"].at("collapsed") == true) return {};
    const Json& fit = cell["fit"];
    return {.finding =
                fmt::format("log-likelihood {:.1f}, BIC {:.1f}", number(fit.at("log_likelihood")), number(fit["bic"])),
            .chooser = fit.value("chosen", false) ? "BIC" : ""};
  }
};

}  // namespace

const Section* fit_section() {
  static const FitSection section;
  return &section;
}

}  // namespace cogens
