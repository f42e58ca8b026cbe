#include "paper/extraction/sentence_result.hpp"

#include <algorithm>

namespace referee::paper {

ProseNumber locate_number(const Paper& paper, std::string_view printed, std::string_view relation,
                          CommaRole comma_role) {
  return {
      .span = paper.get_span(printed),
      .relation = std::string(relation == "=" ? "" : relation),
      .defect = starts_with_unknown_sign(printed) ? std::optional(NumberDefect::unknown_sign) : std::nullopt,
      .comma_role = comma_role};
}

std::string ResultBuilder::add_number(std::string_view printed, std::string_view role,
                                      std::string_view relation) {
  const bool is_integer = role == "n" || role == "df" || role == "count";
  const CommaRole comma_role = role == "p"  ? CommaRole::decimals
                               : is_integer ? CommaRole::thousands
                                            : comma_role_;
  numbers.push_back({locate_number(paper_, printed, relation, comma_role)});
  const ProseNumber& number = numbers.back().number;
  result.statistic.roles_by_offset.emplace(number.span.start, role);
  if (number.defect) result.statistic.unknown_signs.emplace_back(role);
  return normalize_prose_number(printed, comma_role);
}

void ResultBuilder::set_location(TextSpan span) {
  if (paper_.text[span.end] == '%') ++span.end;
  for (const auto& [opening, closing] : {std::pair('[', ']'), {'(', ')'}}) {
    if (paper_.text[span.end] == closing &&
        std::ranges::count(paper_[span], opening) > std::ranges::count(paper_[span], closing))
      ++span.end;
  }
  result.sentence = paper_.expand_to_sentence(span);
  result.statistic.location = paper_.make_location(span, result.sentence);
}

void SentenceScan::add_result(ResultBuilder builder) {
  results.push_back(std::move(builder.result));
  numbers.append_range(builder.numbers);
}

}  // namespace referee::paper
