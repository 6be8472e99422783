#include "cli/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/breakdown.hpp"
#include "cli/sweep_lines.hpp"
#include "results/section.hpp"

namespace cogens::cli {
namespace {

constexpr std::size_t most_outcomes = 12;
constexpr std::size_t most_bars = 16;
constexpr double longest_bar = 40;

std::string data_lines(const DataReport& data) {
  std::string text = printable(fmt::format("data: {} rows of {}; columns {}", grouped(data.rows), data.file,
                                           fmt::join(data.columns, ", "))) +
                     "\n";
  if (data.rows_left_out > 0)
    text += fmt::format("  left out for a missing value: {} rows\n", grouped(data.rows_left_out));
  for (const std::string& note : data.notes) text += "  " + printable(note) + "\n";
  return text;
}

std::string first_passage_line(const CellResult& cell, const FirstPassage& first) {
  std::vector<std::string> parts;
  for (const auto& [name, share] : first.outcomes) {
    if (first.outcomes.size() <= most_outcomes)
      parts.push_back(fmt::format("{} {}", printable(name), percent(share.share)));
  }
  if (!cell.best.empty()) parts.push_back("wrong " + with_interval(first.wrong));
  return fmt::format("  Those are at the horizon. At first passage: {}\n", fmt::join(parts, ", "));
}

std::string outcome_table(const CellResult& cell) {
  std::vector<Outcome> winners(cell.outcomes.begin(), cell.outcomes.end() - 1);
  if (winners.size() > most_outcomes)
    std::ranges::stable_sort(winners, std::greater{}, [](const Outcome& outcome) { return outcome.agents.count; });
  const std::size_t shown = std::min(winners.size(), most_outcomes);
  std::size_t width = 11;
  for (std::size_t i = 0; i < shown; ++i) width = std::max(width, winners[i].name.size());
  const auto share_line = [&](const std::string& name, const Share& share, const std::string& remark) {
    return as_line(fmt::format("  {:<{}}{:>12}{:>11}   {:<24}{}", printable(name), width, grouped(share.count),
                               percent(share.share), percent_interval(share), remark));
  };
  std::string text = fmt::format("  {:<{}}{:>12}{:>11}   {}\n", "outcome", width, "agents", "share", "95% interval");
  for (std::size_t i = 0; i < shown; ++i) {
    const bool best = std::ranges::count(cell.best, winners[i].name) > 0;
    text += share_line(winners[i].name, winners[i].agents,
                       !best ? "" : cell.layout.best_remark + (cell.best.size() == 1 ? "" : ", tied"));
  }
  if (winners.size() > most_outcomes)
    text += fmt::format("  and {} rarer ones, which --json lists\n", winners.size() - most_outcomes);
  text += share_line(cell.outcomes.back().name, cell.outcomes.back().agents, "");
  if (!cell.best.empty()) {
    const bool split = cell.rare && cell.rare->event == "wrong";
    text += share_line("wrong", split ? cell.rare->plain : cell.wrong,
                       cell.converged == 0                     ? "but no agent converged"
                       : cell.layout.ending == Layout().ending ? "converged, not on the best"
                                                               : cell.layout.ending + " another");
  }
  if (cell.first_passage) text += first_passage_line(cell, *cell.first_passage);
  if (!cell.reward_prefers.empty()) {
    text += printable(fmt::format("  With these settings the learner's own reward is highest on {:.200}.",
                                  fmt::to_string(fmt::join(cell.reward_prefers, " and ")))) +
            "\n";
  }
  for (const auto& [name, remark] : cell.layout.outcome_shares) {
    text += share_line(name, cell.share(name), remark);
  }
  for (const auto& [name, count] : cell.totals) {
    text += fmt::format("  {}: {} of {}\n", in_words(name), grouped(count), grouped(cell.steps));
  }
  return text;
}

std::string time_text(double time) {
  if (std::isnan(time)) return "censored";
  return time < 1000 ? fmt::format("{:.4g}", time) : fmt::format("{:.0f}", time);
}

std::string histogram_lines(const Histogram& histogram) {
  const std::size_t bins = histogram.counts.size();
  const std::size_t group = (bins + most_bars - 1) / most_bars;
  std::vector<std::uint64_t> counts((bins + group - 1) / group);
  for (std::size_t i = 0; i < bins; ++i) counts[i / group] += histogram.counts[i];
  const auto tallest = static_cast<double>(std::ranges::max(counts));
  std::string text;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    text += fmt::format("  {:>8} to {:<8}{:>14} {}\n", time_text(histogram.edges[i * group]),
                        time_text(histogram.edges[std::min(bins, (i + 1) * group)]), grouped(counts[i]),
                        bar(longest_bar * static_cast<double>(counts[i]) / tallest));
  }
  return text;
}

std::string time_lines(const TimeMetric& time) {
  const Estimate& converged = time.converged;
  if (converged.n == 0) return "No agent converged within the horizon.\n";
  std::string text = fmt::format("{} to converge\n", time.name);
  if (converged.n > 1) {
    text += fmt::format("  converged agents: mean {1:.{0}f} (95% interval {2:.{0}f} to {3:.{0}f}), sd {4:.{0}f}\n",
                        decimals_for(converged.se), converged.mean, converged.interval[0], converged.interval[1],
                        converged.sd);
  }
  if (time.restricted.n > converged.n)
    text += fmt::format("  all agents, with the censored at {}: mean {}\n", time_text(time.longest),
                        with_interval(time.restricted));
  const auto at = [&](double probability) {
    return *std::ranges::find(time.quantiles, probability, &Quantile::probability);
  };
  const Quantile median = at(0.5);
  text += fmt::format("  all agents: median {}", time_text(median.value));
  if (!std::isnan(median.interval[1]))
    text += fmt::format(" (95% interval {} to {})", time_text(median.interval[0]), time_text(median.interval[1]));
  text += fmt::format("; 5th percentile {}, 95th {}\n\n", time_text(at(0.05).value), time_text(at(0.95).value));
  return text + histogram_lines(time.histogram);
}

std::string measured_lines(const CellResult& cell) {
  std::string text = "\n" + outcome_table(cell);
  if (!cell.population.empty())
    text.insert(0, fmt::format("each agent has its own {:.300}\n", fmt::to_string(fmt::join(cell.population, ", "))));
  if (!cell.time.name.empty() && !cell.proof) text += "\n" + time_lines(cell.time);
  for (const Breakdown& table : cell.layout.tables) text += "\n" + breakdown_lines(cell, table);
  if (!cell.layout.tables.empty()) text += "  Means and shares have their 95% intervals.\n";
  return text;
}

std::string explained_lines(const CellResult& cell) {
  std::string text;
  std::string last;
  for (const Section* section : sections()) {
    if (const std::string own = section->text(cell); !own.empty())
      (section->is_printed_last() ? last : text) += "\n" + own;
  }
  return text + last;
}

std::string gap_lines(const std::vector<Gap>& gaps) {
  constexpr std::size_t most_gaps = 10;
  std::string text =
      "INCOMPLETE: these are the results of whole batches only. With a folder, `cogens resume` runs the rest:\n";
  for (std::size_t i = 0; i < std::min(gaps.size(), most_gaps); ++i) {
    const Gap& gap = gaps[i];
    text += fmt::format("  cell {}: {}agents {} to {}\n", gap.cell, gap.part == "plain" ? "" : gap.part + " ", gap.from,
                        gap.to - 1);
  }
  return gaps.size() <= most_gaps
             ? text
             : text + fmt::format("  and {} more gaps, which --json lists\n", gaps.size() - most_gaps);
}

}  // namespace

