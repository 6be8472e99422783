// All that `resume` and `merge` need of a results folder, besides its input files and the agents' rows.
#pragma once

#include "results/ledger.hpp"

namespace cogens {

/// The checksum does not depend on the rows' order.
struct RowCount {
  u64 rows = 0, checksum = 0;
  bool operator==(const RowCount&) const = default;
};

struct Checkpoint {
  Study study;
  Shard shard;
  std::vector<u64> fingerprints;
  RunInfo run;  ///< its backend, device and times
  RowCount rows;
  Ledger ledger;
  bool from_format_1 = false;  ///< and not yet migrated
};

/// A line with the format's version, the checkpoint as codec.hpp writes it, and a hash of both.
std::string checkpoint_bytes(const Checkpoint& checkpoint);

/// Replaces the file with those bytes, in one step.
void save_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint);

/// `file` is for messages. Throws InputError.
Checkpoint parse_checkpoint(const std::filesystem::path& file, std::string_view bytes);

}  // namespace cogens
