// The computed tables as matrices, with an index of all their values.
#pragma once

#include "audit/alignment/alignment.hpp"
#include "audit/alignment/matrix.hpp"

namespace referee::audit::alignment {

class ComputedIndex {
 public:
  // `tables` and `labels` must outlive the index.
  ComputedIndex(std::span<const ComputedTable> tables, std::string_view paper_text, LabelCache& labels);

  [[nodiscard]] std::span<const ComputedTable> get_tables() const { return tables_; }
  // Returns whether `table` is a model or a test.
  [[nodiscard]] bool is_fit(std::size_t table) const;
  // A fit's matrix has derived columns, and its scalars are further rows of its first column. A text's is
  // empty.
  [[nodiscard]] const Matrix& get_matrix(std::size_t table) const { return matrices_[table]; }
  // Returns a matrix with a row for each term or test of every fit. The fits' scalars are further columns.
  [[nodiscard]] const Matrix& get_records() const { return records_; }
  // Returns the row of `get_records` for `row` of `table`, or kNoIndex.
  [[nodiscard]] std::size_t find_record(std::size_t table, std::size_t row) const;
  // Returns, in ascending order, the tables that have a value in the rounding interval of `printed`. Returns
  // none if so many values are in it that it identifies nothing.
  [[nodiscard]] std::vector<std::size_t> find_tables(const MatrixEntry& printed) const;
  // Returns the evidence that choosing one of the tables costs.
  [[nodiscard]] double get_selection_cost() const { return selection_cost_; }
  [[nodiscard]] ComputedSource make_source(const Matrix& matrix, const MatrixEntry& entry,
                                           Transformation transformation) const;

 private:
  std::span<const ComputedTable> tables_;
  std::vector<Matrix> matrices_;
  Matrix records_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> records_by_row_;
  std::vector<std::pair<double, std::size_t>> tables_by_value_;  // sorted
  double selection_cost_ = 0;
};

// Returns the quantity that `line` names or probably has.
inline Quantity get_line_quantity(const MatrixLine& line) {
  return line.label->quantity == Quantity::unknown ? line.hint : line.label->quantity;
}

// Returns the value in `column` of `row`, if it has a finite one.
std::optional<Value> get_computed_value(const ComputedRow& row, std::size_t column);

}  // namespace referee::audit::alignment
