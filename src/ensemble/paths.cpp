#include "ensemble/paths.hpp"

#include "cogens/device/float_environment.hpp"
#include "ensemble/lone_agent.hpp"
#include "ensemble/runner.hpp"

namespace cogens {
namespace {

AgentPath path_of(const Cell& cell, std::optional<Target> target, u64 number, u32 every) {
  constexpr u64 marks_between_doublings = 512;
  const DefaultFloatEnvironment environment;
  LoneAgent agent(cell, target, number);
  AgentPath path;
  for (u64 mark = 0, next = 0;; ++mark, next += u64{every} << mark / marks_between_doublings) {
    while (agent.running() && agent.step() < next) {
      agent.advance(static_cast<u32>(std::min<u64>(next - agent.step(), 4096)));
      allow_stopping();
    }
    const std::vector<Sums> state = agent.observe(agent.step());
    for (std::size_t i = 0; i < cell.schema->curves.size(); ++i) {
      const Column& column = cell.schema->curves[i];
      path.curves[column.name].push_back(column.decode(static_cast<u32>(state[i].sum)));
    }
    if (!agent.running()) break;
  }
  path.outcome = cell.schema->outcomes[agent.finish()[outcome_column]];
  return path;
}

}  // namespace

std::vector<AgentPath> paths_of(const Study& study, const std::vector<u64>& agents, u32 every, const Options& options) {
  const DefaultFloatEnvironment environment;
  const Cell cell = resolve(study);
  std::vector<AgentPath> paths(agents.size());
  parallel_for(agents.size(), host_threads(options), [&](std::size_t i) {
    paths[i] = path_of(cell, replay_target(options.backend, cell.program), agents[i], every);
  });
  return paths;
}

}  // namespace cogens
