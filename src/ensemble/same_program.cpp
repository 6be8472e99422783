#include "ensemble/same_program.hpp"

#include <map>

#include "ensemble/lone_agent.hpp"
#include "io/reject.hpp"

namespace cogens {

void check_same_program(const Plan& plan, const SavedStudy& saved, const std::function<void()>& tick) {
  constexpr int most_replayed = 8;  // of each learner
  std::map<Value, int> replayed;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    int& count = replayed[*plan.keys(index).find("learner")];
    if (count == most_replayed) continue;
    const CellLedger ledger = saved.state.ledger.read(index);
    for (const auto& [outcome, found] : ledger[Part::plain].tally.outcomes) {
      for (std::size_t i = 0; i < std::min<std::size_t>(2, found.examples.size()) && count < most_replayed;
           ++i, ++count) {
        const Example& example = found.examples[i];
        const std::shared_ptr<const Cell> cell = plan.load(index);
        LoneAgent agent(*cell, replay_target(saved.state.run.backend, cell->program), example.agent);
        if (digest_in(agent.finish(tick)) == example.digest) continue;
        reject(
            "{}agent {} of {} ends otherwise with this program, so the learner has changed; use the "
            "program that wrote the folder, or run the study again in a new one",
            plan.place(index), example.agent, saved.folder.string());
      }
    }
  }
}

}  // namespace cogens
