#include "ensemble/twins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ensemble/lone_agent.hpp"
#include "statistics/estimates.hpp"

namespace cogens {
namespace {

using Record = std::vector<u32>;

/// Chance alone gives so many standard errors in about one comparison of a million.
constexpr double beyond_chance = 5;

Check judged(const std::string& name, bool passed, const std::string& detail) {
  return {name, passed ? Check::Status::passed : Check::Status::failed, detail};
}

/// The sign of `ours` - `theirs` in a record's column, or 0 if rounding explains it.
int difference(const Schema& schema, u32 index, const Record& ours, const Record& theirs) {
  if (index < first_own_column) return ours[index] == theirs[index] ? 0 : ours[index] < theirs[index] ? -1 : 1;
  const Column& column = schema.record[index - first_own_column];
  const double expected = column.decode(theirs[index]);
  const double gap = column.decode(ours[index]) - expected;
  const double scale =
      std::max(column.type == Column::Type::real ? column.unit : 1, std::abs(expected - column.offset));
  return std::abs(gap) <= column.tolerance * scale ? 0 : gap < 0 ? -1 : 1;
}

/// Whether two records have the same outcome at the same step, and otherwise differ only by rounding.
bool follows(const Schema& schema, const Record& ours, const Record& theirs) {
  for (u32 index = 0; index < schema.hash_column(); ++index) {
    if (difference(schema, index, ours, theirs) != 0) return false;
  }
  return true;
}

/// A cell up to some step, on the fast backend and on the reference.
class Twins {
 public:
  Twins(const Cell& cell, const RecordedRun& whole, u32 horizon, const Options& options)
      : cell_(cell), options_{.backend = "reference", .threads = options.threads} {
    cell_.program.rare.reset();
    cell_.program.horizon = horizon;
    cell_.marks = {cell.marks.begin(), std::ranges::upper_bound(cell.marks, horizon)};
    cell_.trials = {};
    fast_ = horizon < cell.program.horizon ? run_on_cpu(cell_, options) : whole;
    exact_ = run_with_records(cell_, options_);
  }

  [[nodiscard]] Check compare_agents() const {
    const u64 matching = count_matching(fast_);
    return judged("reference, agents", enough(matching),
                  fmt::format("{} of {} match ({:.2f}%) {}", matching, cell_.agents,
                              100 * static_cast<double>(matching) / static_cast<double>(cell_.agents), span()));
  }

  /// Whether the study amplifies rounding so much that twins must part. The reference itself then parts from a copy
  /// whose constants differ in their sixth digit.
  [[nodiscard]] bool must_part() const {
    Study nudged;
    for (const auto& [key, value] : cell_.keys) {
      const auto* real = std::get_if<double>(&value);
      const bool of_learning = !key.starts_with("stop.") && !key.starts_with("data.") && !key.starts_with("models.");
      nudged.set(key, real != nullptr && of_learning ? Value(*real * (1 - 1e-6)) : value);
    }
    Cell control = cell_;
    try {
      control.program.reference =
          cell_.program.coarse_reference ? cell_.program.coarse_reference : resolve(nudged).program.reference;
    } catch (const InputError&) {  // a constant is at the end of its range
      return false;
    }
    return !enough(count_matching(run_with_records(control, options_)));
  }

  /// Twins that have parted are two draws from one distribution, so in each column either is as likely to be the
  /// larger.
  [[nodiscard]] Check compare_ensembles() const {
    const Schema& schema = *cell_.schema;
    for (u32 index = 0; index < schema.hash_column(); ++index) {
      double lead = 0;
      double differing = 0;
      for (std::size_t i = 0; i < cell_.agents; ++i) {
        const int sign = difference(schema, index, fast_.records[i], exact_.records[i]);
        lead += sign;
        differing += std::abs(sign);
      }
      if (std::abs(lead) <= beyond_chance * std::sqrt(differing)) continue;
      const std::array<std::string, first_own_column> common{"the outcome", "the time", "the number of steps"};
      return judged("reference, ensembles", false,
                    fmt::format("{} is larger in {} of the {} agents in which it differs",
                                index < first_own_column ? common[index] : schema.record[index - first_own_column].name,
                                (differing + lead) / 2, differing));
    }
    return judged(
        "reference, ensembles", true,
        fmt::format("rounding must part twins in this study, and {} match {}; no figure differs beyond chance",
                    count_matching(fast_), span()));
  }

