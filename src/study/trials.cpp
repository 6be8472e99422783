#include "study/trials.hpp"

#include <algorithm>

#include "io/reject.hpp"

namespace cogens {
namespace {

constexpr std::size_t recordable = 64;  // of the trace's columns, and of the curves

/// The column's bit, or 0 if there is none of this name.
u64 bit_of(const std::vector<Column>& columns, const std::string& name, std::vector<std::string>& choices) {
  for (std::size_t i = 0; i < std::min(columns.size(), recordable); ++i) {
    if (!columns[i].listed) continue;
    if (columns[i].name == name) return u64{1} << i;
    choices.push_back(columns[i].name);
  }
  return 0;
}

}  // namespace

std::vector<Key> trial_keys() {
  // clang-format off
  return {
      {"output.trials", Key::Type::names, {}, "Columns of `cogens replay` to record for every agent and step, in trials.npy."},
      Key::integer("output.max_trials", {}, 1, max_horizon, "The first steps, of which those are recorded.").noting("all; only with output.trials"),
  };
  // clang-format on
}

TrialPlan read_trial_plan(Settings& settings, const Schema& schema, const Program& program) {
  if (!wants_trials(settings)) return {};
  const auto names = settings.get<std::vector<std::string>>("output.trials");
  if (names.empty()) return {};
  TrialPlan plan;
  for (const std::string& name : names) {
    std::vector<std::string> choices;
    const u64 traced = bit_of(schema.trace, name, choices);
    const u64 observed = traced != 0 || program.self_paced ? 0 : bit_of(schema.curves, name, choices);
    if ((traced | observed) == 0)
      settings.refuse("output.trials",
                      fmt::format(", but there is no column {:.100}; choose from {}", name, fmt::join(choices, ", ")));
    plan.traced |= traced;
    plan.observed |= observed;
  }
  const std::int64_t all = program.self_paced ? schema.trace_rows : program.horizon;
  plan.steps = static_cast<u32>(std::min(all, settings.get("output.max_trials", all)));
  if (u64{plan.steps} * plan.columns() > max_trial_words) {
    settings.refuse(
        "output.trials",
        fmt::format(", for {} steps, and an agent can record {} values; set output.max_trials to {} or less",
                    plan.steps, max_trial_words, max_trial_words / plan.columns()));
  }
  return plan;
}

std::vector<Column> trial_columns(const Schema& schema, const TrialPlan& plan) {
  std::vector<Column> columns;
  for (u64 left = plan.traced; left != 0; left &= left - 1) columns.push_back(schema.trace[lowest_bit(left)]);
  for (u64 left = plan.observed; left != 0; left &= left - 1) columns.push_back(schema.curves[lowest_bit(left)]);
  return columns;
}

}  // namespace cogens
