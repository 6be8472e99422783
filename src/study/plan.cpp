#include "study/plan.hpp"

#include <algorithm>
#include <set>

#include "io/hash.hpp"
#include "io/reject.hpp"
#include "study/sweep.hpp"
#include "study/trials.hpp"

namespace cogens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t resident_bytes = 96 << 20;
constexpr std::size_t resident_cells = 12'000;  // each of which has about 8 kB besides its tables

/// The memory that the cells hold. Besides its tables, a cell's functions keep its problem in double precision. Cells
/// share their input files, and what was read from them.
class Bulk {
 public:
  /// Returns the bytes of all so far.
  std::size_t add(const Cell& cell) {
    const std::scoped_lock lock(mutex_);
    bytes_ += (cell.data ? 1 : 3) * cell.program.tables.size() * sizeof(Row);
    for (const InputFile& input : cell.program.inputs) {
      if (counted_.emplace(input.bytes.get(), input.reading_key).second) bytes_ += 2 * input.bytes->size();
    }
    return bytes_;
  }

 private:
  std::mutex mutex_;
  std::set<std::pair<const void*, std::string>> counted_;
  std::size_t bytes_ = 0;
};

void keep_only_outline(Cell& cell, Recent<Schema>& schemas) {
  Schema schema = *cell.schema;
  // This follows the learning rate, and would keep the schemas of a sweep from being shared. Only intervals need it.
  if (!cell.precision) schema.slowest_steps = max_horizon;
  cell.schema = schemas.like(schema);
  cell.keys = KeyValues();
  Program& program = cell.program;
  program.tables = std::vector<Row>();
  for (InputFile& input : program.inputs) input = {input.kept_as, nullptr, input.reading_key};
  if (program.reference) program.reference = [](u64 /*agent*/) { return nullptr; };
  program.coarse_reference = nullptr;
  program.judge = nullptr;
  cell.analyses = std::vector<Analysis>();
}

u64 fingerprint_of(const Program& program, Memo& memo) {
  const std::size_t rows = program.tables.size() - program.derived_rows;
  u64 hash = hash_bytes({reinterpret_cast<const char*>(program.tables.data()), rows * sizeof(Row)});
  for (const InputFile& input : program.inputs) {
    // The memo keeps the bytes too, so that no others take their address.
    const auto with_bytes = [&] { return std::pair(hash_bytes(*input.bytes, hash), input.bytes); };
    hash = memo.once(fmt::format("{} {}", hash, fmt::ptr(input.bytes.get())), with_bytes)->first;
  }
  return hash;
}

/// The path as Settings gives it, if the setting is one.
std::optional<std::string> path_in(const Key& key, const Study::Setting& setting) {
  const auto* text = std::get_if<std::string>(&setting.value);
  if (text == nullptr || text->empty() || key.offers(setting.value)) return std::nullopt;
  return setting.path(*text);
}

Study expanded(Study study) {
  if (const auto expand = learner_of(study).expand) expand(study);
  return study;
}

void replace_value(KeyValues& values, const std::string& key, const Value& value) {
  for (auto& entry : values) {
    if (entry.first == key) entry.second = value;
  }
}

}  // namespace

const std::vector<Key>& file_keys() {
  thread_local std::vector<Key> keys;
  thread_local std::size_t seen = 0;
  for (const Learner& learner : learners().subspan(seen)) {
    ++seen;
    for (const Key& key : keys_of(learner)) {
      if (key.kept_as.empty()) continue;
      const auto known = std::ranges::find(keys, key.name, &Key::name);
      if (known == keys.end()) {
        keys.push_back(key);
      } else if (key.name == "learner") {  // whose choices grow
        *known = key;
      }
    }
  }
  return keys;
}

bool is_file_key(const std::string& key) { return std::ranges::count(file_keys(), key, &Key::name) > 0; }

