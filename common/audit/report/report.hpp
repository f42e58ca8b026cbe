// The audit as one HTML page with no outside asset.
#pragma once

#include "audit/report/attachments.hpp"
#include "audit/schema/ledger.hpp"
#include "audit/schema/plots.hpp"

namespace referee::audit {

inline constexpr std::string_view kReportFile = "report.html";

// The page has one script, for searching and for selecting numbers. All of its content is readable without
// it.
std::string render_report(const Ledger& ledger, const Plots& plots, const ReportAttachments& attachments);

// Returns the page that a registry publishes. It has no script, no page of the paper and no figure file.
std::string render_published_report(const Ledger& ledger, const Plots& plots);

// Returns the HTML id of a claim's section. Distinct claim ids give distinct results.
std::string get_claim_element_id(std::string_view claim_id);

}  // namespace referee::audit
