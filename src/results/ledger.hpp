// Which agents of a study have been run, and their statistics. Ledgers merge in any order.
#pragma once

#include "statistics/cell_ledger.hpp"

namespace cogens {

/// A cell that is not open is kept as the bytes that a checkpoint has for it, which take a third of the memory.
class Ledger {
 public:
  Ledger() = default;
  explicit Ledger(std::size_t cells) : packed_(cells) {}

  [[nodiscard]] std::size_t size() const { return packed_.size(); }

  [[nodiscard]] CellLedger read(std::size_t cell) const;
  /// `look(read(cell))`, without the copy of an open cell.
  template <class Look>
  [[nodiscard]] auto look_at(std::size_t cell, const Look& look) const {
    const auto found = open_.find(cell);
    return found != open_.end() ? look(found->second) : look(read(cell));
  }
  [[nodiscard]] std::string bytes(std::size_t cell) const;

  /// For changing a cell. The reference lasts until `close`.
  CellLedger& open(std::size_t cell);
  void close(std::size_t cell);

  template <class Change>
  void change(std::size_t cell, const Change& change) {
    change(open(cell));
    close(cell);
  }

  void append(const CellLedger& cell);

 private:
  std::vector<std::string> packed_;  ///< empty for a cell that has never been opened
  std::map<std::size_t, CellLedger> open_;
};

}  // namespace cogens
