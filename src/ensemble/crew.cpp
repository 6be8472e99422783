#include "ensemble/crew.hpp"

#include "cogens/numerics/float_environment.hpp"
#include "cpu/host_engine.hpp"

namespace cogens {

LocalCrew::~LocalCrew() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  submitted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void LocalCrew::submit(Job job) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(job));
  }
  submitted_.notify_one();
  if (threads_.size() < workers()) threads_.emplace_back([this, i = threads_.size()] { work(backend_.workers[i]); });
}

std::vector<Job> LocalCrew::collect(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  finished_.wait_until(lock, deadline, [&] { return failure_ || !done_.empty(); });
  if (done_.empty() && failure_) std::rethrow_exception(failure_);
  return std::exchange(done_, {});
}

std::optional<Job> LocalCrew::claim() {
  std::unique_lock lock(mutex_);
  submitted_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
  if (stopping_) return std::nullopt;
  Job job = std::move(waiting_.front());
  waiting_.pop_front();
  return job;
}

void LocalCrew::work(const Backend::Worker& make_engine) {
  const DefaultFloatEnvironment environment;
  const PassMonitor monitor = [&](u64 steps, double agents) {
    steps_ += steps;
    agents_ += agents;
    return !stopping_;
  };
  const auto hand_in = [&](const auto& change) {
    {
      const std::scoped_lock lock(mutex_);
      change();
    }
    finished_.notify_one();
  };
  try {
    const std::unique_ptr<Engine> engine = make_engine();
    HostEngine for_reference;
    while (std::optional<Job> job = claim()) {
      const std::optional<Target> target = backend_.target_for(plan_.outline(job->batches.at(0).cell));
      Engine& used = target ? *engine : for_reference;
      if (!run_job(plan_, used, target, target ? backend_.costs : reference_costs, monitor, *job)) return;
      kernel_seconds_ += used.take_kernel_seconds();
      hand_in([&] { done_.push_back(std::move(*job)); });
    }
  } catch (...) {
    hand_in([&] { failure_ = std::current_exception(); });
  }
}

}  // namespace cogens
