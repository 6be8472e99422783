#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "cogens/error.hpp"
#include "cogens/numerics/float_environment.hpp"

namespace cogens {

/// The threads for the host's work on many cells.
struct Helpers {
  unsigned threads = 1;
  std::function<void()> tick = {};  ///< called on the calling thread before each of its items; it may throw
};

inline thread_local const std::function<void()>* current_tick = nullptr;

/// For long loops within an item of parallel_for. It throws if the work is to stop.
inline void allow_stopping() {
  if (current_tick != nullptr) (*current_tick)();
}

/// Calls `work(i)` for each i below `count`. If any throws, so does this, with the exception of the lowest i.
template <class Work>
void parallel_for(std::size_t count, const Helpers& helpers, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> interrupted = false;
  std::mutex mutex;
  std::size_t failed = count;
  std::exception_ptr failure;
  const auto take_items = [&](bool caller) {
    const DefaultFloatEnvironment environment;
    const std::function<void()> tick = [&, begun = std::chrono::steady_clock::now()] {
      if (std::chrono::steady_clock::now() < begun + std::chrono::milliseconds(100)) return;  // short work is finished
      if (caller && helpers.tick) helpers.tick();
      if (!caller && interrupted) throw Interrupted();
    };
    const auto* const outer = std::exchange(current_tick, &tick);
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        if (caller && i > 0 && helpers.tick) helpers.tick();
        work(i);
      } catch (const Interrupted&) {
        next = count;
        interrupted = true;
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (i < failed) failure = std::current_exception();
        failed = std::min(failed, i);
      }
    }
    current_tick = outer;
  };
  {
    std::vector<std::jthread> threads;
    try {
      while (threads.size() + 1 < std::min<std::size_t>(helpers.threads, count))
        threads.emplace_back(take_items, false);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): those that did start do the work
    }
    take_items(true);
  }
  if (interrupted) throw Interrupted();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cogens
