// A row for each agent, as NumPy's structured array and as CSV.
#pragma once

#include <span>
#include <string>

#include "cogens/learner.hpp"

namespace cogens {

/// Records as an engine returns them: column after column, a word an agent.
struct RecordBlock {
  u64 first_agent;
  u32 count;
  std::span<const u32> words;
};

class AgentRowFormat {
 public:
  explicit AgentRowFormat(const Model& model);

  /// Its length does not depend on `agents`.
  [[nodiscard]] std::string npy_header(u64 agents) const;
  [[nodiscard]] std::string npy_rows(const RecordBlock& block) const;
  /// A row ends with the agent's digest.
  [[nodiscard]] std::size_t npy_row_bytes() const;

  [[nodiscard]] std::string csv_header() const;
  [[nodiscard]] std::string csv_rows(const RecordBlock& block) const;

 private:
  enum class Type : std::uint8_t { agent, outcome, time, word, index, fixed, single, digest };

  struct Field {
    std::string name;
    Type type;
    u32 column = 0;
    double unit = 1, offset = 0;

    [[nodiscard]] bool narrow() const { return type == Type::outcome || type == Type::word || type == Type::index; }
    [[nodiscard]] bool real() const { return type == Type::time || type == Type::fixed || type == Type::single; }
    [[nodiscard]] const char* npy_type() const;
    [[nodiscard]] u64 whole_value(const RecordBlock& block, u32 slot) const;
    [[nodiscard]] double real_value(const RecordBlock& block, u32 slot) const;
  };

  std::vector<std::string> outcomes_;
  std::vector<Field> fields_;
};

}  // namespace cogens
