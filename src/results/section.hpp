// How an analysis is presented: in summary.json, in the CSV tables, on the terminal, and in sentences.
#pragma once

#include <nlohmann/json.hpp>

#include "io/reject.hpp"
#include "io/text.hpp"
#include "results/tables.hpp"

namespace cogens {

using Json = nlohmann::ordered_json;  // which writes NaN as null

struct Sentences {
  std::vector<std::string> first, last;  ///< before and after those on the outcomes
};

/// Each function is called for every cell, and does nothing for one that lacks the analysis. Sentences are made from a
/// cell's JSON, so that folders of older formats get them too.
class Section {
 public:
  virtual ~Section() = default;

  /// Whether `compare_cells` or `sweep_text` has anything to do for a study like this, whose cells are still to come.
  [[nodiscard]] virtual bool needs_all_cells(const Result& /*result*/) const { return false; }
  /// Sets what depends on several cells.
  virtual void compare_cells(Result& /*result*/) const {}

  virtual void add_json(const CellResult& cell, Json& json) const = 0;
  /// To cells.csv, and to the terminal's table of a sweep.
  virtual void add_columns(const CellResult& /*cell*/, CsvRow& /*row*/) const {}
  virtual void add_sweep_columns(const CellResult& /*cell*/, CsvRow& /*row*/) const {}
  /// A CSV file of its own, if it has one, and a cell's rows in it.
  [[nodiscard]] virtual std::string file() const { return ""; }
  [[nodiscard]] virtual std::vector<CsvRow> rows(const CellResult& /*cell*/) const { return {}; }

  /// The terminal's text for a study of one cell, and its text below the table of a sweep.
  [[nodiscard]] virtual std::string text(const CellResult& cell) const = 0;
  [[nodiscard]] virtual std::string sweep_text(const Result& /*result*/) const { return ""; }
  [[nodiscard]] virtual bool is_printed_last() const { return false; }

  virtual void add_sentences(const Json& cell, Sentences& sentences) const = 0;
  /// What a sweep's findings say of one cell.
  struct Brief {
    std::string finding = {};   ///< in place of its headline
    std::string remark = {};    ///< that follows "In 3 of the cells,"
    std::string chooser = {};   ///< what has chosen this cell above the others, if anything has
    std::string addition = {};  ///< that follows its headline
  };
  [[nodiscard]] virtual Brief brief(const Json& /*cell*/) const { return {}; }
};

/// The sections of all the learners, and then those that any study can have.
std::vector<const Section*> sections();

Json to_json(const Share& share);
std::string hex(std::uint64_t digest);
/// NaN for null.
inline double number(const Json& json) { return json.is_number() ? json.get<double>() : undefined; }
inline std::string words(const Json& json) { return json.get<std::string>(); }
/// A percentage, unless the share is too small for that.
std::string chance_text(double share);
/// "2.3% (95% interval 1.2% to 3.4%)".
std::string share_text(const Json& share);

/// "12.3 (95% interval 11.9 to 12.7)".
std::string mean_text(const Json& mean);

/// “a” and “b”.
std::string quoted_names(const Json& names);

}  // namespace cogens
