#include "ensemble/lone_agent.hpp"

namespace cogens {

LoneAgent::LoneAgent(const Cell& cell, std::optional<Target> target, u64 agent, Trace* trace)
    : cell_(cell), agent_(agent), bound_(bind_program(cell, Part::plain, target)) {
  Signature signature = signature_of(cell, Part::plain, bound_.kernels);
  signature.trials = {};
  engine_.load({signature, {segment_of(cell, bound_, agent, 1)}});
  if (trace != nullptr) engine_.trace_into(*trace);
  start();
}

void LoneAgent::start() {
  engine_.run(PassKind::start, {{.count = 1, .steps = {step_, step_}, .scan = {.round = scan(Scan::Before::start)}}});
}

u32 LoneAgent::end_of_phase() const {
  return std::min(cell_.program.horizon, bound_.later_tasks.empty() ? ~0U : bound_.later_tasks.front().start);
}

void LoneAgent::change_task() {
  const Task& task = bound_.later_tasks.front();
  engine_.set_task(0, task.params.get(), task.first_row);
  bound_.later_tasks = bound_.later_tasks.subspan(1);
  step_ = task.start;
  start();
}

void LoneAgent::advance(u32 steps) {
  if (step_ == end_of_phase()) change_task();
  scan(Scan::Before::step);
  const u32 from = std::exchange(step_, bound_.scans.reach(step_, step_ + std::min(steps, end_of_phase() - step_)));
  engine_.advance({{1, {from, step_}}}, [&](const std::vector<Advanced>& told) { running_ = told[0].running > 0; });
}

std::vector<Sums> LoneAgent::observe(u32 step) {
  std::vector<Sums> sums;
  engine_.observe({{1, {step, step}}},
                  [&](const std::vector<Observation>& told) { sums = running_ ? told[0].running : told[0].stopped; });
  return sums;
}

std::vector<u32> LoneAgent::finish(const std::function<void()>& tick) {
  while (running()) {
    advance(4096);
    if (tick) tick();
  }
  while (end_of_phase() < cell_.program.horizon) change_task();  // for an agent that has failed
  scan(Scan::Before::finish);
  std::vector<u32> record = engine_.finish({{1, {cell_.program.horizon, cell_.program.horizon}}}, true).front().words;
  if (cell_.program.judge) record[outcome_column] = cell_.program.judge(agent_, record);
  return record;
}

u32 LoneAgent::scan(Scan::Before before) {
  const u32 rounds = bound_.scans.rounds(before, step_);
  for (u32 round = 0; round < rounds; ++round) {
    const Scan whole{before, round, {0, bound_.scans.points}};
    engine_.run(PassKind::scan, {{.count = 1, .steps = {step_, step_}, .scan = whole}});
  }
  return rounds;
}

}  // namespace cogens
