#include "paper/document/field.hpp"

#include "core/base/text.hpp"

namespace referee::paper {

std::vector<ReportedValue> parse_reported_values(const std::map<std::string, std::string>& reported) {
  std::vector<ReportedValue> values;
  const auto add_value = [&](Field field, std::string_view text) {
    const bool is_starred = field == Field::stars && text.find_first_not_of('*') == std::string_view::npos;
    values.push_back({.field = field,
                      .text = std::string(field == Field::stars && text.empty() ? "none" : trim(text)),
                      .printed = is_starred ? PrintedNumber{.value = static_cast<long double>(text.size())}
                                            : parse_printed_number(text, is_count(field))});
  };
  for (const Field field : kFields) {
    const auto found = reported.find(std::string(get_enum_name(field)));
    if (found == reported.end()) continue;
    const std::string_view text = found->second;
    const auto comma = field == Field::df ? text.find(", ") : std::string_view::npos;
    add_value(field, text.substr(0, comma));
    if (comma != std::string_view::npos) add_value(Field::df2, text.substr(comma + 2));
  }
  return values;
}

std::string_view get_field_title(Field field) {
  constexpr std::array<std::string_view, kFields.size()> kTitles{"estimate",       "standard error",
                                                                 "test statistic", "p-value",
                                                                 "sample size",    "df",
                                                                 "second df",      "R²",
                                                                 "adjusted R²",    "within R²",
                                                                 "pseudo R²",      "lower limit",
                                                                 "upper limit",    "significance"};
  return kTitles.at(static_cast<std::size_t>(field));
}

}  // namespace referee::paper
