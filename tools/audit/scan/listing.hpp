// The output formats of `scan`.
#pragma once

#include "audit/schema/llm_call.hpp"

namespace referee::audit {

struct ScannedPaper {
  paper::PaperSummary paper;
  std::vector<paper::Statistic> results;
  std::optional<LlmCall> model_call;
  std::vector<std::string> rejected_proposals;
  std::vector<paper::Grid> tables;
  std::vector<paper::InventoryEntry> numbers;
};

// Returns the human-readable listing. Unless `lists_all_cells` is true, it omits table cells that have no
// explanation.
std::string format_listing(std::span<const ScannedPaper> papers, bool lists_all_cells);
// Returns one row for each result, and one for each unreadable paper or part of a paper.
std::string format_csv(std::span<const ScannedPaper> papers);

}  // namespace referee::audit
