#include "reference/program.hpp"

#include <span>

#include "cogens/trace.hpp"

namespace cogens::reference {
namespace {

class Agents {
 public:
  explicit Agents(const Model& model) : model_(model) {}

  void run(Phase phase, const Pass& pass) {
    if (phase == Phase::start) agents_.resize(pass.stride);
    for (u32 position = 0; position < pass.count; ++position) {
      const u32 slot = pass.queue[position];
      const u64 number = pass.first_agent + slot;
      std::unique_ptr<ReferenceAgent>& agent = agents_[slot];
      ColumnWriter<ScalarLanes> out{pass.out + position, pass.stride};
      switch (phase) {
        case Phase::scan:  // a reference agent goes over its points by itself
          break;
        case Phase::start:
          agent = model_.reference(number);
          break;
        case Phase::advance:
          for (u32 n = pass.steps.from; n < pass.steps.to && agent->running(); ++n) step(*agent, n, pass.trace);
          out.put(agent->running() ? 1 : 0);
          break;
        case Phase::observe:
          put(model_.curves, agent->observe(pass.steps.from), out);
          break;
        case Phase::finish:
          finish(*agent, number, out);
          break;
      }
    }
  }

 private:
  template <class Out>
  static void put(std::span<const Column> columns, std::span<const double> values, Out& out) {
    for (std::size_t i = 0; i < columns.size(); ++i) out.put(columns[i].encode(values[i]));
  }

  void step(ReferenceAgent& agent, u32 n, Trace* trace) const {
    ReferenceTrace events;
    agent.step(n, trace == nullptr ? nullptr : &events);
    if (trace == nullptr) return;
    put(model_.trace, events.row, *trace);
    for (const double pixel : events.pixels) trace->paint(static_cast<float>(pixel));
    for (const double weight : events.hidden) trace->reveal(static_cast<float>(weight));
  }

  void finish(const ReferenceAgent& agent, u64 number, ColumnWriter<ScalarLanes> out) const {
    const std::vector<double> values = agent.record();
    RecordWriter<ScalarLanes> record{out, Hash<u32>({static_cast<u32>(number >> 32), static_cast<u32>(number)})};
    const std::size_t hashed = model_.record.size() - (model_.judged_at_end ? 1 : 0);
    const auto last = static_cast<u32>(values[outcome_column]);
    const u32 first_passed = model_.judged_at_end ? static_cast<u32>(values.back()) : last;
    record.put_outcome(first_passed, last);
    for (std::size_t i = time_column; i < first_own_column; ++i) record.put(static_cast<u32>(values[i]));
    put(std::span(model_.record).first(hashed), std::span(values).subspan(first_own_column), record);
    if (model_.judged_at_end) record.put_first_passed(first_passed);
    record.close();
  }

  const Model& model_;
  std::vector<std::unique_ptr<ReferenceAgent>> agents_;
};

/// An engine copies the parameters, so they only point to the agents.
struct Params {
  Agents* agents;
};

void run(Phase phase, const Launch& launch) { launch.params<Params>(0).agents->run(phase, *launch.host.passes); }

}  // namespace

Program program(const Model& model) {
  struct Owner {
    Agents agents;
    Params params{&agents};

    explicit Owner(const Model& of) : agents(of) {}
  };
  const auto owner = std::make_shared<Owner>(model);
  return {{&run, sizeof(Params), 0, 1}, {owner, &owner->params}};
}

}  // namespace cogens::reference
