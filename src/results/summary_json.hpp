// The parts of summary.json.
#pragma once

#include "results/findings.hpp"

namespace cogens {

/// `all` are the sections that sections() gives.
Json cell_json(const CellResult& cell, const std::vector<const Section*>& all);

Json time_json(const TimeMetric& time);

/// Writes summary.json as its cells come. `run` follows them, since only then is its time known.
class SummaryWriter {
 public:
  SummaryWriter(TextSink write, unsigned threads) : write_(std::move(write)), threads_(threads) {}

  void add(const SomeCells& some);
  void finish(const Result& result);

 private:
  Findings& begin(const Result& result, std::size_t cells);

  TextSink write_;
  unsigned threads_;
  std::optional<Findings> findings_;
};

}  // namespace cogens
