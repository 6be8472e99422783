// What a learner's agents report: their outcomes, their time, and the meaning of each word that they write.
#pragma once

#include "cogens/device/kernel.hpp"
#include "cogens/result.hpp"

namespace cogens {

inline constexpr double max_horizon = 4e9;  ///< steps

/// The meaning of a word that an agent writes.
struct Column {
  enum class Type : std::uint8_t {
    label,    ///< a whole number that names something
    index,    ///< the same, or -1 for none
    outcome,  ///< an index into the outcomes
    count,    ///< a whole number whose total is reported
    whole,    ///< a whole number whose mean is reported
    flag,     ///< 0 or 1, whose share is reported
    fixed,    ///< a multiple of `unit` whose mean is reported
    real,     ///< the bits of a float, in rows and traces only; the value is `offset` + `unit` times that
  };

  std::string name;
  Type type;
  double unit = 1, offset = 0;
  std::string among = {};  ///< the flag of the agents that its mean or share is over, if not all; the others write 0
  bool listed = true;    ///< in agents' rows or, for a curve, in the curves and traces; if not, only statistics use it
  double tolerance = 0;  ///< how far it may be from the reference's, relative to values above 1
  std::vector<std::string> labels = {};  ///< in a trace, what is printed for each number
  /// The values that it can take, where those are known. A mean's interval allows for any of them.
  std::optional<Interval> range = {};
  /// An agent's row has NaN here unless this flag is set; if empty, `among` serves.
  std::string reached_if = {};
  std::optional<u32> void_outcome = {};  ///< nor does the row of an agent with this outcome have a value
  bool hashed = true;                    ///< in a record: see RecordWriter::put_unhashed

  [[nodiscard]] const std::string& needed_flag() const { return reached_if.empty() ? among : reached_if; }

  [[nodiscard]] double decode(u32 word) const;
  [[nodiscard]] u32 encode(double value) const;
  bool operator==(const Column&) const = default;
};

/// Collects the columns that an agent declares in its function `columns`. RecordWriter is what writes them.
struct ColumnList {
  const char* kind = "column";  ///< for messages
  std::vector<Column> columns = {};

  void total(const char* name, u32 count);
  /// Throws InputError unless the range is finite.
  void mean(const char* name, float value, float low, float high);
};

struct PhaseSchema {
  u32 start, end;
  std::vector<u32> best_outcomes;  ///< none if each agent has its own
  bool operator==(const PhaseSchema&) const = default;
};

struct Schema {
  std::vector<std::string> outcomes;
  u32 failures = 1;                ///< how many of the last outcomes are those of agents that did not converge
  std::vector<u32> best_outcomes;  ///< converging on any other is `wrong`; empty if no outcome is
  /// The outcomes with the learner's own highest reward, if those are not the best ones.
  std::vector<u32> preferred_outcomes;
  /// Whether each agent has its own best outcome. The record then has the flags `wrong` and, if it is judged at its
  /// end, `wrong_at_first_passage`.
  bool own_best = false;
  bool judged_at_end = false;  ///< see judge_at_end()

  std::string time_name;  ///< empty if the agents have no time of convergence
  u32 steps_per_time = 1;
  u32 time_grain = 1;    ///< agents converge only after multiples of this many steps
  u32 longest_time = 0;  ///< in steps
  /// The most steps that an agent still needs on average, from any state. It limits how slow an unseen agent can be.
  double slowest_steps = max_horizon;

  /// If the task changes: every phase, and the first of their PhaseColumn columns among all of a record's.
  std::vector<PhaseSchema> phases;
  u32 first_phase_column = 0;

  u32 trace_rows = 0;             ///< the most that an agent can have, if it is self-paced
  std::vector<Column> record;     ///< written at the end, after the RecordColumn ones and before the hash
  std::vector<Column> curves;     ///< written at each mark
  std::vector<Column> trace;      ///< written at each step of a replay
  std::vector<u32> marks;         ///< steps at which an analysis needs the curves, even if the user does not
  std::vector<Picture> pictures;  ///< that a trace can paint, in order, without their pixels
  Layout layout;

  /// For agents that go on to the horizon once they have converged. Their records end with the outcome that they first
  /// passed, so this is called after all other columns have been declared.
  void judge_at_end() {
    judged_at_end = true;
    record.push_back({.name = "first_passed", .type = Column::Type::outcome, .hashed = false});
  }

  [[nodiscard]] bool is_failure(std::size_t outcome) const { return outcome + failures >= outcomes.size(); }
  [[nodiscard]] u32 first_passed_column() const { return judged_at_end ? hash_column() - 1 : 0; }
  [[nodiscard]] u32 record_words() const { return first_own_column + static_cast<u32>(record.size()) + 2; }
  [[nodiscard]] u32 hash_column() const { return record_words() - 2; }
  bool operator==(const Schema&) const = default;
};

}  // namespace cogens
