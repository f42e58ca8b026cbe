// Small pieces of markup that the report's sections share.
#pragma once

#include "audit/report/attachments.hpp"
#include "audit/schema/numbers.hpp"
#include "audit/schema/verdict.hpp"
#include "core/base/text.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

inline Html render_verdict_tag(Verdict verdict) {
  return Html(R"(<span class="tag {0}">{0}</span>)", get_enum_name(verdict));
}
inline Html render_code(std::string_view text) { return Html("<code>{}</code>", text); }

// Explanations put names and settings between backquotes.
inline Html render_prose(std::string_view text) {
  const auto parts = split(text, '`');
  if (parts.size() % 2 == 0) return Html("{}", text);
  Html result;
  for (std::size_t i = 0; i < parts.size(); ++i)
    result += i % 2 == 0 ? Html("{}", parts[i]) : render_code(parts[i]);
  return result;
}

template <class Value>
Html render_fact(std::string_view name, const Value& value) {
  return Html("<dt>{}</dt><dd>{}</dd>", name, value);
}

inline Html render_details(std::string_view title, const Html& content) {
  return Html("<details><summary>{}</summary>{}</details>\n", title, content);
}

// Returns the CSS class of `status`. A recomputed and a regenerated number are both `confirmed`.
std::string_view get_status_class(NumberStatus status);
std::string_view get_status_label(NumberStatus status);
Html render_status_tag(NumberStatus status);

// Renders a bar whose segments are proportional to the counts, and differ in pattern as well as in colour.
Html render_coverage_bar(const Coverage& coverage);

// Wraps `rows`, each with a row header and two cells, in a table of printed and computed values.
Html render_comparison_rows(const Html& rows);

Html render_image(const EmbeddedImage& image, std::string_view description);

// Returns the value that `number` was compared with, to more digits than the paper prints, or "".
std::string format_computed_value(const JudgedNumber& number);

// Returns `name` with "page 3" at its start changed to "Page 3". A file name or an id is left unchanged.
std::string capitalize_location(std::string name);

}  // namespace referee::audit
