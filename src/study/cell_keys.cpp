#include "study/cell_keys.hpp"

#include <cmath>

namespace cogens {

CellKeys::CellKeys(const KeyValues& keys, Recent<KeyValues>& others)
    : like_(others.like(keys, [](const KeyValues& a, const KeyValues& b) {
        return std::ranges::equal(a, b, {}, &KeyValues::value_type::first, &KeyValues::value_type::first);
      })) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Value& value = keys[i].second;
    // -0 equals 0, but is printed otherwise.
    const auto* real = std::get_if<double>(&value);
    const bool same = value == (*like_)[i].second &&
                      (real == nullptr || std::signbit(*real) == std::signbit(std::get<double>((*like_)[i].second)));
    if (!same) own_.emplace_back(i, value);
  }
}

const Value* CellKeys::find(const std::string& key) const {
  const auto found = std::ranges::find(*like_, key, &KeyValues::value_type::first);
  if (found == like_->end()) return nullptr;
  for (const auto& [position, value] : own_) {
    if (&(*like_)[position] == &*found) return &value;
  }
  return &found->second;
}

KeyValues CellKeys::all() const {
  KeyValues keys = *like_;
  for (const auto& [position, value] : own_) keys[position].second = value;
  return keys;
}

}  // namespace cogens
