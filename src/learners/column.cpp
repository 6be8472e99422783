#include <cmath>

#include "cogens/learner.hpp"

namespace cogens {

double Column::decode(u32 word) const {
  if (type == Type::index) return static_cast<std::int32_t>(word);
  return offset + unit * (type == Type::real ? static_cast<double>(from_bits(word)) : word);
}

u32 Column::encode(double value) const {
  return type == Type::real ? to_bits(static_cast<float>(value))
                            : static_cast<u32>(std::llround((value - offset) / unit));
}

}  // namespace cogens