std::string Report::heading(const Result& result) const {
  std::vector<std::string> chosen;
  for (const auto& [key, value] : result.study) {
    const auto* text = std::get_if<std::string>(&value);
    if (key == "learner" && text != nullptr) chosen.push_back(*text);
    if (std::ranges::count(heading_keys_, key) > 0) {
      chosen.push_back(fmt::format("{} {}", key.substr(key.rfind('.') + 1), text != nullptr ? *text : to_toml(value)));
    }
  }
  if (result.swept()) chosen.push_back(fmt::format("{} cell{}", grouped(cells_), cells_ == 1 ? "" : "s"));
  if (const Shard shard = result.run.shard; shard.count > 1)
    chosen.push_back(fmt::format("shard {}/{}", shard.index, shard.count));
  return printable(fmt::format("{}: {} agents", fmt::join(chosen, ", "), grouped(agents_))) + "\n";
}

std::string Report::run_lines(const Result& result) const {
  const RunInfo& run = result.run;
  const auto rate = [&](std::uint64_t count) {
    return with_prefix(count == 0 ? 0 : static_cast<double>(count) / run.simulation_seconds);
  };
  std::string text = fmt::format("{} ({}): {}, {}agents/s, {}steps/s, digest {:016x}\n", run.backend, run.device,
                                 duration(run.seconds), rate(agents_), rate(steps_), result.digest);
  if (!run.choice.empty()) text += fmt::format("auto took {}: {}\n", run.backend, run.choice);
  if (!run.complete) text += gap_lines(run.gaps);
  return text;
}

void Report::add(const SomeCells& some) {
  const Result& result = some.result;
  if (some.first == 0) heading_keys_ = result.cells.front().layout.heading_keys;
  const std::vector<const Section*> all = sections();
  for (const CellResult& cell : result.cells) {
    const std::string lines = cell.data ? data_lines(*cell.data) : "";
    if (told_.insert(lines).second) data_lines_ += lines;
    if (result.swept()) sweep_.add(sweep_row(result, cell, cells_, all));
    if (!result.swept() && cell.agents > 0) findings_ = measured_lines(cell) + explained_lines(cell);
    ++cells_;
    agents_ += cell.agents;
    steps_ += cell.steps;
  }
  if (!result.swept()) return;
  for (const Section* section : all) findings_ += section->sweep_text(result);
}

std::string Report::take_text(const Result& result) {
  std::string text = heading(result) + data_lines_;
  if (result.swept()) text += "\n" + sweep_.take_text() + sweep_legend;
  return text + findings_ + "\n" + run_lines(result);
}

}  // namespace cogens::cli
