#include <set>

#include "audit/report/report.hpp"
#include "render.hpp"

namespace referee::registry {
namespace {

// A submitter's quotes are escaped, so only the page's own markup can match.
std::multiset<std::string_view> list_anchors(std::string_view page) {
  constexpr std::string_view kAttribute = " id=\"";
  std::multiset<std::string_view> anchors;
  for (auto offset = page.find(kAttribute); offset != std::string_view::npos;
       offset = page.find(kAttribute)) {
    page.remove_prefix(offset + kAttribute.size());
    anchors.insert(page.substr(0, page.find('"')));
  }
  return anchors;
}

}  // namespace

RenderResult render_study(const ReportFields& report, const audit::Plots& plots) {
  const auto ledger = from_json<audit::Ledger>(report.ledger, review::MechanicalReport::kFile);
  const std::string page = audit::render_published_report(ledger, plots);
  const auto anchors = list_anchors(page);
  for (const auto& claim : ledger.claims) {
    if (anchors.count(audit::get_claim_element_id(claim.id)) == 1) continue;
    return {.failure =
                RenderFailure{.diagnostics = {make_missing_anchor_diagnostic(
                                  "claim", claim.id, "Give each claim its own id and submit again.")}}};
  }
  return bundle_page(page, ledger.claims.size());
}

}  // namespace referee::registry
