#include "cli/fit_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "results/text.hpp"

namespace cogens::cli {
namespace {

constexpr std::size_t most_optima = 8;

/// Each to a ten-thousandth of its standard deviation, however far it is from 0.
std::string mean_text(const FitComponent& component) {
  std::vector<std::string> parts;
  parts.reserve(component.mean.size());
  for (std::size_t i = 0; i < component.mean.size(); ++i) {
    const double sizes = std::abs(component.mean[i]) / std::sqrt(component.covariance[i][i]);
    parts.push_back(fmt::format("{:.{}g}", component.mean[i], 5 + static_cast<int>(std::log10(1 + sizes / 3))));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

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

}  // namespace cogens::cli
