// A Markdown paper that is read once and aligned any number of times.
#pragma once

#include "audit/alignment/alignment.hpp"
#include "paper/extraction/list_numbers.hpp"
#include "paper/formats/read_paper.hpp"

namespace referee::audit {

struct ScannedPaper {
  explicit ScannedPaper(std::string_view markdown)
      : document(paper::read_paper("paper.md", markdown,
                                   [](const std::string&) { return std::optional<std::string>(); })),
        scan(paper::scan_paper(document)),
        numbers(paper::list_numbers(document, scan)) {}

  [[nodiscard]] Alignment align_with(std::span<const ComputedTable> computed) const {
    return align_numbers({document.text, scan.tables, scan.results, numbers}, computed);
  }

  paper::Paper document;
  paper::PaperScan scan;
  std::vector<paper::InventoryEntry> numbers;
};

}  // namespace referee::audit
