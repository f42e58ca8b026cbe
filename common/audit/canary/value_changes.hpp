// Compares what the first run computed with what a run on changed data computed, cell by cell. A value that
// stays the same was typed into a script or read from a stored result, or else it is a count.
#pragma once

#include <map>
#include <span>

#include "audit/schema/computed_table.hpp"

namespace referee::audit {

enum class ValueChange : std::uint8_t {
  moved,
  unchanged_in_moved_table,  // a count, or a typed number beside computed ones
  unchanged,                 // and so is the rest of its table
  unknown                    // the changed run has no such table or cell
};

class ValueChanges {
 public:
  // Both spans must outlive this object.
  ValueChanges(std::span<const ComputedTable> first, std::span<const ComputedTable> changed);

  // `table_index` is into `first`. `row` and `column` are labels, and either may name a model's statistic. A
  // column that the table lacks is taken to be derived from the whole row. `line` and `value` select among
  // cells with the same labels.
  ValueChange get_change(std::size_t table_index, std::string_view row, std::string_view column,
                         std::optional<std::size_t> line, std::optional<double> value = std::nullopt);

 private:
  struct Cell {
    std::string_view column;
    std::optional<std::size_t> line;
    double value = 0;
    std::optional<bool> has_moved;  // nullopt if the changed run has no such cell
  };
  struct Comparison {
    std::map<std::string_view, std::vector<Cell>> cells_by_row;
    std::map<std::string_view, std::optional<bool>> moved_statistics;
    bool has_moved_cell = false;
  };

  static Comparison compare_tables(const ComputedTable& first, const ComputedTable& changed);

  std::span<const ComputedTable> first_;
  std::vector<const ComputedTable*> counterparts_;  // one for each of `first_`; null if there is none
  std::map<std::size_t, Comparison> comparisons_;   // by table index, computed on first use
};

}  // namespace referee::audit
