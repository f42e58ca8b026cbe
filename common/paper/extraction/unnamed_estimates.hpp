// Finds the estimate that an error or an interval belongs to, as in "6.8% (std. err. 1.0%)".
#pragma once

#include "paper/extraction/statistic_tokens.hpp"
#include "paper/extraction/text_regions.hpp"

namespace referee::paper {

// Returns `tokens` with a token for each estimate that has no name. The span of an estimate's token is
// extended over its unit. Bracketed numbers that have no name and follow no estimate are removed.
std::vector<StatisticToken> add_unnamed_estimates(const Paper& paper, const TextRegions& regions,
                                                  std::span<const StatisticToken> tokens);

}  // namespace referee::paper
