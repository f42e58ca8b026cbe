// Labels of the paper that the computed values contradict. A label that is merely unknown is no conflict,
// because papers rename variables.
#pragma once

#include <set>

#include "audit/alignment/block.hpp"
#include "audit/schema/computed_table.hpp"
#include "paper/document/grid.hpp"

namespace referee::audit::alignment {

// Returns a clause that says how the label of `printed_line`, which must be mapped, names another computed
// line, or "" if it does not.
std::string find_line_conflict(const Block& block, std::size_t axis, std::size_t printed_line);

// Each member is "" or a clause that describes the conflict. A caption or a note may describe only some
// columns, so the last three count only if every model of the table has them.
struct ModelConflicts {
  std::string column;  // with the column's headings, or its rows of text such as "Fixed effects: Yes"
  std::string caption_estimator;
  std::string weights;
  std::string clusters;

  [[nodiscard]] bool has_conflict() const {
    return !column.empty() || !caption_estimator.empty() || !weights.empty() || !clusters.empty();
  }
};

// What a table says about the model of one column and panel.
struct ColumnDescription {
  const paper::Grid* grid = nullptr;
  std::size_t column = 0;
  std::size_t panel = 0;
  std::size_t term_count = 0;  // of the model's terms that the column prints
};

// `outcome_keys` has the `Label::key` of every model's outcome.
ModelConflicts find_model_conflicts(const ColumnDescription& description, const ComputedTable& table,
                                    const std::set<std::string>& outcome_keys);

}  // namespace referee::audit::alignment
