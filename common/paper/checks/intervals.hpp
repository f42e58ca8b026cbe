// Checks of a result's confidence interval and range.
#pragma once

#include "paper/checks/consistency.hpp"

namespace referee::paper {

// Checks the interval against the estimate, the standard error, the stars and the p-value, and a median
// against its range.
void check_intervals(Statistic& result, const CheckContext& context);

// Returns whether one bound of a coefficient or a ratio is much further from it than the other, on both a
// linear and a log scale.
bool has_asymmetric_interval(const Statistic& result);

}  // namespace referee::paper
