#include "audit/report/overview.hpp"

#include <algorithm>

#include "audit/report/marked_paper.hpp"
#include "audit/report/parts.hpp"
#include "audit/report/report.hpp"
#include "audit/verdict/summary.hpp"

namespace referee::audit {
namespace {

Html render_bar_legend(const Coverage& coverage, bool is_of_numbers) {
  Html items;
  const auto add_item = [&](NumberStatus status, std::uint64_t count, std::string_view label) {
    if (count > 0)
      items += Html(R"(<li><span class="bar"><i class="{}"></i></span>{} {}</li>)", get_status_class(status),
                    format_thousands(count), label);
  };
  std::string confirmed = "confirmed";
  if (is_of_numbers && coverage.recomputed > 0 && coverage.regenerated > 0) {
    confirmed += fmt::format(": {} refitted, {} only rerun", format_thousands(coverage.recomputed),
                             format_thousands(coverage.regenerated));
  } else if (is_of_numbers) {
    confirmed += coverage.recomputed > 0 ? " by referee's own refit" : " by rerunning the code";
  }
  add_item(NumberStatus::recomputed, coverage.recomputed + coverage.regenerated, confirmed);
  add_item(NumberStatus::contradicted, coverage.contradicted,
           !is_of_numbers               ? "failed"
           : coverage.contradicted == 1 ? "differs"
                                        : "differ");
  add_item(NumberStatus::unchecked, coverage.unchecked, "not checked");
  return Html(R"(<ul class="legend">{}</ul>)", items);
}

// States the numbers that a headline in claims leaves out.
Html render_paper_coverage(const Ledger& ledger) {
  Coverage coverage = count_result_coverage(ledger.numbers);
  // A published ledger has only the totals, which include the other numbers in prose.
  if (ledger.numbers.empty()) coverage = ledger.coverage.value_or(Coverage());
  if (coverage.total == 0) return {};
  return Html("<p>In the paper as a whole: {}.</p>", describe_number_coverage(coverage));
}

// Links to the first number that `action` concerns, or else to its table or figure, or else to its first
// claim.
Html render_action_link(const ReportContext& context, const Action& action) {
  const Ledger& ledger = context.ledger;
  const auto render_link = [](std::string_view id, std::string_view text) {
    return Html(R"( <a class="jump" href="#{}">{}</a>)", id, text);
  };
  const auto claim = action.claim_ids.empty()
                         ? ledger.claims.end()
                         : std::ranges::find(ledger.claims, action.claim_ids.front(), &JudgedClaim::id);
  std::span<const std::size_t> numbers = action.number_indexes;
  if (numbers.empty() && claim != ledger.claims.end())
    numbers = context.claim_numbers[static_cast<std::size_t>(claim - ledger.claims.begin())];
  if (!numbers.empty() && numbers.front() < ledger.numbers.size()) {
    const auto marked = std::ranges::find_if(numbers, [&](std::size_t index) {
      return index < ledger.numbers.size() &&
             (ledger.numbers[index].status == NumberStatus::contradicted || context.warnings.contains(index));
    });
    return render_link(fmt::format("m{}", marked == numbers.end() ? numbers.front() : *marked),
                       "Show in the paper");
  }
  if (const auto exhibit = std::ranges::find(ledger.exhibits, action.exhibit_name, &Exhibit::name);
      exhibit != ledger.exhibits.end()) {
    if (const std::string id = find_exhibit_element_id(context, exhibit->name, exhibit->page); !id.empty())
      return render_link(id, "Show in the paper");
  }
  return claim == ledger.claims.end() ? Html()
                                      : render_link(get_claim_element_id(claim->id), "Show the evidence");
}

Html render_action_list(const ReportContext& context, std::string_view title, ActionLevel level) {
  const auto actions = context.ledger.list_actions(level);
  Html items;
  for (const Action& action : actions)
    items += Html("<li>{}{}</li>", render_prose(action.text), render_action_link(context, action));
  if (actions.empty() && level == ActionLevel::suggested) return {};
  return Html(R"(<section id="{}"><h2>{}</h2>{}</section>)", get_enum_name(level), title,
              actions.empty() ? Html("<p>None.</p>") : Html("<ol>{}</ol>", items));
}

}  // namespace

Html render_findings(const ReportContext& context) {
  const Ledger& ledger = context.ledger;
  const bool is_of_numbers = is_measured_in_numbers(ledger);
  const Coverage coverage =
      is_of_numbers ? count_result_coverage(ledger.numbers) : count_claim_coverage(ledger.claims);
  return Html(R"(<section class="findings" aria-labelledby="headline"><h2 id="headline">{0}</h2>{1}{2}{3})"
              R"(<p class="verdict {4}">Verdict: <strong>{4}</strong>. {5}</p></section>)"
              "\n",
              describe_findings(ledger), render_coverage_bar(coverage),
              coverage.total > 0 ? render_bar_legend(coverage, is_of_numbers) : Html(),
              is_of_numbers ? Html() : render_paper_coverage(ledger), get_enum_name(ledger.verdict),
              render_prose(explain_audit_verdict(ledger)));
}

Html render_actions(const ReportContext& context) {
  return Html(R"(<div class="actions" id="fixes">{}{}</div>)"
              "\n",
              render_action_list(context, "Required actions", ActionLevel::required),
              render_action_list(context, "Suggested actions", ActionLevel::suggested));
}

}  // namespace referee::audit
