// Which agents of a cell have been run, and their statistics.
#pragma once

#include "statistics/ranges.hpp"
#include "statistics/tally.hpp"
#include "study/cell.hpp"

namespace cogens {

/// The finished agents of one part of a cell, numbered from 0, and their statistics.
struct Account {
  Ranges done;
  Tally tally;
};

struct CellLedger {
  std::array<Account, all_parts.size()> accounts;
  /// Whether the cell keeps the agents that it has, although a plan for its precision would now ask for more.
  bool settled = false;

  Account& operator[](Part part) { return accounts.at(static_cast<std::size_t>(part)); }
  const Account& operator[](Part part) const { return accounts.at(static_cast<std::size_t>(part)); }

  /// The agents that a shard must run, as far as can be told from those that it has.
  [[nodiscard]] Span wanted(const Cell& cell, Part part, Shard shard) const;
  [[nodiscard]] std::vector<Span> missing(const Cell& cell, Part part, Shard shard) const {
    return (*this)[part].done.missing(wanted(cell, part, shard));
  }

  /// Whether the tallies are of a cell like this one, and count the agents that are done.
  [[nodiscard]] bool fits(const Cell& cell) const;
};

/// "plain", "split" or "pilot".
const char* name_of(Part part);

}  // namespace cogens
