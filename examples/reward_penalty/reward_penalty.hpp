// Linear reward-penalty on a two-armed Bernoulli bandit: Bush and Mosteller, Stochastic Models for Learning (1955).
//
// The agent pulls arm 0 with probability p, and otherwise arm 1. The probability q of the arm that it pulled becomes
//
//   q + a (1 - q)   after a reward,
//   q - b q         after none.
//
// With a = b, the mean of p tends to c1 / (c0 + c1), where c is an arm's chance of no reward.
#pragma once

#include <cogens/rule.hpp>

namespace cogens::rules {

struct RewardPenalty {
  static constexpr auto name = "reward-penalty";
  static constexpr auto description = "Linear reward-penalty on a two-armed Bernoulli bandit";
  static constexpr u32 horizon = 10'000;

  Array<float, 2> means;
  float initial, a, b, threshold;

  // The member, its key, its default, its least and greatest values, and its meaning.
  void keys(auto& key) {
    key(means, "bandit.means", {0.8, 0.6}, 0, 1, "Each arm's chance of a reward.");
    key(initial, "bandit.initial", 0.5, 0, 1, "The starting probability of arm 0.");
    key(a, "learning.reward", 0.05, 0, 1, "The rate a, after a reward.");
    key(b, "learning.penalty", 0.005, 0, 1, "The rate b, after none.");
    key(threshold, "stop.threshold", 0.99, 0.5, 0.99999, "An agent has chosen an arm whose probability exceeds this.");
  }

  // F is a float on a GPU, and a pack of floats, one for each of several agents, on a CPU.
  template <class F>
  struct State {
    F p;
  };

  template <class F>
  COGENS_INLINE void start(State<F>& agent) const {
    agent.p = initial;
  }

  // Each argument after the state is a new random number, uniform on (0, 1).
  template <class F>
  COGENS_INLINE void step(State<F>& agent, F choice, F luck) const {
    const auto pulls_0 = choice < agent.p;
    const auto rewarded = luck < select(pulls_0, F(means[0]), F(means[1]));
    const F pulled = select(pulls_0, F(1), F(0));  // p, were the agent certain of this arm
    const F change = select(rewarded, a * (pulled - agent.p), b * (1 - pulled - agent.p));
    agent.p = agent.p + change;
  }

  // A name, when an agent has reached it, and whether it is the right one.
  template <class F>
  COGENS_INLINE void outcomes(const State<F>& agent, auto& outcome) const {
    outcome("0", threshold < agent.p, means[0] >= means[1]);
    outcome("1", threshold < 1 - agent.p, means[1] >= means[0]);
  }

  // A name, a value, and its least and greatest.
  template <class F>
  COGENS_INLINE void curves(const State<F>& agent, auto& curve) const {
    curve("p_0", agent.p, 0, 1);
    curve("reward", agent.p * means[0] + (1 - agent.p) * means[1], 0, 1);
  }
};

}  // namespace cogens::rules
