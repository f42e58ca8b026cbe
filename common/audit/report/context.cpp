#include "audit/report/context.hpp"

#include <algorithm>
#include <ranges>

#include "audit/verdict/claim_names.hpp"

namespace referee::audit {

ReportContext::ReportContext(const Ledger& audit_ledger, const ReportAttachments& report_attachments)
    : ledger(audit_ledger),
      attachments(report_attachments),
      claim_names(list_claim_names(ledger)),
      claim_numbers(list_claim_numbers(ledger)),
      claim_by_number_(ledger.numbers.size()) {
  for (const auto& [claim, indexes] : std::views::zip(ledger.claims, claim_numbers)) {
    for (const std::size_t index : indexes) claim_by_number_[index] = &claim;
  }
  add_claim_warnings();
  if (ledger.paper) add_inconsistency_warnings(*ledger.paper);
}

const JudgedClaim* ReportContext::find_claim(std::size_t number_index) const {
  return claim_by_number_.at(number_index);
}

const PageImage* ReportContext::find_page(std::optional<std::size_t> page) const {
  const auto image = std::ranges::lower_bound(attachments.pages, page.value_or(0), {}, &PageImage::page);
  return image != attachments.pages.end() && image->page == page ? &*image : nullptr;
}

// A claim can be fragile, or fail on its stars or its canary, while none of its numbers differs.
void ReportContext::add_claim_warnings() {
  const auto is_contradicted = [&](std::size_t index) {
    return ledger.numbers[index].status == NumberStatus::contradicted;
  };
  for (const auto& [claim, indexes] : std::views::zip(ledger.claims, claim_numbers)) {
    if ((claim.verdict != Verdict::fragile && claim.verdict != Verdict::failed) || indexes.empty() ||
        std::ranges::any_of(indexes, is_contradicted))
      continue;
    // The first comparison is of the estimate or the test statistic, which a sentence may print after its df.
    const auto leading = std::ranges::find_if(indexes, [&](std::size_t index) {
      return !claim.comparisons.empty() && ledger.numbers[index].text == claim.comparisons.front().printed;
    });
    warnings[leading == indexes.end() ? indexes.front() : *leading] = claim.explanation;
  }
}

void ReportContext::add_inconsistency_warnings(const PaperFindings& findings) {
  const auto get_start = [](const JudgedNumber& number) { return number.location.source.start; };
  for (const paper::Statistic& result : findings.results) {
    if (result.consistent != false) continue;
    const auto first = std::ranges::lower_bound(ledger.numbers, result.location.start, {}, get_start);
    if (first == ledger.numbers.end() || get_start(*first) >= result.location.end) continue;
    std::string& warning = warnings[static_cast<std::size_t>(first - ledger.numbers.begin())];
    warning += fmt::format("{}The numbers of `{}` contradict each other. {}", warning.empty() ? "" : " ",
                           result.format_as_printed(), result.explanation.value_or(""));
  }
}

}  // namespace referee::audit
