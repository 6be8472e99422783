#include "ensemble/schedule.hpp"

#include <algorithm>
#include <cassert>

namespace cogens {
namespace {

constexpr u64 most_outcome_counts = 1 << 20;  // in one job
constexpr u64 least_worth_a_job = 256;
constexpr u64 sweep_jobs_per_worker = 4;  // since one cell may take far longer than another

u64 ceil_div(u64 a, u64 b) { return (a + b - 1) / b; }
u64 round_up(u64 a, u64 unit) { return ceil_div(a, unit) * unit; }

}  // namespace

Schedule::Schedule(const Plan& plan, Ledger& ledger, const Backend& backend, Shard shard, unsigned workers,
                   std::optional<Part> only)
    : Schedule(plan, ledger, backend, workers, [&plan, &ledger, shard, only](u32 cell, Part part) {
        if (part != only.value_or(part)) return std::vector<Span>();
        return ledger.look_at(cell,
                              [&](const CellLedger& own) { return own.missing(plan.outline(cell), part, shard); });
      }) {}

Schedule::Schedule(const Plan& plan, Ledger& ledger, const Backend& backend, unsigned workers, Missing missing)
    : plan_(plan),
      ledger_(ledger),
      backend_(backend),
      workers_(workers),
      missing_(std::move(missing)),
      pending_(plan.size()) {
  std::vector<Opening> openings;
  for (u32 cell = 0; cell < plan.size(); ++cell) std::ranges::copy(open(cell), std::back_inserter(openings));
  note_outstanding(openings);
}

std::vector<Schedule::Opening> Schedule::open(u32 cell) {
  std::vector<Opening> openings;
  for (const Part part : all_parts) {
    for (const Span& span : missing_(cell, part)) {
      open_[openings.emplace_back(Opening{cell, part, span.from})] = {span.to, 0};
      pending_[cell] += span.size();
      agents_ += static_cast<double>(span.size());
    }
  }
  return openings;
}

void Schedule::note_outstanding(const std::vector<Opening>& openings) {
  const auto outstanding = static_cast<u64>(std::clamp(agents_ - entered_, 1.0, 0x1p62));
  for (const Opening& opening : openings) open_.at(opening).outstanding = outstanding;
}

/// A job is as large as the backend allows, but small enough that every worker gets an equal share. It holds whole
/// packs of lanes or, for splitting, whole groups.
Schedule::Cut Schedule::cut(const Opening& opening, const Extent& extent) const {
  const Cell& cell = plan_.outline(opening.cell);
  const std::optional<Target> target = backend_.target_for(cell);
  const JobLimits& limits = target ? backend_.limits : reference_limits;
  const Signature signature = signature_of(cell, opening.part, bind_program(cell, opening.part, target).kernels);
  const u64 group = cell.group_of(opening.part);
  const MemoryNeed need(signature, plan_.table_rows(opening.cell));
  const u64 room = limits.bytes_with(signature.kernels);
  // A CPU's limit keeps a batch in its cache, which large tables leave anyway.
  const u64 fitting = need.agents_within(target == Target::cuda ? room : room + need.fixed);
  const u64 lanes = target == Target::cuda && fitting < signature.kernels.lanes ? 1 : signature.kernels.lanes;
  const u64 unit = group > 1 ? group : lanes;

  const u64 addressable = (u64{1} << 31) / std::max({signature.kernels.slot_rows, signature.trials.words(), 1U});
  const u64 most = std::max(std::min({limits.agents, fitting, addressable}) / unit, u64{1}) * unit;
  u64 job = ceil_div(extent.outstanding, round_up(ceil_div(extent.outstanding, most), workers_));
  if (plan_.size() > 1 && limits.batches == 1)
    job = std::min(job, std::max(least_worth_a_job, extent.outstanding / (sweep_jobs_per_worker * workers_)));
  job = round_up(std::max(job, std::min(most, limits.fewest)), unit);

  const u64 agents = extent.to - opening.from;
  u64 batch = std::min(agents, round_up(ceil_div(agents, ceil_div(agents, job)), unit));
  if (backend_.limits.asked > 0) batch = std::min(batch, round_up(backend_.limits.asked, group));
  const bool shares = limits.batches > 1 && group == 1 && plan_.is_at_hand(opening.cell);
  return {batch, job, need.bytes(batch), shares ? std::optional(signature) : std::nullopt};
}

std::vector<Batch> Schedule::take_job() {
  std::vector<Batch> batches;
  const Cut first = cut(open_.begin()->first, open_.begin()->second);
  u64 room = first.job;
  u64 bytes = 0;
  for (Cut next = first;;) {
    auto node = open_.extract(open_.begin());
    Opening& opening = node.key();
    batches.push_back({opening.cell, opening.part, opening.from, static_cast<u32>(next.batch)});
    opening.from += next.batch;
    room -= std::min(room, next.batch);
    bytes += next.bytes;
    if (opening.from < node.mapped().to) {
      open_.insert(std::move(node));
      return batches;
    }
    if (!first.signature || open_.empty() || batches.size() == backend_.limits.batches ||
        (batches.size() + 1) * first.signature->outcomes > most_outcome_counts) {
      return batches;
    }
    next = cut(open_.begin()->first, open_.begin()->second);
    if (next.signature != first.signature || next.batch > room ||
        bytes + next.bytes > backend_.limits.bytes_with(first.signature->kernels))
      return batches;
  }
}

void Schedule::enter(const Batch& batch) {
  Account& account = ledger_.open(batch.cell)[batch.part];
  assert(account.done.missing(batch.span()) == std::vector{batch.span()} && batch.tally.agents == batch.count);
  account.tally.merge(batch.tally);
  account.done.add(batch.span());
  entered_ += batch.count;
  pending_[batch.cell] -= batch.count;
  if (pending_[batch.cell] > 0) return;
  note_outstanding(open(batch.cell));
  if (pending_[batch.cell] > 0) return;
  if (!keeps_curves_ && plan_.outline(batch.cell).schema->marks.empty()) {
    Tally& tally = ledger_.open(batch.cell)[Part::plain].tally;
    tally.marks.clear();
    tally.arrivals.clear();
  }
  ledger_.close(batch.cell);
}

}  // namespace cogens
