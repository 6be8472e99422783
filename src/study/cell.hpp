// One cell of a study, resolved and checked: everything that decides its results.
#pragma once

#include <array>

#include "cogens/learner.hpp"

namespace cogens {

enum class AgentRows : std::uint8_t { none, npy, csv };

inline constexpr u64 most_agents_with_rows = 1'000'000;  ///< by default, in the whole study

/// Run until the 95% interval of a share or a mean is this narrow.
struct Precision {
  std::string metric;
  bool is_share;
  double half_width;
  bool relative;
};

/// A cell has up to three independent sets of agents. The plain ones give all the ordinary statistics.
enum class Part : std::uint8_t {
  plain,
  split,  ///< for the rare-event estimate
  pilot,  ///< which decide how many plain ones a precision needs
};

inline constexpr std::array all_parts{Part::plain, Part::split, Part::pilot};

/// Its first members are those of its PreparedLearner.
struct Cell {
  std::shared_ptr<const Schema> schema;
  Program program;
  std::vector<Analysis> analyses;
  std::shared_ptr<const DataReport> data;
  u64 default_verified_agents;

  KeyValues keys;
  u64 seed, first_agent;
  u64 agents;  ///< with a precision, the most
  /// The steps at which agents are observed, from 0 to the horizon; empty if they never are.
  std::span<const u32> marks;
  std::shared_ptr<const std::vector<u32>> kept_marks;  ///< which hold those
  bool curves;                                         ///< whether they are reported, besides a proof's windows
  std::vector<Parameter> population;                   ///< what differs between agents
  u64 most_agents = ~u64{0};                           ///< that population.file has rows for
  TrialPlan trials;
  AgentRows rows;
  std::optional<Precision> precision;

  [[nodiscard]] u64 first_of(Part part) const {
    return first_agent + (part == Part::plain ? 0 : u64{1} << (part == Part::split ? 62 : 61));
  }
  /// Throws unless the cell has split agents.
  [[nodiscard]] const RarePlan& rare() const {
    if (!program.rare) throw std::logic_error("the cell has no split agents");
    return *program.rare;
  }
  /// How many agents must be in a batch together.
  [[nodiscard]] u32 group_of(Part part) const { return part == Part::split ? rare().group : 1; }
};

/// Returns null if the key is not there.
const Value* find_value(const KeyValues& values, const std::string& key);

/// The keys of every study.
std::vector<Key> general_keys();

/// The general keys, then the learner's own.
std::vector<Key> keys_of(const Learner& learner);

/// The learner that a study names.
const Learner& learner_of(const Study& study);

/// These three take the study's own settings, without its sweep or variants. They throw InputError.
Settings settings_of(const Study& study);
std::string candidates_text(const Study& study);
Cell resolve(const Study& study, std::shared_ptr<Memo> memo = nullptr);

}  // namespace cogens
