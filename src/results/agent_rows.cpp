#include "results/agent_rows.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <limits>

#include "results/tables.hpp"
#include "study/unicode.hpp"

namespace cogens {

static_assert(std::endian::native == std::endian::little);

namespace {

/// As a Python string, since the header of an NPY file of version 1 is ASCII.
std::string escaped(const std::string& name) {
  std::string text;
  for (const char32_t letter : code_points(name)) {
    text += letter < 0x80 ? std::string(1, static_cast<char>(letter)) : fmt::format("\\U{:08x}", u32{letter});
  }
  return text;
}

}  // namespace

AgentRowFormat::AgentRowFormat(const Model& model)
    : outcomes_(model.outcomes), fields_{{"agent", Type::agent}, {"outcome", Type::outcome, outcome_column}} {
  if (!model.time_name.empty())
    fields_.push_back({model.time_name, Type::time, time_column, 1.0 * model.steps_per_time});
  fields_.push_back({"steps_run", Type::word, steps_column});
  for (u32 i = 0; i < model.record.size(); ++i) {
    const Column& column = model.record[i];
    const Type type = column.type == Column::Type::fixed   ? Type::fixed
                      : column.type == Column::Type::real  ? Type::single
                      : column.type == Column::Type::index ? Type::index
                                                           : Type::word;
    if (column.listed) fields_.push_back({column.name, type, first_own_column + i, column.unit, column.offset});
  }
  fields_.push_back({"digest", Type::digest, model.hash_column()});
}

const char* AgentRowFormat::Field::npy_type() const {
  return type == Type::index ? "<i4" : narrow() ? "<u4" : real() ? "<f8" : "<u8";
}

u64 AgentRowFormat::Field::whole_value(const RecordBlock& block, u32 slot) const {
  if (type == Type::agent) return block.first_agent + slot;
  const std::size_t at = std::size_t{column} * block.count + slot;
  return type == Type::digest ? u64{block.words[at + block.count]} << 32 | block.words[at] : block.words[at];
}

double AgentRowFormat::Field::real_value(const RecordBlock& block, u32 slot) const {
  if (type == Type::single) return offset + unit * from_bits(static_cast<u32>(whole_value(block, slot)));
  const auto word = static_cast<double>(whole_value(block, slot));
  if (type == Type::fixed) return word * unit;
  return word == 0 ? std::numeric_limits<double>::quiet_NaN() : word / unit;
}

std::string AgentRowFormat::npy_header(u64 agents) const {
  std::string types;
  for (const Field& field : fields_) {
    types += fmt::format("('{}', '{}'), ", escaped(field.name), field.npy_type());
  }
  std::string header = fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({:<20},), }}", types, agents);
  constexpr std::size_t preamble = 10;  // the magic string, the version and the header's length
  header.resize((preamble + header.size() + 64) / 64 * 64 - preamble - 1, ' ');
  header += '\n';
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

std::size_t AgentRowFormat::npy_row_bytes() const {
  std::size_t bytes = 0;
  for (const Field& field : fields_) bytes += field.narrow() ? 4U : 8U;
  return bytes;
}

std::string AgentRowFormat::npy_rows(const RecordBlock& block) const {
  std::string bytes(npy_row_bytes() * block.count, '\0');
  char* at = bytes.data();
  for (u32 slot = 0; slot < block.count; ++slot) {
    for (const Field& field : fields_) {
      const u64 bits =
          field.real() ? std::bit_cast<u64>(field.real_value(block, slot)) : field.whole_value(block, slot);
      // Never past the end, since a row ends with eight bytes.
      std::memcpy(at, &bits, sizeof bits);
      at += field.narrow() ? 4 : 8;
    }
  }
  return bytes;
}

std::string AgentRowFormat::csv_header() const {
  std::string line;
  for (const Field& field : fields_) line += field.name + (field.type == Type::digest ? '\n' : ',');
  return line;
}

std::string AgentRowFormat::csv_rows(const RecordBlock& block) const {
  std::string text;
  for (u32 slot = 0; slot < block.count; ++slot) {
    for (const Field& field : fields_) {
      const u64 whole = field.whole_value(block, slot);
      if (field.type == Type::digest) {
        text += fmt::format("0x{:016x}\n", whole);
      } else {
        text += field.real()                  ? csv_number(field.real_value(block, slot))
                : field.type == Type::outcome ? outcomes_[whole]
                : field.type == Type::index   ? fmt::to_string(static_cast<std::int32_t>(whole))
                                              : fmt::to_string(whole);
        text += ',';
      }
    }
  }
  return text;
}

}  // namespace cogens
