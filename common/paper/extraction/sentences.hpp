// Extracts the results in running text.
#pragma once

#include "paper/extraction/sentence_result.hpp"
#include "paper/extraction/text_regions.hpp"

namespace referee::paper {

// Returns the results and the named numbers in `chunk` of the paper's text, each in text order. The
// consistency of the results is not yet checked.
SentenceScan scan_sentences(const Paper& paper, const TextRegions& regions, TextSpan chunk);

}  // namespace referee::paper
