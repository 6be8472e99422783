// A rule's Learner and Model, which the host gathers by calling its `keys`, `outcomes` and `curves`.
#pragma once

#include <span>

#include "cogens/learner.hpp"
#include "cogens/rule.hpp"

namespace cogens {

/// What a rule's `keys` is given. It lists them and, if it has settings, fills in the rule's members.
class RuleKeys {
 public:
  explicit RuleKeys(Settings* settings = nullptr) : settings_(settings) {}

  void operator()(bool& member, const char* name, bool usual, const char* help);
  void operator()(u32& member, const char* name, u32 usual, u32 min, u32 max, const char* help);
  void operator()(float& member, const char* name, double usual, double min, double max, const char* help);

  template <int N>
  void operator()(Array<float, N>& member, const char* name, const std::vector<double>& usual, double min, double max,
                  const char* help) {
    read_list(member.items, {name, Key::Type::reals, {}, help, min, max}, usual);
  }

  /// With those of every rule. Throws std::logic_error if two have one name, or a default is not acceptable.
  [[nodiscard]] std::vector<Key> all(u32 horizon) const;

 private:
  template <class T>
  T read(Key key, const T& usual);
  void read_list(std::span<float> member, const Key& key, const std::vector<double>& usual);

  Settings* settings_;
  std::vector<Key> keys_;
};

/// What a rule's `outcomes` and `curves` are given.
class RuleOutputs {
 public:
  void operator()(const char* outcome, bool reached, bool right = false);
  void operator()(const char* curve, float value, float low, float high);

  [[nodiscard]] u32 outcomes() const { return static_cast<u32>(model_.outcomes.size()); }

  /// All but the kernels.
  [[nodiscard]] Model model(Settings& settings, int draws) const;

 private:
  Model model_;
};

template <class Rule>
Model prepare_rule(Settings& settings, u64 /*seed*/) {
  Rule rule{};
  RuleKeys keys(&settings);
  rule.keys(keys);
  const typename Rule::template State<float> state{};
  RuleOutputs outputs;
  rule.outcomes(state, outputs);
  rule.curves(state, outputs);
  Model model = outputs.model(settings, step_draws<Rule>);
  model.use_kernels<RuleLearner<Rule>>({rule, outputs.outcomes(), model.stops});
  return model;
}

template <class Rule>
Learner declare_rule() {
  Rule rule{};
  RuleKeys keys;
  rule.keys(keys);
  return {.name = Rule::name,
          .keys = keys.all(Rule::horizon),
          .studies = {{Rule::name, Rule::description}},
          .checks = {{}, {"stop.until=horizon", "stop.max_steps=50"}},
          .prepare = prepare_rule<Rule>};
}

}  // namespace cogens
