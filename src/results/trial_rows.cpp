#include "results/trial_rows.hpp"

#include <algorithm>
#include <numeric>

#include "io/npy_header.hpp"
#include "io/reject.hpp"
#include "io/text.hpp"
#include "study/trials.hpp"

namespace cogens {
namespace {

constexpr u32 no_value = ~0U;  // both -1 and a NaN

bool is_whole(const Column& column) { return column.type == Column::Type::label; }

/// Converts one column of an agent's trials, whose words are `stride` apart.
void convert(const Column& column, std::span<u32> words, std::size_t stride) {
  const auto each = [&](const auto& value_of) {
    for (std::size_t at = 0; at < words.size(); at += stride) {
      const auto value = static_cast<float>(column.offset + column.unit * value_of(words[at]));
      words[at] = std::isnan(value) ? no_value : to_bits(value);  // processors differ in a NaN's bits
    }
  };
  if (column.type == Column::Type::real) {
    each([](u32 word) { return double{from_bits(word)}; });
  } else if (!is_whole(column)) {
    each([](u32 word) { return static_cast<double>(word); });
  }
}

}  // namespace

u64 complete_trials(const Cell& cell, std::span<const u32> steps, std::span<u32> trials) {
  const std::vector<Column> columns = trial_columns(*cell.schema, cell.trials);
  u64 sum = 0;
  for (std::size_t agent = 0; agent < steps.size(); ++agent) {
    const std::span<u32> own = trials.subspan(agent * cell.trials.words(), cell.trials.words());
    const std::size_t taken = std::min(steps[agent], cell.trials.steps) * columns.size();
    for (std::size_t i = 0; i < columns.size() && taken > 0; ++i)
      convert(columns[i], own.subspan(i, taken - i), columns.size());
    std::ranges::fill(own.subspan(taken), no_value);
    sum = std::accumulate(own.begin(), own.end(), sum);
  }
  return sum;
}

TrialFormat::TrialFormat(const Plan& plan)
    : columns_(trial_columns(*plan.outline(0).schema, plan.outline(0).trials)), steps_(plan.outline(0).trials.steps) {}

std::string TrialFormat::npy_header(u64 agents) const {
  std::vector<std::pair<std::string, std::string>> fields;
  fields.reserve(columns_.size());
  for (const Column& column : columns_) fields.emplace_back(column.name, is_whole(column) ? "<i4" : "<f4");
  return npy_header_of(fields, fmt::format("({:<20}, {})", agents, steps_));
}

TrialsInfo TrialFormat::info(const Ledger& ledger) const {
  TrialsInfo found{{}, steps_, 0};
  for (const Column& column : columns_) found.columns.push_back(column.name);
  for (std::size_t cell = 0; cell < ledger.size(); ++cell)
    found.checksum += ledger.read(cell)[Part::plain].tally.trial_sum;
  return found;
}

std::string TrialFormat::description(double agents) const {
  return fmt::format("trials.npy takes {}, for {} agents by {} steps of {}",
                     with_prefix(agents * static_cast<double>(row_bytes()), "B"), grouped(static_cast<u64>(agents)),
                     grouped(steps_), fmt::join(info({}).columns, ", "));
}

}  // namespace cogens
