#include "audit/report/paper_statistics.hpp"

#include "audit/report/parts.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxListedResults = 2000;

Html render_in_context(const paper::SourceLocation& location, const std::optional<paper::TableCell>& cell) {
  if (!cell)
    return Html(R"(<blockquote>{}<mark>{}</mark>{} <cite>{}</cite></blockquote>)", location.before,
                location.excerpt, location.after, location.describe());
  const std::string bracket = cell->bracket.value_or("");
  return Html(
      R"(<blockquote><table class="cell"><tr><td></td><th scope="col">{}</th></tr><tr><th scope="row">{}</th><td><mark>{}</mark></td></tr></table><cite>{}, column {}, {}</cite></blockquote>)",
      cell->heading, cell->row,
      location.excerpt.contains(bracket) ? location.excerpt : location.excerpt + " " + bracket, cell->name,
      cell->column, location.describe());
}

Html render_result_item(const paper::Statistic& result) {
  const std::string_view css_class = !result.consistent   ? "unresolved"
                                     : *result.consistent ? "match"
                                                          : "mismatch";
  return Html(R"(<li class="{}"><span class="tag">{}</span> {}{}{}</li>)", css_class,
              result.get_consistency_label(), result.explanation.value_or(""),
              result.found_by == paper::ExtractionMethod::rules
                  ? ""
                  : fmt::format(" Proposed by a {} model.", get_enum_name(result.found_by)),
              render_in_context(result.location, result.table));
}

}  // namespace

Html render_anchor_fact(const paper::Anchor& anchor) {
  return render_fact("In the paper", anchor.location ? render_in_context(*anchor.location, anchor.table)
                                                     : Html("{}", anchor.explanation));
}

Html render_consistency_section(const PaperFindings& paper) {
  Html section("<h2>The paper's internal consistency</h2>");
  if (paper.summary.unreadable_reason)
    return section += Html("<p>{} was not read: {}.</p>\n", paper.summary.name,
                           render_prose(*paper.summary.unreadable_reason));
  std::array<Html, 2> lists;
  std::array<std::size_t, 2> counts{};
  for (const auto& result : paper.results) {
    const std::size_t list_index = result.consistent == false ? 0 : 1;
    if (++counts.at(list_index) <= kMaxListedResults) lists.at(list_index) += render_result_item(result);
  }
  section += Html(
      "<p>{} found in {}, and each checked against its own other numbers where it has enough: {} "
      "inconsistent.</p>",
      format_count(paper.results.size(), "statistic"), paper.summary.name, counts[0]);
  for (const auto& gap : paper.summary.gaps)
    section += Html("<p>It was read only in part: {}.</p>", render_prose(gap));
  if (counts[0] > 0) section += Html(R"(<ul class="found">{}</ul>)", lists[0]);
  if (counts[1] > 0)
    section += render_details(counts[1] > kMaxListedResults
                                  ? fmt::format("The first {} of the other {}", kMaxListedResults, counts[1])
                                  : fmt::format("The other {}", counts[1]),
                              Html(R"(<ul class="found">{}</ul>)", lists[1]));
  Html rejected_items;
  for (const auto& reason : paper.rejected_proposals) rejected_items += Html("<li>{}</li>", reason);
  if (!paper.rejected_proposals.empty())
    section += render_details("A model's proposals that the paper did not bear out",
                              Html("<ul>{}</ul>", rejected_items));
  return section;
}

}  // namespace referee::audit
