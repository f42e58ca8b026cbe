// Classifies the parts of a paper's text that are not running prose.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

enum class RegionKind : std::uint8_t {
  prose,
  table_body,
  table_heading,  // a column heading, panel title or row label
  table_text,     // a caption or note
  unparsed_row,   // a line that has the form of a table row, but is in no grid
  axis,           // the tick labels of a chart, or a page number
  code,
  bibliography
};

struct TextRegion {
  TextSpan span;
  RegionKind kind = RegionKind::prose;
  std::optional<std::size_t> table_index;
};

class TextRegions {
 public:
  TextRegions() = default;
  TextRegions(const Paper& paper, std::span<const Grid> tables);

  // Returns the region that contains `offset`. Outside all regions, returns an empty one of kind `prose`.
  [[nodiscard]] TextRegion find_region(std::size_t offset) const;

 private:
  // Each is sorted by offset. An earlier one takes precedence over a later one.
  std::vector<TextRegion> table_regions_, number_lines_, bibliographies_, code_lines_;
};

// Removes each of `tables` that consists of the entries of a bibliography.
void remove_bibliography_grids(const Paper& paper, std::vector<Grid>& tables);

// Splits `text` after paragraphs that end in a period, into chunks that are large enough for one thread each.
std::vector<TextSpan> split_into_chunks(std::string_view text);

}  // namespace referee::paper
