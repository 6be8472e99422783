#include "ensemble/verify.hpp"

#include <algorithm>

#include "backends/cpu.hpp"
#include "cogens/device/float_environment.hpp"
#include "ensemble/twins.hpp"
#include "io/reject.hpp"
#include "kernels/gpu.hpp"
#include "study/learner_file.hpp"

namespace cogens {
namespace {

constexpr u64 max_agents = 1'000'000;  // their records are held in memory

Check same_bits(const std::string& name, const Cell& cell, Part part, const Options& options,
                const RecordedRun& expected) {
  const RecordedRun run = run_with_records(cell, options, part);
  const auto differing = std::ranges::mismatch(run.records, expected.records).in1;
  if (differing != run.records.end()) {
    const u64 agent = cell.first_of(part) + static_cast<u64>(differing - run.records.begin());
    return {name, Check::Status::failed,
            fmt::format("digest {:016x}, not {:016x}; agent {} is the first to differ", run.tally.digest(),
                        expected.tally.digest(), agent)};
  }
  if (run.tally != expected.tally)
    return {name, Check::Status::failed, "the agents are the same, but their statistics differ"};
  return {name, Check::Status::passed, fmt::format("digest {:016x}", run.tally.digest())};
}

/// The cell beside two others with other seeds, so that all share launches.
Check shares_launches(const std::string& name, const Cell& cell, const Options& options, const RecordedRun& expected) {
  std::vector<Cell> cells(3, cell);
  cells.front().seed ^= 1;
  cells.back().seed ^= 2;
  cells.front().agents = cells.back().agents = 33;
  const Plan plan(cells);
  Backend backend = choose_backend(plan, options);
  backend.workers.resize(1);
  const Tally tally = simulate(plan, backend, options).read(1)[Part::plain].tally;
  return {name, tally == expected.tally ? Check::Status::passed : Check::Status::failed,
          fmt::format("digest {:016x}", tally.digest())};
}

/// A learner that can be compiled at run time is, however few its agents. The portable target still interprets it.
void compile(const Cell& cell, Target target, const std::string& name, std::vector<Check>& checks) {
  const std::string problem =
      cell.program.expect ? cell.program.expect({target, std::numeric_limits<double>::infinity(), {}}) : "";
  if (!problem.empty()) checks.push_back({name + ", compiled", Check::Status::skipped, problem});
}

void check_fast_paths(const Cell& cell, Part part, const RecordedRun& expected, std::vector<Check>& checks) {
  const std::string prefix = part == Part::split ? "split, " : "";
  for (const HostTarget& target : host_targets()) {
    compile(cell, target.target, prefix + "cpu, " + target.name, checks);
    // Odd batches on an odd number of threads, against the usual ones.
    checks.push_back(same_bits(prefix + "cpu, " + target.name, cell, part,
                               {.backend = "cpu", .simd = target.name, .threads = 7, .batch = 333}, expected));
  }
  const gpu::Census census = gpu::count_devices();
  if (!census.problem.empty()) checks.push_back({prefix + "gpu", Check::Status::skipped, census.problem});
  for (int device = 0; device < census.devices; ++device) {
    const std::string name = prefix + (census.devices == 1 ? "gpu" : fmt::format("gpu {}", device));
    const Options options{.backend = "gpu", .devices = {device}};
    if (const std::string problem = gpu_problem(options); !problem.empty()) {
      checks.push_back({name, Check::Status::skipped, problem});
      continue;
    }
    try {
      compile(cell, Target::cuda, name, checks);
      checks.push_back(same_bits(name, cell, part, options, expected));
      if (part == Part::plain) checks.push_back(shares_launches(name + ", in a sweep", cell, options, expected));
    } catch (const DeviceTooSmall& error) {
      checks.push_back({name, Check::Status::skipped, error.what()});
    } catch (const std::runtime_error& error) {
      checks.push_back({name, Check::Status::failed, error.what()});
    }
  }
}

}  // namespace

std::vector<Check> verify_cell(const Cell& cell, const Options& options) {
  const DefaultFloatEnvironment environment;
  const RecordedRun fast = run_on_cpu(cell, options);
  std::vector<Check> checks;
  check_fast_paths(cell, Part::plain, fast, checks);
  if (Cell split = cell; split.program.rare) {
    RarePlan& plan = *split.program.rare;
    plan.agents = (cell.agents + plan.group - 1) / plan.group * plan.group;
    check_fast_paths(split, Part::split, run_on_cpu(split, options, Part::split), checks);
  }
  std::ranges::move(compare_with_reference(cell, fast, options), std::back_inserter(checks));
  return checks;
}

std::vector<Check> verify(const Study& study, const Options& options, Sample sample) {
  const Plan plan(options.runs_python ? traced(study) : study, {}, {threads_for(options)});
  std::vector<Check> checks;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    Cell cell = *plan.load(index);
    if (sample == Sample::usual) cell.agents = std::min(cell.default_verified_agents, cell.most_agents);
    if (!cell.program.only_reference.empty()) {
      const std::string why = cell.program.only_reference + ", so there is no fast path to verify";
      if (!plan.swept()) throw InputError(why);
      checks.push_back({fmt::format("cell {}", index), Check::Status::skipped, why});
      continue;
    }
    if (cell.agents > max_agents) {
      reject("agents is {}, but verify compares at most {}; choose fewer with --agents", cell.agents, max_agents);
    }
    for (Check& check : verify_cell(cell, options)) {
      if (plan.swept()) check.name.insert(0, fmt::format("cell {}, ", index));
      checks.push_back(std::move(check));
    }
  }
  return checks;
}

std::vector<Check> verify(const Study& study, const Options& options) { return verify(study, options, Sample::whole); }

}  // namespace cogens
