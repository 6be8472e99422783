#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "cogens/numerics/float_environment.hpp"
#include "cogens/run.hpp"
#include "cogens/trace.hpp"
#include "cpu/host_engine.hpp"
#include "ensemble/batch.hpp"
#include "results/stored.hpp"
#include "results/tables.hpp"

namespace cogens {
namespace {

/// An engine with one agent.
class LoneAgent {
 public:
  LoneAgent(const Cell& cell, std::optional<Target> target, u64 agent, Trace* trace = nullptr)
      : horizon_(cell.model.horizon), program_(program_of(cell, Part::plain, target)) {
    engine_.load({shape_of(cell.model, program_.kernels), {segment_of(cell, program_, agent, 1)}});
    if (trace != nullptr) engine_.trace_into(*trace);
    engine_.run(Phase::start, {{.count = 1, .scan = {.round = scan(Scan::Before::start)}}});
  }

  [[nodiscard]] bool running() const { return running_ && step_ < horizon_; }

  void advance(u32 steps) {
    scan(Scan::Before::step);
    const u32 from = std::exchange(step_, program_.scans.reach(step_, step_ + std::min(steps, horizon_ - step_)));
    running_ = engine_.advance({{1, {from, step_}}}).front() > 0;
  }

  std::vector<Sums> observe(u32 step) { return engine_.observe({{1, {step, step}, 1}}).front().running; }

  Records finish() {
    scan(Scan::Before::finish);
    return engine_.finish({{1, {horizon_, horizon_}}}, true).front();
  }

 private:
  /// Returns the number of rounds.
  u32 scan(Scan::Before before) {
    const u32 rounds = program_.scans.rounds(before, step_);
    for (u32 round = 0; round < rounds; ++round) {
      const Scan whole{before, round, {0, program_.scans.points}};
      engine_.run(Phase::scan, {{.count = 1, .steps = {step_, step_}, .scan = whole}});
    }
    return rounds;
  }

  u32 horizon_, step_ = 0;
  bool running_ = true;
  Program program_;
  HostEngine engine_;
};

u64 hash_of(const Records& records) {
  return u64{records.words.back()} << 32 | records.words[records.words.size() - 2];
}

std::string cell_text(const Column& column, u32 word) {
  if (!column.labels.empty()) return csv_text(column.labels.at(word));
  // The digits that a float holds, and those of the offset in front of them.
  const int digits =
      column.offset == 0 ? 7 : 6 + static_cast<int>(std::log10(1 + std::abs(column.offset / column.unit)));
  const double value = column.decode(word);
  return std::isnan(value) ? "" : fmt::format("{:.{}g}", value, digits);
}

/// A step's events, then the state that it left. Without events, it is the agent before its first step.
std::string trace_line(const Model& model, LoneAgent& agent, u32 step, std::span<const u32> events) {
  std::string line = std::to_string(step);
  for (std::size_t i = 0; i < model.trace.size(); ++i) {
    line += "," + (events.empty() ? "" : cell_text(model.trace[i], events[i]));
  }
  const std::vector<Sums> state = agent.observe(step);
  for (std::size_t i = 0; i < model.curves.size(); ++i) {
    if (model.curves[i].listed) line += "," + cell_text(model.curves[i], static_cast<u32>(state[i].sum));
  }
  return line + '\n';
}

/// Runs the agent a step at a time.
void write_trace(const Model& model, LoneAgent& agent, Trace& trace, std::ostream& csv) {
  csv << "step";
  for (const auto* columns : {&model.trace, &model.curves}) {
    for (const Column& column : *columns) {
      if (column.listed) csv << ',' << csv_text(column.name);
    }
  }
  csv << '\n';
  if (!model.curves.empty()) csv << trace_line(model, agent, 0, {});
  u32 rows = 0;
  while (agent.running() && csv) {
    agent.advance(1);
    for (std::size_t at = 0; at < trace.rows.size(); at += model.trace.size()) {
      csv << trace_line(model, agent, ++rows, std::span(trace.rows).subspan(at));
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

Replay replay(const std::filesystem::path& folder, u64 agent, std::ostream& csv, u64 cell) {
  const DefaultFloatEnvironment environment;
  const StoredRun stored(folder);
  const Cell resolved = resolve(stored.study(cell));
  const Model& model = resolved.model;
  const std::optional<u64> expected = stored.agent_digest(cell, resolved, agent);
  const bool on_reference = stored.backend() == "reference" || !model.only_reference.empty();
  const std::optional<Target> target = on_reference ? std::nullopt : std::optional(Target::portable);

  // First as the ensemble ran it, without a trace.
  LoneAgent untraced(resolved, target, agent);
  while (untraced.running()) untraced.advance(4096);
  const Records whole = untraced.finish();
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
  LoneAgent traced(resolved, target, agent, &trace);
  write_trace(model, traced, trace, csv);
  if (!csv.flush()) throw std::runtime_error("cannot write the trace");
  if (hash_of(traced.finish()) != hash_of(whole)) throw std::logic_error("tracing an agent changed it");
  const Check check =
      expected ? Check{name, Check::Status::passed, ending + ", as in its stored record"}
               : Check{name, Check::Status::skipped,
                       ending + "; not checked, since without output.agents only the examples' records are stored"};
  return {check, painted(model, trace.pixels)};
}

}  // namespace cogens
