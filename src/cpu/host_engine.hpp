// The engine of one CPU thread.
#pragma once

#include <functional>
#include <span>

#include "cogens/engine.hpp"
#include "cogens/learner.hpp"

namespace cogens {

/// What makes a pass over agents on the host: compiled kernels, or the reference.
struct HostProgram {
  std::function<void(Phase, const Pass&)> run;
  u32 slot_rows;
};

/// Any target but CUDA.
HostProgram compiled_program(const Model& model, Target target);

class HostEngine final : public Engine {
 public:
  HostEngine(const EngineSpec& spec, HostProgram program);

  void start(u64 first_agent, u32 from, u32 to) override;
  u32 advance(u32 running, Steps steps) override;
  Observation observe(u32 running, u32 watched, u32 step) override;
  std::vector<Scaled> split(u32 count, const Stage& stage) override;
  Records finish(u32 count, u32 horizon, bool with_words) override;

  /// From now on a batch of one agent, on the portable target or the reference, adds what it does to `trace`.
  void trace_into(Trace& trace) { trace_ = &trace; }

 private:
  void run(Phase phase, u32 count, Steps steps = {}, u32 position = 0);
  [[nodiscard]] std::span<const u32> column(u32 index, u32 count) const;

  EngineSpec spec_;
  HostProgram program_;
  u64 first_agent_ = 0;
  Trace* trace_ = nullptr;
  std::vector<Row> pool_;
  std::vector<u32> queue_, stopped_, out_, anchors_;
};

}  // namespace cogens
