// Assembles one result from a cell and the cells that accompany it.
#pragma once

#include "paper/extraction/table_context.hpp"

namespace referee::paper {

// What the cells of one result column of one panel have in common.
struct ColumnContext {
  const TableContext* table = nullptr;
  const ResultColumn* column = nullptr;
  Quantity quantity = Quantity::unknown;                    // see `resolve_column_quantity`
  Quantity assumed_bracket_quantity = Quantity::std_error;  // for an estimate's unexplained brackets
  std::optional<std::string> heading_n;                     // as in "Treated (n = 60)"
};

// Returns the result in `row` of `context.column`, or `nullopt` if there is none. Of its `table`, only the
// members about the bracket are set. `error_df` is the denominator's degrees of freedom, or null.
std::optional<Statistic> assemble_result(const Paper& paper, const ColumnContext& context,
                                         const ResultRow& row, const CellNumber* error_df);

// Returns the result for `number`, an N or R² on the printed line `line`, or `nullopt` if its value is not
// valid for `quantity`.
std::optional<Statistic> assemble_fit_statistic(const Paper& paper, Quantity quantity,
                                                const CellNumber& number, TextSpan line);

// Returns whether `percent` is `count` out of `total`, to its printed precision.
bool is_percentage_of(const std::string& percent, const std::string& count, const std::string& total);

}  // namespace referee::paper
