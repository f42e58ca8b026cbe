// The entry points for extracting and checking a paper's statistics.
#pragma once

#include "paper/extraction/sentence_result.hpp"
#include "paper/extraction/text_regions.hpp"

namespace referee::paper {

struct PaperScan {
  std::vector<Grid> tables;
  std::vector<Statistic> results;  // of sentences and tables, in text order, each checked for consistency
  // These two are the input of `list_numbers`. The numbers are in text order.
  TextRegions regions;
  std::vector<StatisticNumber> statistic_numbers;
};

// Appends to `paper.summary.gaps` if some results may be unreadable.
PaperScan scan_paper(Paper& paper);
// Checks the consistency of `results`, which were found by other means, such as a language model.
// `scanned_results` are the results of `scan_paper`.
void check_sentence_statistics(const Paper& paper, std::span<Statistic> results,
                               std::span<const Statistic> scanned_results);

}  // namespace referee::paper
