#include "learners/rules/drift_check.hpp"

#include <cmath>

#include "ensemble/lone_agent.hpp"
#include "io/reject.hpp"
#include "io/text.hpp"
#include "statistics/cell_ledger.hpp"
#include "statistics/estimates.hpp"

namespace cogens {
namespace {

/// In the order of DriftLog::finish.
enum DriftColumn : std::uint8_t { negative_column, unchecked_column, worst_column, worst_step_column, clipped_column };

struct DriftCheck {
  u32 windows;
  u32 first_column, first_curve;
  std::vector<std::string> word_names;
  ExactDrift exact;

  void note_worst(u64 agent, const std::vector<u32>& record, Tally& tally) const {
    const u32 step = record[first_column + worst_step_column];
    if (step > 0)
      tally.note_worst_state({static_cast<double>(from_bits(record[first_column + worst_column])), agent, step});
  }

  /// Runs the agent again, as far as that step.
  static std::vector<float> state_at(const Cell& cell, const WorstState& worst, std::size_t words) {
    Trace trace;
    LoneAgent agent(cell, Target::portable, worst.agent, &trace);
    for (u32 step = 0; step < worst.step && agent.running(); ++step) {
      trace.rows.clear();
      agent.advance(1);
    }
    std::vector<float> state;
    for (const u32 bits : std::span(trace.rows).last(std::min(words, trace.rows.size())))
      state.push_back(from_bits(bits));
    return state;
  }

  void add_windows(const Cell& cell, const Tally& tally, DriftResult& result) const {
    for (u32 window = 0; window < windows; ++window) {
      const u32 from = window_start(window, windows, cell.program.horizon);
      const u32 to = window_start(window + 1, windows, cell.program.horizon);
      const MarkTally& mark =
          tally.mark(static_cast<std::size_t>(std::ranges::lower_bound(cell.marks, to) - cell.marks.begin()));
      const auto for_a_step = [&](u32 curve) {
        Column column = cell.schema->curves[curve];
        column.unit /= to - from;
        column.offset /= to - from;
        return estimate(mark.quantities[curve], tally.agents, column);
      };
      result.windows.push_back({from, to, for_a_step(first_curve + 1), for_a_step(first_curve + 2)});
    }
  }

  void add_counterexample(const Cell& cell, const WorstState& worst, DriftResult& result) const {
    const std::vector<float> state = state_at(cell, worst, word_names.size());
    if (exact && state.size() == word_names.size() && !(exact(worst.agent, state) < worst.drift / 2)) {
      result.verdict = {"inconclusive",
                        "Some drifts are negative in float32, but the worst of them is not in float64. Write the "
                        "potential so that it does not subtract nearly equal numbers."};
      return;
    }
    Counterexample& found = result.counterexample.emplace(Counterexample{worst.agent, worst.step, worst.drift, {}});
    for (std::size_t i = 0; i < state.size(); ++i) found.state.emplace_back(word_names[i], state[i]);
    result.verdict = {"counterexample", fmt::format("The potential falls in expectation at {} of {} visited states.",
                                                    grouped(result.negative), grouped(result.states))};
  }

  void conclude(const Cell& cell, const Tally& tally, CellResult& cell_result) const {
    if (tally.agents == 0) return;
    const auto total = [&](DriftColumn column) { return static_cast<u64>(tally.column(first_column + column).sum); };
    DriftResult& result = cell_result.drift.emplace();
    result.unchecked = total(unchecked_column);
    result.states = cell_result.steps - result.unchecked;
    result.negative = total(negative_column);
    // An agent's states are not independent, so the interval is that of a mean over the agents.
    const double unit = static_cast<double>(tally.agents) / static_cast<double>(std::max<u64>(result.states, 1));
    result.share = estimate(
        tally.column(first_column + negative_column), tally.agents,
        {.name = "", .type = Column::Type::fixed, .unit = unit, .range = Interval{0, unit * cell.program.horizon}});
    if (total(clipped_column) == 0) add_windows(cell, tally, result);
    if (tally.worst_state) {
      add_counterexample(cell, *tally.worst_state, result);
    } else if (result.unchecked > 0 || result.states == 0) {
      result.verdict = {"inconclusive",
                        fmt::format("There is no counterexample in {} states, but at {} more the drift is undefined. A "
                                    "potential or a policy there is not a finite number.",
                                    grouped(result.states), grouped(result.unchecked))};
    } else {
      result.verdict = {
          "no counterexample",
          fmt::format("There is no counterexample in {} states. That is no proof for states that were not visited.",
                      grouped(result.states))};
    }
  }
};

}  // namespace

void declare_drift(const ChoiceTask& task, Schema& schema) {
  constexpr double any = std::numeric_limits<double>::infinity();  // rounding can tip a state that is near the limit
  const auto add = [&](const char* name, Column::Type type, bool listed) {
    schema.record.push_back({.name = name, .type = type, .listed = listed, .tolerance = any, .hashed = false});
  };
  add("negative_drifts", Column::Type::label, true);
  add("undefined_drifts", Column::Type::label, false);
  add("worst_drift", Column::Type::real, true);
  add("worst_step", Column::Type::label, true);
  add("potential_clipped", Column::Type::label, false);

  const double unit = 1 / static_cast<double>(task.potential_scale);
  for (const char* name : {"potential", "window_rise", "window_drift"})
    schema.curves.push_back({.name = name,
                             .type = Column::Type::fixed,
                             .unit = unit,
                             .offset = -0x1p31 * unit,
                             .listed = name == std::string_view("potential")});
  schema.trace.push_back({"drift", Column::Type::real});
  for (u32 window = 0; window <= task.windows; ++window)
    schema.marks.push_back(window_start(window, task.windows, schema.longest_time));
}

Analysis drift_analysis(const Schema& schema, u32 windows, std::vector<std::string> word_names, ExactDrift exact) {
  const auto place = [](const std::vector<Column>& columns, const char* name) {
    return static_cast<u32>(std::ranges::find(columns, name, &Column::name) - columns.begin());
  };
  const auto check = std::make_shared<const DriftCheck>(
      DriftCheck{windows, first_own_column + place(schema.record, "negative_drifts"), place(schema.curves, "potential"),
                 std::move(word_names), std::move(exact)});
  return {[check](const Cell& cell, const CellLedger& ledger, CellResult& result) {
            check->conclude(cell, ledger[Part::plain].tally, result);
          },
          [check](const Schema& /*schema*/, u64 agent, const std::vector<u32>& record, Tally& tally) {
            check->note_worst(agent, record, tally);
          }};
}

}  // namespace cogens
