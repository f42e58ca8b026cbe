// Checks of numbers that are computed from integers.
#pragma once

#include "paper/document/reading.hpp"

namespace referee::paper {

// Applies the GRIM test to the mean and the GRIMMER test to the standard deviation, if `passage` states that
// the observations are integers.
void check_mean_granularity(Statistic& result, std::string_view passage);
// Checks the percentage against the count and its denominator.
void check_percentage(Statistic& result, std::string_view passage);

}  // namespace referee::paper
