// Reads counts that are printed with their percentage, such as "27 of 136 (20%)".
#pragma once

#include "paper/extraction/sentence_result.hpp"
#include "paper/extraction/text_regions.hpp"

namespace referee::paper {

// Adds the counts in `chunk` of the paper's text to `scan`. Skips those that have a number in common with a
// result of `scan`.
void add_count_results(const Paper& paper, const TextRegions& regions, TextSpan chunk, SentenceScan& scan);

}  // namespace referee::paper
