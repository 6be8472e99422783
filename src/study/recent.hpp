// Lets the cells of a large sweep share what they have in common.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace cogens {

/// The last few distinct items. Any thread may use it.
template <class T>
class Recent {
 public:
  /// An earlier item that is `alike`, or else a copy of this one.
  template <class Alike = std::equal_to<>>
  std::shared_ptr<const T> like(const T& item, const Alike& alike = {}) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(items_, [&](const auto& earlier) { return alike(*earlier, item); });
    if (found != items_.end()) return *found;
    if (items_.size() == kept) items_.pop_back();
    return items_.emplace_front(std::make_shared<const T>(item));
  }

 private:
  static constexpr std::size_t kept = 16;

  std::mutex mutex_;
  std::deque<std::shared_ptr<const T>> items_;
};

}  // namespace cogens