  /// Where nearly all agents are the same ones, the means differ by far less than their standard errors.
  [[nodiscard]] Check compare_curves(bool parted) const {
    const std::string name = "reference, curves";
    if (cell_.marks.empty()) return {name, Check::Status::skipped, "the study has none"};
    if (parted && cell_.agents < 30) return {name, Check::Status::skipped, "there are too few agents to compare"};
    const double errors = parted ? beyond_chance : 2;
    for (std::size_t mark = 0; mark < cell_.marks.size(); ++mark) {
      for (std::size_t i = 0; i < cell_.schema->curves.size(); ++i) {
        const Column& curve = cell_.schema->curves[i];
        if (curve.type == Column::Type::label) continue;
        const Estimate a = estimate(fast_.tally.mark(mark).quantities[i], cell_.agents, curve);
        const Estimate b = estimate(exact_.tally.mark(mark).quantities[i], cell_.agents, curve);
        const double chance = cell_.agents > 1 ? errors * std::hypot(a.se, b.se) : 0;
        const double rounding = curve.unit + (cell_.agents > 1 ? 1e-5 : 1e-3) * std::max(1.0, std::abs(b.mean));
        if (std::abs(a.mean - b.mean) <= chance + rounding) continue;
        return judged(
            name, false,
            fmt::format("{} at step {} is {:.6g}, not {:.6g}", curve.name, cell_.marks[mark], a.mean, b.mean));
      }
    }
    const std::string limit = cell_.agents > 1 ? fmt::format("{} standard errors", errors) : "0.1%";
    return judged(name, true, fmt::format("within {} at {} marks", limit, cell_.marks.size()));
  }

  /// Some weights converge whatever their rate, so a wrong rate hardly shows in the records. The first matching agents
  /// are traced, and those weights compared. Nothing, if the learner reveals none or twins must part.
  [[nodiscard]] std::optional<Check> compare_hidden_weights() const {
    constexpr u64 most_traced = 24;
    const auto near = [](float ours, float theirs) {
      return std::abs(ours - theirs) <= 1e-3F * std::abs(theirs) + 1e-20F;
    };
    int traced = 0;
    int matching = 0;
    for (u64 i = 0; i < std::min(cell_.agents, most_traced) && !cell_.schema->pictures.empty(); ++i) {
      if (!follows(*cell_.schema, fast_.records[i], exact_.records[i])) continue;
      std::array<Trace, 2> traces;
      LoneAgent(cell_, Target::portable, cell_.first_agent + i, traces.data()).finish();
      LoneAgent(cell_, std::nullopt, cell_.first_agent + i, &traces[1]).finish();
      if (traces[1].hidden.empty()) continue;
      ++traced;
      matching += std::ranges::equal(traces[0].hidden, traces[1].hidden, near) ? 1 : 0;
    }
    const bool passed = 10 * matching >= 9 * traced;
    if (traced == 0 || (!passed && must_part())) return std::nullopt;
    return judged("reference, weights", passed,
                  fmt::format("the inner weights of {} of {} traced agents match", matching, traced));
  }

 private:
  [[nodiscard]] u64 count_matching(const RecordedRun& run) const {
    u64 matching = 0;
    for (std::size_t i = 0; i < run.records.size(); ++i)
      matching += follows(*cell_.schema, run.records[i], exact_.records[i]) ? 1U : 0U;
    return matching;
  }

  /// All but 1%, or in a small ensemble all but the few that chance may part.
  [[nodiscard]] bool enough(u64 matching) const {
    return matching + std::max(cell_.agents / 100, std::min<u64>(3, cell_.agents / 10)) >= cell_.agents;
  }

  [[nodiscard]] std::string span() const {
    return cell_.program.self_paced ? "to the end" : fmt::format("through step {}", cell_.program.horizon);
  }

  Cell cell_;
  Options options_;
  RecordedRun fast_, exact_;
};

/// The twins over the longest span in which they need not part, if there is one.
std::optional<Check> compare_before_parting(const Cell& cell, const RecordedRun& fast, u32 horizon,
                                            const Options& options) {
  for (horizon /= 4; horizon > 0 && !cell.program.self_paced; horizon /= 4) {
    const Twins twins(cell, fast, horizon, options);
    Check check = twins.compare_agents();
    if (check.status == Check::Status::passed || !twins.must_part()) return check;
  }
  return std::nullopt;
}

}  // namespace

RecordedRun run_with_records(const Cell& cell, const Options& options, Part part) {
  RecordedRun run;
  const auto keep = [&](const Batch& batch) {
    for (u32 slot = 0; slot < batch.count; ++slot) run.records.push_back(batch.record(slot));
  };
  run.tally = simulate(cell, options, keep, part);
  return run;
}

RecordedRun run_on_cpu(const Cell& cell, const Options& options, Part part) {
  return run_with_records(cell, {.backend = "cpu", .threads = options.threads}, part);
}

std::vector<Check> compare_with_reference(const Cell& cell, const RecordedRun& fast, const Options& options) {
  if (!cell.program.reference) return {{"reference", Check::Status::skipped, "this learner has none"}};
  // One draw that rounding sends the other way parts an agent from its twin for good, so long runs are cut short.
  const u32 horizon = std::min(cell.program.horizon, cell.program.comparable_steps);
  const Twins twins(cell, fast, horizon, options);
  std::vector<Check> checks{twins.compare_agents()};
  const bool parted = checks.front().status == Check::Status::failed && twins.must_part();
  if (parted) {
    checks = {twins.compare_ensembles()};
    if (const auto early = compare_before_parting(cell, fast, horizon, options)) checks.push_back(*early);
  }
  checks.push_back(twins.compare_curves(parted));
  if (const auto weights = twins.compare_hidden_weights()) checks.push_back(*weights);
  return checks;
}

}  // namespace cogens
