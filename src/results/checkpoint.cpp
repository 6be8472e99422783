#include "results/checkpoint.hpp"

#include <algorithm>
#include <charconv>

#include "io/hash.hpp"
#include "io/output_file.hpp"
#include "results/codec.hpp"
#include "results/format.hpp"

namespace cogens {

/// The ledger follows them, as a list of its cells.
// NOLINTNEXTLINE(misc-use-internal-linkage): the codec finds it by its argument's namespace
inline auto fields(Checkpoint& x) {
  return std::tie(x.study, x.shard, x.fingerprints, x.run.backend, x.run.device, x.run.seconds,
                  x.run.simulation_seconds, x.run.kernel_seconds, x.rows.rows, x.rows.checksum);
}

namespace {

constexpr std::string_view magic = "cogens checkpoint, format ";

std::string seal(u64 hash) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(u64)>>(hash);
  return {bytes.begin(), bytes.end()};
}

void write_in_pieces(const Checkpoint& checkpoint, const std::function<void(std::string_view)>& write) {
  constexpr std::size_t piece = 1 << 20;
  Encoder encoder{std::string(magic) + std::to_string(folder_format::version) + '\n'};
  encoder.put(checkpoint);
  encoder.put(checkpoint.ledger.size());
  ByteHash hash;
  for (std::size_t cell = 0; cell < checkpoint.ledger.size(); ++cell) {
    encoder.bytes += checkpoint.ledger.bytes(cell);
    if (encoder.bytes.size() < piece) continue;
    const std::size_t taken = encoder.bytes.size() - hash.add_words(encoder.bytes).size();
    write(std::string_view(encoder.bytes).substr(0, taken));
    encoder.bytes.erase(0, taken);
  }
  write(encoder.bytes + seal(hash.finish(encoder.bytes)));
}

bool well_formed(const Checkpoint& checkpoint) {
  return checkpoint.shard.index < checkpoint.shard.count &&
         checkpoint.fingerprints.size() == checkpoint.ledger.size() &&
         std::ranges::none_of(checkpoint.study.axes(), [](const Study::Axis& axis) { return axis.values.empty(); });
}

}  // namespace

std::string checkpoint_bytes(const Checkpoint& checkpoint) {
  std::string all;
  write_in_pieces(checkpoint, [&](std::string_view bytes) { all += bytes; });
  return all;
}

void save_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint) {
  OutputFile output(file);
  write_in_pieces(checkpoint, [&](std::string_view bytes) { output.write(bytes); });
  output.commit();
}

Checkpoint parse_checkpoint(const std::filesystem::path& file, std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  if (!bytes.starts_with(magic) || line_end == std::string_view::npos || bytes.size() <= line_end + sizeof(u64))
    throw folder_format::damaged(file, "it is cut short, or no checkpoint");
  long version = 0;
  std::from_chars(&bytes[magic.size()], &bytes[line_end], version);
  folder_format::check_version(file, version);
  const std::string_view sealed = bytes.substr(0, bytes.size() - sizeof(u64));
  if (!bytes.ends_with(seal(hash_bytes(sealed))))
    throw folder_format::damaged(file, "it is cut short, or its bytes have changed");
  try {
    Decoder decoder(sealed.substr(line_end + 1), version);
    auto checkpoint = decoder.take<Checkpoint>();
    for (auto cells = decoder.take<std::size_t>(); cells > 0; --cells)
      checkpoint.ledger.append(decoder.take<CellLedger>());
    if (!decoder.at_end() || !well_formed(checkpoint)) throw BadBytes();
    checkpoint.from_format_1 = version == 1;
    return checkpoint;
  } catch (const BadBytes& error) {
    throw folder_format::damaged(file, error.what());
  }
}

}  // namespace cogens
