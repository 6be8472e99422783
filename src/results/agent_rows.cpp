#include "results/agent_rows.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "io/npy_header.hpp"
#include "io/reject.hpp"
#include "io/text.hpp"
#include "results/tables.hpp"

namespace cogens {

static_assert(std::endian::native == std::endian::little);

namespace {

using Type = AgentRowFormat::Type;

std::size_t size_of(Type type) { return type == Type::agent || type == Type::real || type == Type::digest ? 8 : 4; }

const char* npy_type(Type type) {
  return type == Type::index ? "<i4" : type == Type::real ? "<f8" : size_of(type) == 4 ? "<u4" : "<u8";
}

template <class T>
T load(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Where a field comes from in a learner's records.
struct Source {
  std::string name;
  Type type;
  u32 column;
  const Column* own = nullptr;
  u32 needed_flag = 0;                   ///< the column that says whether an agent has this one, if any does
  const Parameter* parameter = nullptr;  ///< in place of a column
};

std::vector<Source> sources_of(const Cell& cell) {
  const Schema& schema = *cell.schema;
  std::vector<Source> sources{{"outcome", Type::outcome, outcome_column}};
  if (!schema.time_name.empty()) sources.push_back({schema.time_name, Type::real, time_column});
  sources.push_back({"steps_run", Type::word, steps_column});
  for (u32 i = 0; i < schema.record.size(); ++i) {
    const Column& column = schema.record[i];
    if (!column.listed) continue;
    Source& source = sources.emplace_back(Source{column.name, Type::word, first_own_column + i, &column});
    if (column.type == Column::Type::index) source.type = Type::index;
    if (column.type == Column::Type::outcome) source.type = Type::outcome;
    if (column.type == Column::Type::fixed || column.type == Column::Type::real) source.type = Type::real;
    if (column.needed_flag().empty()) continue;
    const auto flag = std::ranges::find(schema.record, column.needed_flag(), &Column::name);
    source.needed_flag = first_own_column + static_cast<u32>(flag - schema.record.begin());
    source.type = Type::real;
  }
  for (const Parameter& parameter : cell.population)
    sources.push_back({.name = parameter.name, .type = Type::real, .column = 0, .parameter = &parameter});
  return sources;
}

double real_value(const Schema& schema, const Source& source, const RecordBlock& block, u32 slot) {
  const auto word = [&](u32 column) { return block.words[std::size_t{column} * block.count + slot]; };
  if (source.own == nullptr)
    return word(source.column) == 0 ? undefined : word(source.column) / static_cast<double>(schema.steps_per_time);
  const bool has_none =
      (source.needed_flag > 0 && word(source.needed_flag) == 0) || source.own->void_outcome == word(outcome_column);
  return has_none ? undefined : source.own->decode(word(source.column));
}

}  // namespace

RowKey RowKey::of(const char* row, bool swept) {
  return swept ? RowKey{load<u32>(row), load<u64>(row + sizeof(u32))} : RowKey{0, load<u64>(row)};
}

AgentRowFormat::AgentRowFormat(const Plan& plan) : plan_(plan) {
  if (plan.swept()) fields_.push_back({"cell", Type::cell});
  fields_.push_back({"agent", Type::agent});
  std::map<std::string, std::pair<std::size_t, std::size_t>> known;  // each field's position, and its cells
  for (std::size_t index = 0; index < plan.size(); ++index) {
    for (const Source& source : sources_of(plan.outline(index))) {
      auto& [position, cells] = known.try_emplace(source.name, fields_.size(), 0).first->second;
      if (position == fields_.size()) fields_.push_back({source.name, source.type});
      cells += source.type == fields_[position].type ? 1U : 0U;
    }
  }
  for (const auto& [name, found] : known) {
    if (found.second < plan.size()) fields_[found.first].type = Type::real;
  }
  fields_.push_back({"digest", Type::digest});
  for (Field& field : fields_) field.offset = std::exchange(row_bytes_, row_bytes_ + size_of(field.type));
}

std::string AgentRowFormat::npy_header(u64 agents) const {
  std::vector<std::pair<std::string, std::string>> types;
  types.reserve(fields_.size());
  for (const Field& field : fields_) types.emplace_back(field.name, npy_type(field.type));
  return npy_header_of(types, fmt::format("({:<20},)", agents));
}

std::string AgentRowFormat::npy_rows(const RecordBlock& block) const {
  const Cell& cell = plan_.outline(block.cell);
  const Schema& schema = *cell.schema;
  const std::vector<Source> sources = sources_of(cell);
  std::string bytes(row_bytes_ * block.count, '\0');
  const auto word = [&](u32 column, u32 slot) { return block.words[std::size_t{column} * block.count + slot]; };
  for (const Field& field : fields_) {
    const auto fill = [&](const auto& value_at) {
      for (u32 slot = 0; slot < block.count; ++slot) {
        const auto value = value_at(slot);
        std::memcpy(&bytes[slot * row_bytes_ + field.offset], &value, sizeof value);
      }
    };
    const auto source = std::ranges::find(sources, field.name, &Source::name);
    if (field.type == Type::cell) {
      fill([&](u32 /*slot*/) { return block.cell; });
    } else if (field.type == Type::agent) {
      fill([&](u32 slot) { return block.first_agent + slot; });
    } else if (field.type == Type::digest) {
      fill(
          [&](u32 slot) { return u64{word(schema.hash_column() + 1, slot)} << 32 | word(schema.hash_column(), slot); });
    } else if (source == sources.end()) {
      fill([](u32 /*slot*/) { return undefined; });
    } else if (source->parameter != nullptr) {
      fill([&](u32 slot) { return source->parameter->of(cell.seed, block.first_agent + slot); });
    } else if (field.type == Type::real) {
      fill([&](u32 slot) { return real_value(schema, *source, block, slot); });
    } else {
      fill([&](u32 slot) { return word(source->column, slot); });
    }
  }
  return bytes;
}

std::string AgentRowFormat::csv_header() const {
  std::string line;
  for (const Field& field : fields_) line += csv_text(field.name) + (field.type == Type::digest ? '\n' : ',');
  return line;
}

std::string AgentRowFormat::csv_rows(std::string_view npy_rows) const {
  fmt::memory_buffer text;
  const auto out = fmt::appender(text);
  for (; !npy_rows.empty(); npy_rows.remove_prefix(row_bytes_)) {
    for (const Field& field : fields_) {
      const char* const at = &npy_rows[field.offset];
      if (field.type == Type::digest) {
        fmt::format_to(out, FMT_COMPILE("0x{:016x}\n"), load<u64>(at));
      } else if (field.type == Type::outcome) {
        const Schema& schema = *plan_.outline(key(&npy_rows.front()).cell).schema;
        fmt::format_to(out, FMT_COMPILE("{},"), csv_text(schema.outcomes.at(load<u32>(at))));
      } else if (field.type != Type::real) {
        fmt::format_to(out, FMT_COMPILE("{},"),
                       field.type == Type::agent   ? load<std::int64_t>(at)
                       : field.type == Type::index ? load<std::int32_t>(at)
                                                   : std::int64_t{load<u32>(at)});
      } else if (std::isnan(load<double>(at))) {
        text.push_back(',');
      } else {
        fmt::format_to(out, "{},", load<double>(at));
      }
    }
  }
  return fmt::to_string(text);
}

}  // namespace cogens
