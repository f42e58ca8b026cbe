#include "result.hpp"

#include <algorithm>

#include "audit/schema/ledger.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "proof/project/proof_report.hpp"

namespace referee::audit {
namespace {

CheckResult to_check_result(Ledger ledger) {
  CheckResult result{std::string(get_enum_name(ledger.verdict)), ledger.summary};
  if (ledger.coverage) result.coverage = count_result_coverage(ledger.numbers);
  // No claim says why the code did not run to its end; the first fix does.
  if (ledger.run && !ledger.run->is_complete() && !ledger.claims.empty() && !ledger.fixes.empty())
    result.items.push_back(
        {"error", "run", std::string(get_enum_name(Verdict::unverifiable)), ledger.fixes.front()});
  std::ranges::stable_sort(ledger.claims, {}, &JudgedClaim::verdict);
  for (const auto& claim : ledger.claims) {
    const std::string_view severity = claim.verdict == Verdict::fragile ? "warning" : "error";
    result.items.push_back({std::string(claim.verdict >= Verdict::regenerated ? "" : severity), claim.id,
                            std::string(get_enum_name(claim.verdict)), claim.explanation,
                            ledger.source.claims ? std::optional(ledger.source.claims->name) : std::nullopt,
                            claim.line});
  }
  if (ledger.claims.empty()) result.items.push_back({"error", "claims", result.verdict, ledger.summary});
  return result;
}

CheckResult to_check_result(const proof::ProofReport& report) {
  CheckResult result{report.status, report.is_passing()
                                        ? fmt::format("Lean {} accepts {}.", report.lean_version,
                                                      format_truncated_list(report.comparator.list_targets()))
                                        : format_count(report.diagnostics.size(), "error") + "."};
  for (const auto* diagnostics : {&report.diagnostics, &report.warnings}) {
    const std::string severity = diagnostics == &report.warnings ? "warning" : "error";
    for (const auto& diagnostic : *diagnostics)
      result.items.push_back({severity, diagnostic.code, severity,
                              fmt::format("{}; {}", diagnostic.summary, diagnostic.next_action),
                              diagnostic.file, diagnostic.line});
  }
  return result;
}

}  // namespace

CheckResult read_check_result(const Path& file) try {
  if (!exists(file) || file_size(file) == 0) return {"no result", "The check did not finish; see its log."};
  const Json document = parse_json(read_file(file, kMaxDocumentBytes), file.native());
  if (const Json& error = document["error"]; !error.is_null()) {
    const std::string text =
        fmt::format("{}; {}", error["summary"].get_string(), error["next_action"].get_string());
    ResultItem item{"error", error["code"].get_string(), "not checked", text};
    if (const auto location = Regex(R"(^\S+ line \d{1,9}(?=:))").search(text)) {
      item.file = split(*location, ' ').front();
      item.line = std::stoul(std::string(split(*location, ' ').back()));
    }
    return {"not checked", text, {item}};
  }
  return document["claims"].is_null()
             ? to_check_result(from_json<proof::ProofReport>(document, file.native()))
             : to_check_result(from_json<Ledger>(document, file.native()));
} catch (const Error& error) {
  return {"no result", "The result cannot be read: " + error.summary};
}

}  // namespace referee::audit
