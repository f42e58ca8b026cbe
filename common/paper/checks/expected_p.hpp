// Computes the p-value that a result's other printed numbers imply.
#pragma once

#include <optional>

#include "paper/checks/consistency.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {

struct ExpectedPValue {
  ClosedInterval p;         // the values that rounding allows; two-sided for t, z and correlations
  ClosedInterval widest_p;  // also allows for unknown degrees of freedom or methods
  bool has_one_sided_form = true;
  bool is_determined = true;  // false for a t test without degrees of freedom
};

// Returns the range of |estimate / standard error| that rounding allows, or `nullopt` if `result` does not
// have both, or is neither a test nor a coefficient.
std::optional<ClosedInterval> compute_ratio_range(const Statistic& result);

// Uses the test statistic of `result`, or else the ratio of its estimate to its standard error. Returns
// `nullopt` if too few numbers are printed.
std::optional<ExpectedPValue> compute_expected_p(const Statistic& result, const CheckContext& context);

}  // namespace referee::paper
