#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "cogens/numerics/float_environment.hpp"
#include "cogens/run.hpp"
#include "cpu/host_engine.hpp"
#include "ensemble/backend.hpp"
#include "reference/program.hpp"
#include "results/stored.hpp"

namespace cogens {
namespace {

/// The records of the agent when it is run as the ensemble ran it, without a trace.
Records run_whole(HostEngine& engine, u64 agent, u32 horizon) {
  constexpr u64 pass_steps = 4096;
  engine.start(agent, 1);
  for (u64 step = 0, running = 1; running > 0 && step < horizon; step += pass_steps) {
    running = engine.advance(1, {static_cast<u32>(step), static_cast<u32>(std::min<u64>(step + pass_steps, horizon))});
  }
  return engine.finish(1, horizon, true);
}

u64 hash_of(const Records& records) {
  return u64{records.words.back()} << 32 | records.words[records.words.size() - 2];
}

/// Those that a float holds, and those of the offset in front of them.
int digits(const Column& column) {
  return column.offset == 0 ? 7 : 6 + static_cast<int>(std::log10(1 + std::abs(column.offset / column.unit)));
}

/// Row 0 is the agent before its first step. The later ones have a step's events, then the state that it left.
void write_trace(const Model& model, HostEngine& engine, u32 steps, std::ostream& csv) {
  std::string line = "step";
  for (const auto* columns : {&model.trace, &model.curves}) {
    for (const Column& column : *columns) line += "," + column.name;
  }
  csv << line << '\n';
  for (u64 step = 0; step <= steps && csv; ++step) {
    line = std::to_string(step);
    const std::vector<u32> events = step == 0 ? std::vector<u32>{} : engine.trace(static_cast<u32>(step - 1));
    for (std::size_t i = 0; i < model.trace.size(); ++i) {
      const Column& column = model.trace[i];
      line += events.empty() ? "," : fmt::format(",{:.{}g}", column.decode(events[i]), digits(column));
    }
    const Observation state = engine.observe(1, 1, static_cast<u32>(step));
    for (std::size_t i = 0; i < model.curves.size(); ++i) {
      line += fmt::format(",{:.7g}", model.curves[i].decode(static_cast<u32>(state.running[i].sum)));
    }
    csv << line << '\n';
  }
}

}  // namespace

Check replay(const std::filesystem::path& folder, u64 agent, std::ostream& csv) {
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
    return {
        name, Check::Status::failed,
        fmt::format(
            "{}, with digest {:016x}, but the stored record has {:016x}; the folder was changed, or its run was faulty",
            ending, hash_of(whole), *expected)};
  }
  engine.start(agent, 1);
  write_trace(model, engine, whole.words[steps_column], csv);
  if (!csv.flush()) throw std::runtime_error("cannot write the trace");
  if (hash_of(engine.finish(1, model.horizon, true)) != hash_of(whole))
    throw std::logic_error("tracing an agent changed it");
  if (expected) return {name, Check::Status::passed, ending + ", as in its stored record"};
  return {name, Check::Status::skipped,
          ending + "; not checked, since without output.agents only the examples' records are stored"};
}

}  // namespace cogens
