// Consistency checks among the printed numbers of one result. No difference that rounding can explain is
// flagged.
#pragma once

#include "paper/checks/caveats.hpp"
#include "paper/document/reading.hpp"

namespace referee::paper {

struct CheckContext {
  Caveats local_caveats;   // from the result's sentence, or its table's notes
  Caveats global_caveats;  // from the sentences that contain no result
  // The result's sentence and, for a mean, the previous one. For a cell, its row label, caption and notes.
  std::string_view passage;
  double min_df = 5;  // bounds for a t statistic whose df is not printed
  double max_df = 0;  // 0 for no limit
  // The number of p-values that an unstated multiplicity adjustment could cover, including this one.
  std::size_t comparison_count = 1;
  // Set if the notes state that a star means that this value is outside the confidence interval.
  std::optional<double> starred_null_value;
  bool mentions_other_hypothesis = false;  // in a table's headings; see `has_other_hypothesis`
};

// Checks the p-value, significance stars, ratio of estimate to standard error, confidence interval, range,
// percentage, effect size, and the granularity of the mean and standard deviation (GRIM and GRIMMER). Sets
// `consistent`, `explanation`, `changes_significance`, `tails`, `p_min` and `p_max` of `result` where they
// apply.
void check_consistency(Statistic& result, const CheckContext& context);
// If `result` is inconsistent, marks it as not checked and appends `reason` to its explanation.
void withdraw_inconsistency(Statistic& result, std::string_view reason);

}  // namespace referee::paper
