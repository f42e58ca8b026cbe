// Finds the numbers in the text of one table cell.
#pragma once

#include <span>

#include "paper/document/number_text.hpp"
#include "paper/document/paper.hpp"

namespace referee::paper {

struct ParsedCell {
  // Empty for a cell of text, even if it has digits, as "Model 1" and a significance legend have.
  std::vector<CellNumber> numbers;
  std::size_t word_count = 0;  // of words other than "to" and the names of numbers
  bool starts_with_word = false;
  bool is_incomplete = false;  // a bracket or a range is still open at the end
};

// Parses the cell whose printed lines are `lines`, which are spans of `text`.
ParsedCell parse_cell(std::string_view text, std::span<const TextSpan> lines, CommaRole comma_role);

// Returns `CommaRole::decimals` if `spans` of `text` have more decimal commas than decimal points.
CommaRole infer_comma_role(std::string_view text, std::span<const TextSpan> spans);

}  // namespace referee::paper
