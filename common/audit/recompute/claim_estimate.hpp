// The part of a fit that one claim is about, and its conversion to the numbers that a paper would print.
#pragma once

#include "audit/schema/recomputed.hpp"
#include "stats/estimators/term_result.hpp"

namespace referee::audit {

inline constexpr std::array kRSquaredFields{paper::Field::r_squared, paper::Field::adj_r_squared,
                                            paper::Field::within_r_squared, paper::Field::pseudo_r_squared};

// In the model's own units.
struct ClaimEstimate {
  stats::TermResult term;  // without its test
  std::size_t term_index = 0;
  std::string coefficient_name;  // empty if the estimate is not a coefficient
  std::map<paper::Field, stats::Approximation> fit_statistics;
};

bool reports_r_squared(const Claim& claim);

// Returns the values of `estimate` as they are: no test or interval is added, and no unit is changed.
StatisticValues to_statistic_values(const ClaimEstimate& estimate);
// Adds the test, the interval and the stars, and converts to the units of `claim`. A p that `estimate`
// already has is retained.
StatisticValues compute_printed_values(ClaimEstimate estimate, const Claim& claim);
double to_printed_units(double estimate, const Conventions& conventions);

}  // namespace referee::audit
