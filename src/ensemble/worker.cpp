#include "ensemble/worker.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cogens {

bool Worker::run(Job& job, int halvings) {
  try {
    return run_whole(job);
  } catch (const OutOfDeviceMemory&) {
    engine_.reset();
    for (Batch& batch : job.batches) batch = {batch.cell, batch.part, batch.from, batch.count};
  }
  std::optional<std::pair<Job, Job>> parts = halvings > 0 ? halves(job) : std::nullopt;
  if (!parts) {
    const Batch& batch = job.batches.front();
    throw OutOfDeviceMemory(fmt::format(
        "{}the GPU has too little free memory for {}; stop other programs that use it, or add --backend "
        "cpu, which gives the same results",
        plan_.place(batch.cell), batch.part == Part::split ? "one group of rare.group agents" : "one agent"));
  }
  auto& [first, second] = *parts;
  if (!run(first, halvings - 1) || !run(second, halvings - 1)) return false;
  std::ranges::move(second.batches, std::back_inserter(first.batches));
  job = std::move(first);
  return true;
}

bool Worker::run_whole(Job& job) {
  const std::optional<Target> target = backend_.target_for(plan_.outline(job.batches.at(0).cell));
  if (target && !engine_) engine_ = make_engine_();
  Engine& engine = target ? *engine_ : for_reference_;
  const bool finished = run_job(plan_, engine, target, target ? backend_.costs : reference_costs, monitor_, job);
  kernel_seconds_ += engine.take_kernel_seconds();
  return finished;
}

std::optional<std::pair<Job, Job>> Worker::halves(const Job& job) const {
  const auto job_of = [&](std::vector<Batch> batches) { return Job{job.ticket, job.with_words, std::move(batches)}; };
  if (job.batches.size() > 1) {
    const auto middle = job.batches.begin() + std::ssize(job.batches) / 2;
    return std::pair(job_of({job.batches.begin(), middle}), job_of({middle, job.batches.end()}));
  }
  const Batch& batch = job.batches.front();
  const u32 group = plan_.outline(batch.cell).group_of(batch.part);
  const u32 half = batch.count / group / 2 * group;
  if (half == 0) return std::nullopt;
  return std::pair(job_of({{batch.cell, batch.part, batch.from, half}}),
                   job_of({{batch.cell, batch.part, batch.from + half, batch.count - half}}));
}

}  // namespace cogens