Plan::Plan(Study study, fs::path folder, const HostThreads& host)
    : study_(expanded(std::move(study))), folder_(std::move(folder)), cells_(count_cells(study_)) {
  name_files();
  Bulk held;
  Recent<Schema> schemas;
  Recent<KeyValues> keys;
  parallel_for(size(), host, [&](std::size_t index) {
    Entry& entry = cells_[index];
    entry.cell = std::make_shared<Cell>(resolve_cell(index));
    Cell& prepared = *entry.cell;
    entry.fingerprint = fingerprint_of(prepared.program, *memo_);
    entry.resident = size() == 1 || (index < resident_cells && held.add(prepared) <= resident_bytes);
    entry.table_rows = prepared.program.tables.size();
    entry.keys = CellKeys(prepared.keys, keys);
    if (!entry.resident) keep_only_outline(prepared, schemas);
  });
  if (swept()) check_effects();
  decide_rows();
  decide_trials();
}

Plan::Plan(std::vector<Cell> cells) {
  Recent<KeyValues> keys;
  for (Cell& cell : cells) {
    cell.precision.reset();
    const auto own = std::make_shared<Cell>(std::move(cell));
    cells_.push_back({own, own->program.tables.size(), CellKeys(own->keys, keys)});
  }
}

/// Further files of one key are numbered: data.txt, data-2.txt.
void Plan::name_files() {
  for (const Key& key : file_keys()) {
    const fs::path name = key.kept_as;
    int count = 0;
    const auto add = [&](const Study::Setting& setting) {
      const std::optional<std::string> path = path_in(key, setting);
      if (!path || files_.contains(*path)) return;
      ++count;
      files_[*path] =
          count == 1 ? key.kept_as : fmt::format("{}-{}{}", name.stem().string(), count, name.extension().string());
    };
    const auto add_from = [&](const Study::Table& table) {
      if (table.contains(key.name)) add(table.at(key.name));
    };
    const auto axis = std::ranges::find(study_.axes(), key.name, &Study::Axis::key);
    if (axis != study_.axes().end()) {
      std::ranges::for_each(axis->values, add);
    } else {
      add_from(study_.settings());
    }
    for (const Study::Variant& variant : study_.variants()) add_from(variant.changes);
  }
}

Cell Plan::resolve_cell(std::size_t index) const {
  Study::Table settings = settings_of(study_, index);
  KeyValues originals;
  for (const Key& key : file_keys()) {
    const auto given = settings.find(key.name);
    const std::optional<std::string> path = given == settings.end() ? std::nullopt : path_in(key, given->second);
    if (!path || folder_.empty() || !fs::exists(folder_ / files_.at(*path))) continue;
    given->second.value = files_.at(*path);
    given->second.directory = folder_;
    given->second.graph = nullptr;
    originals.emplace_back(key.name, *path);
  }
  try {
    Cell cell = resolve(Study(std::move(settings), {}, {}), memo_);
    for (const auto& [key, path] : originals) replace_value(cell.keys, key, path);
    return cell;
  } catch (const InputError& error) {
    if (!swept()) throw;
    reject("{}; this is in cell {} ({})", error.what(), index, describe(parameters_of(study_, index)));
  }
}

/// A key must have an effect in some cell. If it has none, it is given again alone, for the message that says why.
void Plan::check_effects() const {
  const auto check = [&](const std::string& key, std::size_t first, std::size_t count, bool varied) {
    for (std::size_t index = first; index < first + count; ++index) {
      if (keys(index).find(key) != nullptr) return;
    }
    Study::Table settings = settings_of(study_, first);
    if (!settings.contains(key)) return;  // a variant replaces it
    settings.at(key).may_lapse = false;
    static_cast<void>(resolve(Study(settings, {}, {}), memo_));
    if (varied)
      reject("{}{} is set for some cells, but the population gives it; remove one of them", settings.at(key).place(),
             key);
  };
  for (const auto& [key, setting] : study_.settings()) {
    if (!setting.may_lapse) check(key, 0, size(), false);
  }
  for (const Study::Axis& axis : study_.axes()) check(axis.key, 0, size(), true);
  const std::vector<Study::Variant>& variants = study_.variants();
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const std::size_t each = size() / variants.size();
    for (const auto& [key, setting] : variants[i].changes) check(key, i * each, each, true);
  }
}

