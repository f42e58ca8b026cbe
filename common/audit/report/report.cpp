#include "audit/report/report.hpp"

#include "audit/report/audit_record.hpp"
#include "audit/report/checklists.hpp"
#include "audit/report/claims.hpp"
#include "audit/report/marked_paper.hpp"
#include "audit/report/number_list.hpp"
#include "audit/report/overview.hpp"
#include "audit/report/paper_statistics.hpp"
#include "audit/report/run.hpp"
#include "audit/report/script.hpp"
#include "audit/report/style.hpp"
#include "audit/verdict/summary.hpp"
#include "core/base/base64.hpp"
#include "core/hash/sha256.hpp"

namespace referee::audit {
namespace {

Html render_navigation(const Ledger& ledger) {
  Html links;
  const auto add_link = [&](bool has_section, std::string_view id, std::string_view title) {
    if (has_section) links += Html(R"(<a href="#{}">{}</a>)", id, title);
  };
  add_link(!ledger.exhibits.empty(), "exhibits", "Tables and figures");
  add_link(!ledger.package_checks.empty(), "package", "Package");
  add_link(!ledger.numbers.empty(), "paper", "Marked-up paper");
  add_link(!ledger.numbers.empty(), "numbers", "All numbers");
  add_link(!ledger.claims.empty(), "claims", "Evidence");
  add_link(ledger.run.has_value(), "code", "Code");
  add_link(true, "scope", "Scope");
  return Html(R"(<nav aria-label="Sections">{}</nav>)", links);
}

// The script unhides the toolbar and fills the inspector.
Html add_controls(const Html& sections, bool has_numbers) {
  return Html(
      R"(<div class="explorer"><div id="toolbar" role="search" hidden>)"
      R"(<input type="search" aria-label="Search the numbers and claims" placeholder="Number or label">)"
      R"(<select aria-label="Status"><option value="">Any status</option><option value="differs">Differs</option>)"
      R"(<option value="flagged">Caution</option><option value="unchecked">Not checked</option>)"
      R"(<option value="confirmed">Confirmed</option></select>)"
      R"(<button type="button" id="previous">Previous</button><button type="button" id="next">Next</button>)"
      R"(<button type="button" id="zoom" aria-pressed="false" hidden>Zoom</button><output></output></div><div class="sections">{}</div>{}</div>)"
      "\n",
      sections,
      has_numbers ? Html(R"(<section id="inspector" aria-label="Selected number" hidden></section>)")
                  : Html());
}

Html render_body(const ReportContext& context, const Plots& plots, bool has_script) {
  const Ledger& ledger = context.ledger;
  Html body("<header><h1>{}</h1>{}</header>\n{}{}", ledger.title, render_navigation(ledger),
            render_findings(context), render_actions(context));
  body += render_exhibits_section(context);
  body += render_package_section(ledger);
  Html results = render_marked_paper(context);
  results += render_number_list(context);
  results += render_claims_section(context, plots);
  body += has_script && !results.str().empty() ? add_controls(results, !ledger.numbers.empty()) : results;
  if (ledger.paper) body += render_consistency_section(*ledger.paper);
  if (ledger.run) body += render_run_section(*ledger.run, ledger);
  return body += render_audit_record(ledger);
}

std::string format_page_title(const Ledger& ledger) {
  return fmt::format("{}: {}", ledger.title, describe_findings(ledger));
}

// Returns the SHA-256 of `script` in Base64, as a Content-Security-Policy names it.
std::string hash_script(std::string_view script) {
  const std::string hex = compute_sha256(script).str();
  std::string bytes;
  for (std::size_t offset = 0; offset < hex.size(); offset += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(offset, 2), nullptr, 16));
  return to_base64(bytes);
}

}  // namespace

std::string render_report(const Ledger& ledger, const Plots& plots, const ReportAttachments& attachments) {
  return render_html_page(format_page_title(ledger), kReportStyle,
                          render_body(ReportContext(ledger, attachments), plots, true),
                          InlineScript{kReportScript, hash_script(kReportScript.text)});
}

std::string render_published_report(const Ledger& ledger, const Plots& plots) {
  const ReportAttachments no_attachments;
  return render_html_page(format_page_title(ledger), kReportStyle,
                          render_body(ReportContext(ledger, no_attachments), plots, false));
}

}  // namespace referee::audit
