// A Gaussian random walk, which uses what the example rule does not: a random start, a state of several numbers, every
// kind of key, and a range with negative values that an agent can leave.
#pragma once

#include "cogens/rule.hpp"

namespace cogens::rules {

struct Walk {
  static constexpr auto name = "walk";
  static constexpr auto description = "A Gaussian random walk";
  static constexpr u32 horizon = 25;

  float drift, limit;
  u32 goal;
  bool broken;

  void keys(auto& key) {
    key(drift, "walk.drift", -0.5, -10, 10, "The mean of a step.");
    key(limit, "walk.limit", 100, 0, 1000, "The range of the position.");
    key(goal, "walk.goal", 1000, 1, 1000, "The steps after which an agent is done.");
    key(broken, "walk.broken", false, "Whether the third step gives NaN.");
  }

  template <class F>
  struct State {
    F x;
    Array<F, 2> clocks;
  };

  template <class F>
  COGENS_INLINE void start(State<F>& agent, F u) const {
    agent.x = 2 * u;
  }

  template <class F>
  COGENS_INLINE void step(State<F>& agent, F u, F v) const {
    agent.x = agent.x + drift + standard_normal(u, v);
    agent.clocks[0] = agent.clocks[0] + 1;
    agent.clocks[1] = square_root(2 - agent.clocks[0]);
    if (broken) agent.x = agent.x + 0 * agent.clocks[1];
  }

  template <class F>
  COGENS_INLINE void outcomes(const State<F>& agent, auto& outcome) const {
    outcome("done", to_float(goal - 1) < agent.clocks[0]);
    outcome("done_too", to_float(goal - 1) < agent.clocks[0]);
  }

  template <class F>
  COGENS_INLINE void curves(const State<F>& agent, auto& curve) const {
    curve("x", agent.x, -limit, limit);
  }
};

}  // namespace cogens::rules
