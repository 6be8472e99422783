// One agent on the CPU, outside any ensemble.
#pragma once

#include "backends/host_engine.hpp"
#include "cogens/device/trace.hpp"
#include "ensemble/batch.hpp"

namespace cogens {

/// Where an agent that was run on a backend gives the same bits again: the portable target, or else the reference.
inline std::optional<Target> replay_target(const std::string& backend, const Program& program) {
  return backend == "reference" || !program.only_reference.empty() ? std::nullopt : std::optional(Target::portable);
}

class LoneAgent {
 public:
  /// It runs on `target`, or on the reference if there is none. The cell, and any trace, must outlive it.
  LoneAgent(const Cell& cell, std::optional<Target> target, u64 agent, Trace* trace = nullptr);

  [[nodiscard]] bool running() const { return running_ && step_ < cell_.program.horizon; }
  [[nodiscard]] u32 step() const { return step_; }
  /// Takes at most this many steps.
  void advance(u32 steps);
  std::vector<Sums> observe(u32 step);
  /// Takes the remaining steps, and returns the record. `tick` is called now and then.
  std::vector<u32> finish(const std::function<void()>& tick = {});

 private:
  void start();
  void change_task();
  [[nodiscard]] u32 end_of_phase() const;

  /// Returns the number of rounds.
  u32 scan(Scan::Before before);

  const Cell& cell_;
  u64 agent_;
  u32 step_ = 0;
  bool running_ = true;
  BoundProgram bound_;
  HostEngine engine_;
};

}  // namespace cogens
