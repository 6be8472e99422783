#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "cogens/device/float_environment.hpp"
#include "cogens/run.hpp"
#include "ensemble/lone_agent.hpp"
#include "results/stored.hpp"
#include "results/tables.hpp"

namespace cogens {
namespace {

std::string cell_text(const Column& column, u32 word) {
  if (!column.labels.empty()) return csv_text(column.labels.at(word));
  // The digits that a float holds, and those of the offset in front of them.
  const int digits =
      column.offset == 0 ? 7 : 6 + static_cast<int>(std::log10(1 + std::abs(column.offset / column.unit)));
  const double value = column.decode(word);
  return std::isnan(value) ? "" : fmt::format("{:.{}g}", value, digits);
}

/// A step's events, then the state that it left. Without events, it is the agent before its first step.
std::string trace_line(const Schema& schema, LoneAgent& agent, u32 step, std::span<const u32> events) {
  std::string line = std::to_string(step);
  for (std::size_t i = 0; i < schema.trace.size(); ++i) {
    line += "," + (events.empty() ? "" : cell_text(schema.trace[i], events[i]));
  }
  const std::vector<Sums> state = schema.curves.empty() ? std::vector<Sums>() : agent.observe(step);
  for (std::size_t i = 0; i < schema.curves.size(); ++i) {
    if (schema.curves[i].listed) line += "," + cell_text(schema.curves[i], static_cast<u32>(state[i].sum));
  }
  return line + '\n';
}

/// Runs the agent a step at a time.
void write_trace(const Schema& schema, LoneAgent& agent, Trace& trace, std::ostream& csv) {
  csv << "step";
  for (const auto* columns : {&schema.trace, &schema.curves}) {
    for (const Column& column : *columns) {
      if (column.listed) csv << ',' << csv_text(column.name);
    }
  }
  csv << '\n';
  if (!schema.curves.empty()) csv << trace_line(schema, agent, 0, {});
  u32 rows = 0;
  while (agent.running() && csv) {
    agent.advance(1);
    for (std::size_t at = 0; at < trace.rows.size(); at += schema.trace.size()) {
      csv << trace_line(schema, agent, ++rows, std::span(trace.rows).subspan(at));
    }
    trace.rows.clear();
  }
}

std::vector<Picture> painted(const Schema& schema, std::span<const float> pixels) {
  std::vector<Picture> pictures;
  for (Picture picture : schema.pictures) {
    const std::size_t size = picture.width * picture.height;
    if (pixels.size() < size) break;
    picture.pixels.assign(pixels.begin(), pixels.begin() + static_cast<std::ptrdiff_t>(size));
    pictures.push_back(std::move(picture));
    pixels = pixels.subspan(size);
  }
  return pictures;
}

}  // namespace

Replay replay(const std::filesystem::path& folder, u64 agent, std::ostream& csv, u64 cell, bool with_state) {
  const DefaultFloatEnvironment environment;
  const StoredRun stored(folder);
  const Cell resolved = resolve(stored.study(cell));
  Schema schema = *resolved.schema;
  if (!with_state || resolved.program.self_paced) schema.curves.clear();  // the latter's are not by step
  const std::optional<u64> expected = stored.agent_digest(cell, resolved, agent);
  const std::optional<Target> target = replay_target(stored.backend(), resolved.program);

  // First as the ensemble ran it, without a trace.
  const std::vector<u32> whole = LoneAgent(resolved, target, agent).finish();
  const std::string name = fmt::format("agent {}", agent);
  const std::string ending =
      fmt::format("{} after {} steps", schema.outcomes[whole[outcome_column]], whole[steps_column]);
  if (expected && *expected != digest_in(whole)) {
    return {{name, Check::Status::failed,
             fmt::format("{}, with digest {:016x}, but the stored record has {:016x}; the folder was changed, or its "
                         "run was faulty",
                         ending, digest_in(whole), *expected)}};
  }
  Trace trace;
  LoneAgent traced(resolved, target, agent, &trace);
  write_trace(schema, traced, trace, csv);
  if (!csv.flush()) throw std::runtime_error("cannot write the trace");
  if (digest_in(traced.finish()) != digest_in(whole)) throw std::logic_error("tracing an agent changed it");
  const Check check =
      expected ? Check{name, Check::Status::passed, ending + ", as in its stored record"}
               : Check{name, Check::Status::skipped,
                       ending + "; not checked, since without output.agents only the examples' records are stored"};
  return {check, painted(schema, trace.pixels)};
}

}  // namespace cogens
