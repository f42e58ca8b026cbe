// Tests and confidence intervals, which follow from a TermResult in the same way for every estimator.
#pragma once

#include <cstdint>

#include "stats/estimators/term_result.hpp"

namespace referee::stats {

enum class Tail : std::uint8_t { both, greater, less };

struct TestOptions {
  std::optional<Distribution::Family> family;  // t or normal, in place of a signed statistic's default
  Tail tail = Tail::both;
};

// Sets `p`, and first the Wald statistic if `result` has one.
void add_test(TermResult& result, const TestOptions& options);

// Returns the lower and upper limits at confidence `level`, or nullopt if `result` has no interval.
std::optional<std::pair<Approximation, Approximation>> compute_confidence_interval(const TermResult& result,
                                                                                   double level);

// Returns `statistic`, its negation or its magnitude, so that a larger value is more significant.
double orient_statistic(double statistic, const Distribution& distribution, Tail tail);
// Returns the oriented statistic whose p is `significance_level`.
double compute_rejection_threshold(const Distribution& distribution, Tail tail, double significance_level);

}  // namespace referee::stats
