#include "ensemble/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cogens/numerics/float_environment.hpp"
#include "cpu/targets.hpp"
#include "ensemble/simulate.hpp"
#include "kernels/gpu.hpp"
#include "statistics/estimates.hpp"

namespace cogens {
namespace {

using Status = Check::Status;

constexpr u64 max_agents = 1'000'000;  // their records are held in memory

struct Run {
  Tally tally;
  std::vector<std::vector<u32>> records;
};

Run run_with_records(const Cell& cell, const Options& options, Part part = Part::plain) {
  Run run;
  run.tally = simulate(
      cell, options,
      [&](const Batch& batch) {
        for (u32 slot = 0; slot < batch.count; ++slot) run.records.push_back(batch.record(slot));
      },
      part);
  return run;
}

Check same_bits(const std::string& name, const Cell& cell, Part part, const Options& options, const Run& expected) {
  const Run run = run_with_records(cell, options, part);
  const auto differing = std::ranges::mismatch(run.records, expected.records).in1;
  if (differing != run.records.end()) {
    const u64 agent = cell.first_of(part) + static_cast<u64>(differing - run.records.begin());
    return {name, Status::failed,
            fmt::format("digest {:016x}, not {:016x}; agent {} is the first to differ", run.tally.digest(),
                        expected.tally.digest(), agent)};
  }
  if (run.tally != expected.tally)
    return {name, Status::failed, "the agents are the same, but their statistics differ"};
  return {name, Status::passed, fmt::format("digest {:016x}", run.tally.digest())};
}

/// The same outcome at the same step, with the same record but for rounding.
bool follows(const Model& model, const std::vector<u32>& fast, const std::vector<u32>& exact) {
  if (!std::equal(fast.begin(), fast.begin() + first_own_column, exact.begin())) return false;
  for (std::size_t i = 0; i < model.record.size(); ++i) {
    const Column& column = model.record[i];
    const double expected = column.decode(exact[first_own_column + i]);
    const double gap = std::abs(column.decode(fast[first_own_column + i]) - expected);
    if (std::isnan(gap) || gap > column.tolerance * std::max(column.type == Column::Type::real ? column.unit : 1,
                                                             std::abs(expected - column.offset)))
      return false;
  }
  return true;
}

Check follows_reference(const Cell& cell, const Run& fast, const Run& exact) {
  u64 matching = 0;
  for (std::size_t i = 0; i < fast.records.size(); ++i)
    matching += follows(cell.model, fast.records[i], exact.records[i]) ? 1U : 0U;
  const u64 allowed = std::max(cell.agents / 100, std::min<u64>(3, cell.agents / 10));  // 1%, but not chance in a few
  const std::string span = cell.model.self_paced ? "to the end" : fmt::format("through step {}", cell.model.horizon);
  return {"reference, agents", matching + allowed >= cell.agents ? Status::passed : Status::failed,
          fmt::format("{} of {} match ({:.2f}%) {}", matching, cell.agents,
                      100 * static_cast<double>(matching) / static_cast<double>(cell.agents), span)};
}

/// Nearly all agents are the same ones, so the means differ by far less than their standard errors.
Check same_curves(const Cell& cell, const Run& fast, const Run& exact) {
  const std::string name = "reference, curves";
  if (cell.marks.empty()) return {name, Status::skipped, "the study has none"};
  for (std::size_t mark = 0; mark < cell.marks.size(); ++mark) {
    for (std::size_t i = 0; i < cell.model.curves.size(); ++i) {
      const Column& curve = cell.model.curves[i];
      if (curve.type == Column::Type::label) continue;
      const Estimate a = estimate(fast.tally.mark(mark).quantities[i], cell.agents, curve);
      const Estimate b = estimate(exact.tally.mark(mark).quantities[i], cell.agents, curve);
      const double rounding = curve.unit + 1e-5 * std::max(1.0, std::abs(b.mean));
      if (std::abs(a.mean - b.mean) > 2 * std::hypot(a.se, b.se) + rounding) {
        return {name, Status::failed,
                fmt::format("{} at step {} is {:.6g}, not {:.6g}", curve.name, cell.marks[mark], a.mean, b.mean)};
      }
    }
  }
  return {name, Status::passed, fmt::format("within two standard errors at {} marks", cell.marks.size())};
}

Run run_on_cpu(const Cell& cell, const Options& options, Part part = Part::plain) {
  return run_with_records(cell, {.backend = "cpu", .threads = options.threads}, part);
}

/// The cell beside two others with other seeds, so that all share launches.
Check shares_launches(const std::string& name, const Cell& cell, const Options& options, const Run& expected) {
  std::vector<Cell> cells(3, cell);
  cells.front().seed ^= 1;
  cells.back().seed ^= 2;
  cells.front().agents = cells.back().agents = 33;
  const Plan plan(cells);
  Backend backend = choose_backend(plan, options);
  backend.workers.resize(1);
  const Tally tally = simulate(plan, backend, options)[1][Part::plain].tally;
  return {name, tally == expected.tally ? Status::passed : Status::failed,
          fmt::format("digest {:016x}", tally.digest())};
}

void check_fast_paths(const Cell& cell, Part part, const Run& expected, std::vector<Check>& checks) {
  const std::string prefix = part == Part::split ? "split, " : "";
  for (const HostTarget& target : host_targets()) {
    // Odd batches on an odd number of threads, against the usual ones.
    checks.push_back(same_bits(prefix + "cpu, " + target.name, cell, part,
                               {.backend = "cpu", .simd = target.name, .threads = 7, .batch = 333}, expected));
  }
  const gpu::Census census = gpu::count_devices();
  if (!census.problem.empty()) checks.push_back({prefix + "gpu", Status::skipped, census.problem});
  for (int device = 0; device < census.devices; ++device) {
    const std::string name = prefix + (census.devices == 1 ? "gpu" : fmt::format("gpu {}", device));
    const Options options{.backend = "gpu", .devices = {device}};
    if (const std::string problem = gpu_problem(options); !problem.empty()) {
      checks.push_back({name, Status::skipped, problem});
      continue;
    }
    try {
      checks.push_back(same_bits(name, cell, part, options, expected));
      if (part == Part::plain) checks.push_back(shares_launches(name + ", in a sweep", cell, options, expected));
    } catch (const DeviceTooSmall& error) {
      checks.push_back({name, Status::skipped, error.what()});
    } catch (const std::runtime_error& error) {
      checks.push_back({name, Status::failed, error.what()});
    }
  }
}

}  // namespace

std::vector<Check> verify_cell(const Cell& cell, const Options& options) {
  const DefaultFloatEnvironment environment;
  const Run fast = run_on_cpu(cell, options);
  std::vector<Check> checks;
  check_fast_paths(cell, Part::plain, fast, checks);
  if (Cell split = cell; split.model.rare) {
    RarePlan& plan = *split.model.rare;
    plan.agents = (cell.agents + plan.group - 1) / plan.group * plan.group;
    check_fast_paths(split, Part::split, run_on_cpu(split, options, Part::split), checks);
  }
  if (!cell.model.reference) {
    checks.push_back({"reference", Status::skipped, "this learner has none"});
    return checks;
  }

  // One draw that rounding sends the other way parts an agent from its twin for good, so long runs are cut short.
  Cell brief = cell;
  brief.model.rare.reset();
  brief.model.horizon = std::min(cell.model.horizon, cell.model.comparable_steps);
  std::erase_if(brief.marks, [&](u32 mark) { return mark > brief.model.horizon; });
  const bool cut_short = brief.model.horizon < cell.model.horizon;
  const Run rerun = cut_short ? run_on_cpu(brief, options) : Run{};
  const Run& rounded = cut_short ? rerun : fast;
  const Run exact = run_with_records(brief, {.backend = "reference", .threads = options.threads});
  checks.push_back(follows_reference(brief, rounded, exact));
  checks.push_back(same_curves(brief, rounded, exact));
  return checks;
}

std::vector<Check> verify(const Study& study, const Options& options, Sample sample) {
  const Plan plan(study, {}, {threads_for(options)});
  std::vector<Check> checks;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    Cell cell = *plan.load(index);
    if (sample == Sample::usual) cell.agents = cell.model.usual_verified_agents;
    if (!cell.model.only_reference.empty()) {
      const std::string why = cell.model.only_reference + ", so there is no fast path to verify";
      if (!plan.swept()) throw InputError(why);
      checks.push_back({fmt::format("cell {}", index), Status::skipped, why});
      continue;
    }
    if (cell.agents > max_agents) {
      throw InputError(fmt::format("agents is {}, but verify compares at most {}; choose fewer with --agents",
                                   cell.agents, max_agents));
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
