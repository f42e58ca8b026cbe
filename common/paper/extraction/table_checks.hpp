// Checks the results of one table, with the allowances that only the entire table can justify.
#pragma once

#include "paper/checks/caveats.hpp"
#include "paper/extraction/table_context.hpp"

namespace referee::paper {

struct TableResult {
  Statistic statistic;
  const ResultColumn* column = nullptr;
  bool has_row_n = false;         // `statistic.n` is printed for this result, and not for its column or table
  bool has_error_row_df = false;  // the second of `statistic.df` is from the error row below it
  const CellNumber* wald_statistic = nullptr;  // the F or chi-square in the row of an estimate
};

// Checks the consistency of each of `results`. `global_caveats` are those of the entire paper.
void check_table_results(std::span<TableResult> results, const TableContext& context,
                         const Caveats& global_caveats);

// Returns whether so many of `results` are inconsistent that an assumed meaning of brackets is probably
// wrong.
bool is_bracket_assumption_refuted(std::span<const TableResult> results);
// Returns whether fewer than one in eight of `results` are inconsistent.
bool is_mostly_consistent(std::span<const TableResult> results);

// Withdraws the checks of each kind of result, and of each column, in which most results are inconsistent. A
// t with printed degrees of freedom stays flagged, unless one adjustment explains all such p-values.
void withdraw_systematic_flags(std::span<TableResult> results);

}  // namespace referee::paper
