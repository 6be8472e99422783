#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "cogens/numerics/float_environment.hpp"
#include "cogens/run.hpp"
#include "cogens/trace.hpp"
#include "cpu/host_engine.hpp"
#include "ensemble/backend.hpp"
#include "reference/program.hpp"
#include "results/stored.hpp"

namespace cogens {
namespace {

/// The records of the agent when it is run as the ensemble ran it, without a trace.
Records run_whole(HostEngine& engine, u64 agent, u32 horizon) {
  constexpr u64 pass_steps = 4096;
  engine.start(agent, 0, 1);
  for (u64 step = 0, running = 1; running > 0 && step < horizon; step += pass_steps) {
    running = engine.advance(1, {static_cast<u32>(step), static_cast<u32>(std::min<u64>(step + pass_steps, horizon))});
  }
  return engine.finish(1, horizon, true);
}

u64 hash_of(const Records& records) {
  return u64{records.words.back()} << 32 | records.words[records.words.size() - 2];
}

std::string cell_text(const Column& column, u32 word) {
  if (!column.labels.empty()) return column.labels.at(word);
  // The digits that a float holds, and those of the offset in front of them.
  const int digits =
      column.offset == 0 ? 7 : 6 + static_cast<int>(std::log10(1 + std::abs(column.offset / column.unit)));
  const double value = column.decode(word);
  return std::isnan(value) ? "" : fmt::format("{:.{}g}", value, digits);
}

/// A step's events, then the state that it left. Without events, it is the agent before its first step.
std::string trace_line(const Model& model, HostEngine& engine, u32 step, std::span<const u32> events) {
  std::string line = std::to_string(step);
  for (std::size_t i = 0; i < model.trace.size(); ++i) {
    line += "," + (events.empty() ? "" : cell_text(model.trace[i], events[i]));
  }
  const Observation state = engine.observe(1, 1, step);
  for (std::size_t i = 0; i < model.curves.size(); ++i) {
    if (model.curves[i].listed) line += "," + cell_text(model.curves[i], static_cast<u32>(state.running[i].sum));
  }
  return line + '\n';
}

/// Runs the agent a step at a time.
void write_trace(const Model& model, HostEngine& engine, u64 agent, Trace& trace, std::ostream& csv) {
  csv << "step";
  for (const auto* columns : {&model.trace, &model.curves}) {
    for (const Column& column : *columns) {
      if (column.listed) csv << ',' << column.name;
    }
  }
  csv << '\n';
  engine.trace_into(trace);
  engine.start(agent, 0, 1);
  if (!model.curves.empty()) csv << trace_line(model, engine, 0, {});
  u32 rows = 0;
  for (u32 step = 0, running = 1; running > 0 && step < model.horizon && csv; ++step) {
    running = engine.advance(1, {step, step + 1});
    for (std::size_t at = 0; at < trace.rows.size(); at += model.trace.size()) {
      csv << trace_line(model, engine, ++rows, std::span(trace.rows).subspan(at));
    }
    trace.rows.clear();
  }
}

std::vector<Picture> painted(const Model& model, std::span<const float> pixels) {
  std::vector<Picture> pictures;
  for (Picture picture : model.pictures) {
    const std::size_t size = picture.width * picture.height;
    if (pixels.size() < size) break;
    picture.pixels.assign(pixels.begin(), pixels.begin() + static_cast<std::ptrdiff_t>(size));
    pictures.push_back(std::move(picture));
    pixels = pixels.subspan(size);
  }
  return pictures;
}

}  // namespace

Replay replay(const std::filesystem::path& folder, u64 agent, std::ostream& csv) {
  const DefaultFloatEnvironment environment;
  const StoredRun stored(folder);
  const Cell cell = resolve(stored.study());
  const Model& model = cell.model;
  if (agent < cell.first_agent || agent - cell.first_agent >= stored.agents()) {
    throw InputError(fmt::format("{} has no agent {}; choose one of its {} agents, which start at {}", folder.string(),
                                 agent, stored.agents(), cell.first_agent));
  }
  const std::optional<u64> expected = stored.agent_digest(cell, agent);

  HostEngine engine(engine_spec(cell, 1), stored.backend() == "reference" ? reference::program(model)
                                                                          : compiled_program(model, Target::portable));
  const Records whole = run_whole(engine, agent, model.horizon);
  const std::string name = fmt::format("agent {}", agent);
  const std::string ending =
      fmt::format("{} after {} steps", model.outcomes[whole.words[outcome_column]], whole.words[steps_column]);
  if (expected && *expected != hash_of(whole)) {
    return {{name, Check::Status::failed,
             fmt::format("{}, with digest {:016x}, but the stored record has {:016x}; the folder was changed, or its "
                         "run was faulty",
                         ending, hash_of(whole), *expected)}};
  }
  Trace trace;
  write_trace(model, engine, agent, trace, csv);
  if (!csv.flush()) throw std::runtime_error("cannot write the trace");
  if (hash_of(engine.finish(1, model.horizon, true)) != hash_of(whole))
    throw std::logic_error("tracing an agent changed it");
  const Check check =
      expected ? Check{name, Check::Status::passed, ending + ", as in its stored record"}
               : Check{name, Check::Status::skipped,
                       ending + "; not checked, since without output.agents only the examples' records are stored"};
  return {check, painted(model, trace.pixels)};
}

}  // namespace cogens
