// Parses a table's caption and notes.
#pragma once

#include <map>
#include <set>

#include "paper/extraction/table_labels.hpp"

namespace referee::paper {

struct TableNotes {
  std::map<char, Quantity> quantity_by_bracket;  // what `(` and `[` contain
  std::vector<CellFormat> descriptive_formats;   // as in "Values are mean (SD) or n (%)"
  std::map<std::string, double> legend;          // the significance level of each symbol, such as `**`
  // Set if a star means that a value is outside the confidence interval. The inner value is unset for "null
  // hypothesis value", which depends on the scale of the column.
  std::optional<std::optional<double>> starred_null_value;
  bool has_ratios = false;              // some estimates are odds, hazard, risk or rate ratios
  std::set<std::size_t> ratio_columns;  // their printed column numbers, if the notes list them
  bool is_clustered = false;
  bool has_qualified_p = false;  // the p-values are adjusted, resampled or of another hypothesis
  std::optional<std::string> standard_error_type;  // see `parse_standard_error_type`

  static TableNotes parse_notes(std::string_view text);
};

}  // namespace referee::paper
