#include "backends/reference.hpp"

#include <span>

#include "cogens/device/trace.hpp"

namespace cogens::reference {
namespace {

using StepTracer = Tracer<ScalarLanes, OptionalReplay>;

class Agents {
 public:
  explicit Agents(const Cell& cell) : cell_(cell) {}

  void run(PassKind kind, const Pass& pass) {
    if (kind == PassKind::start) agents_.resize(pass.stride);
    for (u32 position = 0; position < pass.count; ++position) {
      const u32 slot = pass.queue[position];
      const u64 number = pass.first_agent + slot;
      std::unique_ptr<ReferenceAgent>& agent = agents_[slot];
      ColumnWriter<ScalarLanes> out{pass.out + position, pass.stride};
      StepTracer tracer({pass.trace}, pass.trial_plan, pass.trials, slot);
      switch (kind) {
        case PassKind::scan:  // a reference agent goes over its points by itself
          break;
        case PassKind::start:  // it also knows its later phases
          if (pass.steps.from == 0) agent = cell_.program.reference(number);
          break;
        case PassKind::advance:
          for (u32 n = pass.steps.from; n < pass.steps.to && agent->running(); ++n) step(*agent, n, tracer);
          out.put(agent->running() ? 1 : 0);
          break;
        case PassKind::observe:
          put(cell_.schema->curves, agent->observe(pass.steps.from), out);
          tracer.record_curves(pass.steps.from, pass.out + position, pass.stride);
          break;
        case PassKind::finish:
          finish(*agent, number, out);
          break;
      }
    }
  }

 private:
  static double figure(const Figures& figures, const std::string& name) {
    if (!figures.contains(name)) throw std::logic_error("the reference gives no value for the column " + name);
    return figures.at(name);
  }

  static u32 word_of(const Column& column, const Figures& figures) {
    const bool counts = column.among.empty() || figure(figures, column.among) != 0;
    return counts ? column.encode(figure(figures, column.name)) : 0;
  }

  static void put(std::span<const Column> columns, const Figures& figures, ColumnWriter<ScalarLanes>& out) {
    for (const Column& column : columns) out.put(word_of(column, figures));
  }

  void step(ReferenceAgent& agent, u32 n, StepTracer& tracer) const {
    ReferenceTrace events;
    agent.step(n, tracer.listening() ? &events : nullptr);
    if (!tracer.begin(n)) return;
    for (std::size_t i = 0; i < cell_.schema->trace.size(); ++i)
      tracer.put(cell_.schema->trace[i].encode(events.row.at(i)));
    for (const double pixel : events.pixels) tracer.paint(static_cast<float>(pixel));
    for (const double weight : events.hidden) tracer.reveal(static_cast<float>(weight));
  }

  void finish(const ReferenceAgent& agent, u64 number, ColumnWriter<ScalarLanes> out) const {
    const Figures figures = agent.record();
    const auto word = [&](const char* name) { return static_cast<u32>(figure(figures, name)); };
    RecordWriter<ScalarLanes> record{out, Hash<u32>({static_cast<u32>(number >> 32), static_cast<u32>(number)})};
    record.put_outcome(word(cell_.schema->judged_at_end ? "first_passed" : "outcome"), word("outcome"));
    record.put(word("time"));
    record.put(word("steps"));
    for (const Column& column : cell_.schema->record) {
      if (column.hashed) record.hash(word_of(column, figures));
      record.put_unhashed(word_of(column, figures));
    }
    record.close();
  }

  const Cell& cell_;
  std::vector<std::unique_ptr<ReferenceAgent>> agents_;
};

/// An engine copies the parameters, so they only point to the agents.
struct Params {
  Agents* agents;
};

void run(PassKind kind, const Launch& launch) { launch.params<Params>(0).agents->run(kind, *launch.host.passes); }

}  // namespace

BoundProgram bind(const Cell& cell) {
  struct Owner {
    Agents agents;
    Params params{&agents};

    explicit Owner(const Cell& of) : agents(of) {}
  };
  const auto owner = std::make_shared<Owner>(cell);
  return {{&run, sizeof(Params), 0, 0, 1}, {owner, &owner->params}};
}

}  // namespace cogens::reference
