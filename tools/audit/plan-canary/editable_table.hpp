// A delimited, whitespace-separated or Stata file whose cells can be changed without affecting other bytes.
#pragma once

#include "audit/schema/canary.hpp"
#include "data/formats/csv_layout.hpp"
#include "stata.hpp"

namespace referee::audit {

class EditableTable {
 public:
  // Throws an input error if `bytes` is not a table. Its size must be below 4 GiB.
  EditableTable(std::string name, std::string bytes, const data::ColumnSelection& selection);

  [[nodiscard]] const std::string& get_name() const { return name_; }
  [[nodiscard]] std::optional<std::size_t> find_column_by_name(const std::string& name) const;
  // Returns the column that contains at least 90% of `values`. Returns nullopt if none does, or if `values`
  // has fewer than four distinct values.
  [[nodiscard]] std::optional<std::size_t> find_column_by_values(std::span<const double> values) const;
  // See kResultColumnPattern.
  [[nodiscard]] bool may_hold_stored_results() const;
  // Sets about a third of the rows to one of the column's high values, so that the column stays valid for any
  // model. Returns nullopt if no cell changed.
  std::optional<DataChange> change_column(std::size_t column);
  // Applies change_column() to every column except keys, and also changes the extreme values. Cells for which
  // `is_protected` is true are not changed. Returns false if no cell changed.
  using CellPredicate = std::function<bool(double)>;
  bool change_all_columns(const CellPredicate& is_protected);
  [[nodiscard]] std::string serialize_with_changes();

 private:
  struct CellLocation {
    std::uint32_t row = 0;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };
  struct Edit {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    std::string_view replacement;
  };

  std::optional<DataChange> change_cells(std::size_t column, bool changes_extremes,
                                         const CellPredicate& is_protected);
  [[nodiscard]] bool is_key_column(std::size_t column) const;
  template <class Visit>
  void visit_cells(std::size_t column, std::size_t max_rows, const Visit& visit) const;
  template <class Visit>
  void scan_rows(std::size_t max_rows, const Visit& visit) const;
  // Locates the cells of the first `max_rows` rows, so that visiting each column does not scan the text
  // again.
  void index_cells(std::size_t max_rows) const;

  std::string name_;
  std::size_t size_;
  std::string text_;
  data::CsvLayout layout_;
  std::optional<StataLayout> stata_;
  bool is_whitespace_separated_ = false;
  bool may_be_fixed_width_ = false;  // if so, a cell keeps its length
  std::set<std::size_t> changed_;
  std::vector<Edit> edits_;
  mutable std::vector<std::vector<CellLocation>> cells_by_column_;
  mutable std::size_t max_indexed_rows_ = 0;
};

}  // namespace referee::audit
