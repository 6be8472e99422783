// Cuts the agents that a ledger lacks into jobs, cell by cell, and enters their results.
#pragma once

#include <map>

#include "ensemble/batch.hpp"
#include "ensemble/choice.hpp"

namespace cogens {

class Schedule {
 public:
  /// The agents of a cell's part that are still to be run. It is asked again whenever the cell's are all in.
  using Missing = std::function<std::vector<Span>(u32 cell, Part part)>;

  Schedule(const Plan& plan, Ledger& ledger, const Backend& backend, unsigned workers, Missing missing);

  /// Schedules all the agents that a shard lacks. With `only`, it schedules that part of each cell alone.
  Schedule(const Plan& plan, Ledger& ledger, const Backend& backend, Shard shard, unsigned workers,
           std::optional<Part> only = std::nullopt);

  /// Whether a job can be had now. With a precision, more may follow from those that are out.
  [[nodiscard]] bool has_job() const { return !open_.empty(); }
  std::vector<Batch> take_job();
  void enter(const Batch& batch);
  /// From now on, a cell that is complete loses its curves, unless its analyses need them.
  void forget_curves() { keeps_curves_ = false; }

  /// The agents that were missing at the start, and those that have been found to be wanted since.
  [[nodiscard]] double agents() const { return agents_; }

 private:
  struct Opening {
    u32 cell;
    Part part;
    u64 from;
    auto operator<=>(const Opening&) const = default;
  };

  struct Extent {
    u64 to;
    u64 outstanding;  ///< of the whole study, when this was opened
  };

  /// How one part of a cell is cut up.
  struct Cut {
    u64 batch, job;                      ///< agents
    u64 bytes;                           ///< that the batch needs on an engine
    std::optional<Signature> signature;  ///< if it can share a job
  };

  std::vector<Opening> open(u32 cell);
  void note_outstanding(const std::vector<Opening>& openings);
  [[nodiscard]] Cut cut(const Opening& opening, const Extent& extent) const;

  const Plan& plan_;
  Ledger& ledger_;
  const Backend& backend_;
  unsigned workers_;
  Missing missing_;
  std::map<Opening, Extent> open_;
  std::vector<u64> pending_;  ///< by cell: agents that are open or out
  double agents_ = 0, entered_ = 0;
  bool keeps_curves_ = true;
};

}  // namespace cogens
