// Detects the statements about methods that a consistency check must allow for.
#pragma once

#include <string_view>

namespace referee::paper {

// Statements in a passage that affect how a p-value is computed.
struct Caveats {
  bool is_one_sided = false;
  bool is_two_sided = false;
  bool is_corrected = false;  // for multiple comparisons or sphericity, so p may be larger
  bool is_resampled = false;  // or exact, so p need not follow from the test statistic

  // Ignores negated mentions, such as "no Bonferroni correction".
  static Caveats parse_passage(std::string_view passage);
};

// Returns whether `passage` mentions a test whose null hypothesis is not that one estimate has no effect,
// such as a test of heterogeneity.
bool has_other_hypothesis(std::string_view passage);

}  // namespace referee::paper