void Plan::decide_rows() {
  if (study_.settings().contains("output.agents")) return;
  double agents = 0;
  for (const Entry& entry : cells_) agents += static_cast<double>(entry.cell->agents);
  const bool wanted = agents <= most_agents_with_rows || outline(0).trials.steps > 0;
  const Value value = std::string(wanted ? "npy" : "none");
  study_.set("output.agents", value);
  const AgentRows rows = wanted ? AgentRows::npy : AgentRows::none;
  Recent<KeyValues> others;
  for (Entry& entry : cells_) {
    if (std::exchange(entry.cell->rows, rows) == rows) continue;
    KeyValues all = entry.keys.all();
    replace_value(all, "output.agents", value);
    entry.keys = CellKeys(all, others);
    replace_value(entry.cell->keys, "output.agents", value);
  }
}

/// The trials of all cells are one array, which has as many steps as the longest cell.
void Plan::decide_trials() {
  const auto names_of = [](const Cell& cell) {
    std::vector<std::pair<std::string, bool>> names;
    for (const Column& column : trial_columns(*cell.schema, cell.trials))
      names.emplace_back(column.name, column.type == Column::Type::label);
    return names;
  };
  u32 steps = 0;
  for (std::size_t index = 0; index < size() && outline(0).trials.steps > 0; ++index) {
    steps = std::max(steps, outline(index).trials.steps);
    if (names_of(outline(index)) != names_of(outline(0)))
      reject("{}its output.trials are not laid out as those of cell 0; run each learner as a study of its own",
             place(index));
  }
  for (const Entry& entry : cells_) entry.cell->trials.steps = steps;
}

std::shared_ptr<const Cell> Plan::load(std::size_t index) const {
  const Entry& entry = cells_.at(index);
  if (entry.resident) return entry.cell;
  const std::scoped_lock lock(loading_[index % loading_.size()]);
  if (std::shared_ptr<const Cell> cell = entry.loaded.lock()) return cell;
  Cell again = resolve_cell(index);
  again.trials = entry.cell->trials;
  // Not make_shared, with which the weak pointer would hold the cell's own bytes.
  std::shared_ptr<const Cell> cell = std::make_unique<const Cell>(std::move(again));
  if (fingerprint_of(cell->program, *memo_) != entry.fingerprint)
    throw std::runtime_error(place(index) + "an input file changed during the run; restore it");
  entry.loaded = cell;
  const std::scoped_lock keeping(keeping_);
  last_loaded_ = cell;
  return cell;
}

std::vector<u64> Plan::fingerprints() const {
  std::vector<u64> all;
  all.reserve(size());
  for (const Entry& entry : cells_) all.push_back(entry.fingerprint);
  return all;
}

KeyValues Plan::parameters(std::size_t index) const {
  KeyValues parameters = parameters_of(study_, index);
  for (auto& [key, value] : parameters) {
    if (const Value* resolved = keys(index).find(key)) value = *resolved;  // in the key's own type
  }
  return parameters;
}

std::string Plan::place(std::size_t index) const {
  return swept() ? fmt::format("cell {} ({}): ", index, describe(parameters(index))) : "";
}

void Plan::for_each_input(const std::function<void(const std::string&, std::string_view)>& keep) const {
  std::set<std::string> done;
  for (std::size_t index = 0; index < size() && !files_.empty(); ++index) {
    const Cell& cell = outline(index);
    for (std::size_t i = 0; i < cell.program.inputs.size(); ++i) {
      const InputFile& input = cell.program.inputs[i];
      const Key& key = *std::ranges::find(file_keys(), input.kept_as, &Key::kept_as);
      const std::string& name = files_.at(std::get<std::string>(*keys(index).find(key.name)));
      if (done.insert(name).second) keep(name, *load(index)->program.inputs[i].bytes);
      if (input.reading_key.empty() || !done.insert(input.reading_key).second) continue;
      const auto [suffix, bytes] = load(index)->program.inputs[i].reading();
      keep(name + suffix, bytes);
    }
  }
}

}  // namespace cogens
