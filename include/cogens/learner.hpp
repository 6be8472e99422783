// What a learner declares on the host. Validation, `show`, the statistics and every output follow from it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cogens/result.hpp"
#include "cogens/settings.hpp"
#include "cogens/target.hpp"

namespace cogens {

/// The meaning of a word that an agent writes.
struct Column {
  enum class Type : std::uint8_t {
    label,  ///< a whole number that names something
    count,  ///< a whole number whose total is reported
    fixed,  ///< a multiple of `unit` whose mean is reported
    real,   ///< the bits of a float, in traces only; the value is `offset` + `unit` times that
  };

  std::string name;
  Type type;
  double unit = 1, offset = 0;

  [[nodiscard]] double decode(u32 word) const;
  [[nodiscard]] u32 encode(double value) const;
};

/// An agent of the `reference` backend. Its outputs are the values of the fast agent's columns.
class ReferenceAgent {
 public:
  virtual ~ReferenceAgent() = default;
  [[nodiscard]] virtual bool running() const = 0;
  /// Takes step `n`, and appends what happened to `trace` unless that is null.
  virtual void step(u32 n, std::vector<double>* trace) = 0;
  [[nodiscard]] virtual std::vector<double> observe(u32 step) const = 0;
  [[nodiscard]] virtual std::vector<double> record() const = 0;
};

/// A learner with every parameter fixed, ready to run on any backend.
struct Model {
  std::vector<std::string> outcomes;  ///< the last is the censored one
  std::vector<u32> best_outcomes;     ///< converging on any other is `wrong`

  std::string time_name;  ///< of the time metric
  u32 steps_per_time = 1;
  u32 horizon = 0;           ///< in steps
  u32 comparable_steps = 0;  ///< over which rounding parts well under 1% of agents from the reference
  bool stops = true;         ///< whether agents can stop before the horizon

  std::vector<Column> record;  ///< after the RecordColumn ones and before the hash
  std::vector<Column> curves;
  std::vector<Column> trace;
  u32 usual_mark_spacing = 1;  ///< in steps
  u64 usual_agents = 100'000;

  std::vector<Row> tables;
  std::shared_ptr<const void> params;
  Kernels (*kernels)(Target target, const void* params) = nullptr;
  std::function<std::unique_ptr<ReferenceAgent>(u64 agent)> reference;

  std::string outside_envelope;  ///< if the fast backends would be biased: why, and the remedy

  std::optional<DataReport> data;  ///< for a user's file
  std::string data_file;           ///< its bytes, which the results folder keeps

  template <FastLearner Learner>
  void use_kernels(const typename Learner::Params& values) {
    using Params = typename Learner::Params;
    params = std::make_shared<const Params>(values);
    kernels = [](Target target, const void* erased) {
      return kernels_for<Learner>(target, *static_cast<const Params*>(erased));
    };
  }

  [[nodiscard]] u32 record_words() const { return first_own_column + static_cast<u32>(record.size()) + 2; }
  [[nodiscard]] u32 hash_column() const { return record_words() - 2; }
};

struct BuiltInStudy {
  std::string name;
  std::string description;
  KeyValues settings = {};
};

struct Learner {
  std::string name;
  std::vector<Key> keys;
  std::vector<BuiltInStudy> studies;
  /// Studies that together reach all of its compiled classes and branches, for `verify`, as lists of KEY=VALUE.
  std::vector<std::vector<std::string>> checks;
  /// Reads the keys and builds the model. Throws InputError.
  Model (*prepare)(Settings& settings, u64 seed);
};

const std::vector<Learner>& learners();

}  // namespace cogens
