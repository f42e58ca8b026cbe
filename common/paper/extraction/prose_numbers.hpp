// The lexer for numbers in running text.
#pragma once

#include "paper/document/number_text.hpp"
#include "paper/document/paper.hpp"

namespace referee::paper {

// A number outside the cells of tables.
struct ProseNumber {
  TextSpan span;  // includes the sign
  std::string relation;
  std::optional<NumberDefect> defect;
  CommaRole comma_role = CommaRole::thousands;
};

// Returns the numbers that start in `span` of `text` and may be results. It omits years, dates, citations,
// cross-references, identifiers, versions, footnote marks and significance levels.
std::vector<ProseNumber> find_prose_numbers(std::string_view text, TextSpan span);

// Like `normalize_number`, but also removes a currency symbol and an unreadable sign.
std::string normalize_prose_number(std::string_view printed, CommaRole comma_role = CommaRole::thousands);

inline bool starts_with_unknown_sign(std::string_view printed) { return printed.starts_with("\uFFFD"); }

}  // namespace referee::paper
