// A cell's resolved keys, kept as their differences from those of another cell.
#pragma once

#include "cogens/study.hpp"
#include "study/recent.hpp"

namespace cogens {

class CellKeys {
 public:
  CellKeys() = default;
  CellKeys(const KeyValues& keys, Recent<KeyValues>& others);

  /// Returns null if the cell has no such key.
  [[nodiscard]] const Value* find(const std::string& key) const;
  [[nodiscard]] KeyValues all() const;

 private:
  std::shared_ptr<const KeyValues> like_;           ///< the same keys, in the same order
  std::vector<std::pair<std::size_t, Value>> own_;  ///< by their positions there
};

}  // namespace cogens
