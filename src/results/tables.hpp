// The CSV tables of a results folder.
#pragma once

#include <functional>
#include <unordered_map>

#include "cogens/result.hpp"
#include "io/text.hpp"

namespace cogens {

/// The shortest text that reads back exactly; empty if undefined.
std::string csv_number(double value);

/// One row of a table, with the names of its columns.
struct CsvRow {
  std::vector<std::string> names, values;

  void add(std::string name, std::string value) {
    names.push_back(std::move(name));
    values.push_back(std::move(value));
  }

  /// These add several columns, whose names begin with this one.
  void add(const std::string& name, const Share& share);
  void add(const std::string& name, const Estimate& estimate);
};

using TextSink = std::function<void(std::string_view)>;

/// The columns of a table, which are those of all its rows.
class TableColumns {
 public:
  /// A row's values in the order of the columns so far. It is empty in those that it lacks.
  std::vector<std::string> arranged(CsvRow row);
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<std::string> names_;
};

/// A table for the terminal.
class TextTable {
 public:
  void add(CsvRow row) { rows_.push_back(columns_.arranged(std::move(row))); }
  [[nodiscard]] bool empty() const { return rows_.size() == 1; }
  /// The header and the rows, aligned.
  std::string take_text();

 private:
  TableColumns columns_;
  std::vector<std::vector<std::string>> rows_{1};  ///< the first is for the header
};

/// cells.csv. Its header is known only once all the cells are.
class CellsTable {
 public:
  void add(const SomeCells& some);
  void write(const TextSink& write) const;

 private:
  struct Line {
    std::string text;
    std::size_t columns;
  };

  TableColumns columns_;
  std::vector<Line> lines_;
};

std::string cells_csv(const Result& result);
std::string curves_csv(const Result& result);
/// One cell's part of that. Cell 0 has the header.
std::string curve_lines(std::size_t index, const CellResult& cell);

/// These cells' part of the file that an analysis has by this name, such as proof.csv. It is empty if none of them has
/// that analysis.
std::string analysis_csv(const SomeCells& some, const std::string& file, bool with_header = true);

}  // namespace cogens
