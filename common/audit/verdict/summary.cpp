#include "audit/verdict/summary.hpp"

#include <algorithm>
#include <utility>

#include "audit/verdict/claim_names.hpp"
#include "core/base/text.hpp"

// Each describe_*() function after the first two returns "" or sentences that start with a space.
namespace referee::audit {
namespace {

std::string describe_missing_claims(const Ledger& ledger) {
  if (ledger.source.claims && ledger.source.are_claims_outdated == true)
    return ledger.source.claims->name + " is out of date: it was inferred from another version of the paper.";
  if (ledger.source.claims)
    return ledger.source.claims->name + " lists no claims, so there is nothing to check.";
  if (ledger.run && !ledger.run->is_finished()) return ledger.run->summary;
  return fmt::format(
      "The package has no claims.yaml{}, so there is nothing to check. Add one to it (or name one with "
      "`--claims` on the command line).",
      ledger.run ? ", no paper gives a result and the run fits no model that referee can capture" : "");
}

std::string describe_verdict_counts(const Ledger& ledger) {
  std::vector<std::string> counts;
  for (const auto& name : list_enum_names<Verdict>())
    counts.push_back(fmt::format("{} {}", ledger.verdict_counts.at(name), name));
  return fmt::format("{}: {}.", format_count(ledger.claims.size(), "claim"), join(counts, ", "));
}

bool matches_package_data(const JudgedClaim& claim) {
  const auto is_match = [](const Comparison& comparison) {
    return comparison.agreement == paper::Agreement::match;
  };
  return claim.basis == Basis::data && !claim.comparisons.empty() &&
         std::ranges::all_of(claim.comparisons, is_match);
}

// Names the declaration that would fix the most claims, if it would fix at least two.
std::string describe_common_convention(const Ledger& ledger) {
  std::map<std::string, std::ptrdiff_t> claim_counts;
  for (const auto& claim : ledger.claims) {
    for (const auto& declaration : claim.would_match_with) ++claim_counts[declaration];
  }
  const auto best =
      std::ranges::max_element(claim_counts, {}, [](const auto& entry) { return entry.second; });
  if (best == claim_counts.end() || best->second < 2) return "";
  const auto matching_count = std::ranges::count_if(ledger.claims, matches_package_data);
  return fmt::format(" {0} of {1} match as declared; {2} of {1} would with {3} on those that it explains.",
                     matching_count, ledger.claims.size(), matching_count + best->second, best->first);
}

std::string describe_incomplete_run(const std::optional<Run>& run) {
  if (!run || run->is_complete()) return "";
  if (!run->was_started()) return " The code was not run.";
  return run->is_finished() ? " The code ran without a library that it asks for, so the audit cannot hold."
                            : " The code does not run to its end, so the audit cannot hold.";
}

std::string describe_canary_coverage(const Ledger& ledger) {
  const auto untested_count = std::ranges::count_if(ledger.claims, [](const JudgedClaim& claim) {
    return is_passing(claim.verdict) &&
           (!claim.canary || claim.canary->outcome != CanaryResult::Outcome::moved);
  });
  if (!ledger.run || untested_count == 0) return "";
  return fmt::format(" {} of those that hold {} not shown to follow a change to the data.", untested_count,
                     untested_count == 1 ? "was" : "were");
}

std::string describe_dropped_models(const Ledger& ledger) {
  const std::size_t dropped_count = ledger.run ? ledger.run->dropped_model_count.value_or(0) : 0;
  const std::size_t dropped_result_count = ledger.run ? ledger.run->dropped_result_count.value_or(0) : 0;
  std::string text;
  if (dropped_count > 0)
    text = fmt::format(" The run fitted {} models, of which referee kept {} for a refit.",
                       ledger.captured_calls.size() + dropped_count, ledger.captured_calls.size());
  if (dropped_result_count > 0)
    text += fmt::format(
        " The results of {} were past the limits, as those of a bootstrap are, and were not stored.",
        format_count(dropped_result_count, "fit"));
  return text;
}

std::string describe_undeclared_numbers(const Coverage& coverage, bool has_no_claims) {
  const std::string subject = format_count(coverage.total, has_no_claims ? "number" : "other number") +
                              " in the paper's tables and statistics";
  if (coverage.unchecked == coverage.total) return fmt::format(" {} went unchecked.", subject);
  return fmt::format(" Of {}, the run regenerates {} and contradicts {}; {} went unchecked.", subject,
                     coverage.regenerated, coverage.contradicted, coverage.unchecked);
}

std::string describe_deposited_outputs(const std::optional<DepositedCounts>& counts) {
  if (!counts) return "";
  return fmt::format(
      " Outputs that came with the package agree with {} and differ from {}, which decides nothing.",
      format_count(counts->agreeing, "number"), counts->differing);
}

std::string describe_coverage(const Ledger& ledger) {
  Coverage undeclared;
  for (const JudgedNumber& number : ledger.numbers) {
    if (number.is_result() && !number.claim_id) undeclared.add_number(number.status);
  }
  if (undeclared.total > 0) return describe_undeclared_numbers(undeclared, ledger.claims.empty());
  const Coverage coverage = count_result_coverage(ledger.numbers);
  if (coverage.total == 0) return "";
  std::vector<std::string> counts;
  for (const auto& [count, status] : {std::pair(coverage.recomputed, NumberStatus::recomputed),
                                      std::pair(coverage.regenerated, NumberStatus::regenerated),
                                      std::pair(coverage.contradicted, NumberStatus::contradicted),
                                      std::pair(coverage.unchecked, NumberStatus::unchecked)}) {
    if (count > 0) counts.push_back(fmt::format("{} {}", count, get_enum_name(status)));
  }
  return fmt::format(" {} in the paper's tables and statistics: {}.", format_count(coverage.total, "number"),
                     join(counts, ", "));
}

std::string describe_paper_findings(const std::optional<PaperFindings>& findings) {
  if (!findings) return "";
  if (findings->summary.unreadable_reason) return " The paper could not be read.";
  const auto inconsistent_count = std::ranges::count(findings->results, false, &paper::Statistic::consistent);
  if (inconsistent_count == 0) return "";
  return fmt::format(" The paper has {}.",
                     format_count(static_cast<std::size_t>(inconsistent_count), "inconsistent statistic"));
}

std::string describe_passing_checks(const Ledger& ledger) {
  const bool is_exhaustive = std::ranges::all_of(
      ledger.claims, [](const JudgedClaim& claim) { return claim.robustness.is_exhaustive; });
  const bool is_approximate = std::ranges::any_of(ledger.claims, [](const JudgedClaim& claim) {
    return !claim.robustness.is_exhaustive && claim.robustness.refit_count == 0;
  });
  const std::string_view rows = is_exhaustive ? "no single row"
                                : is_approximate
                                    ? "by an approximation of each row's influence, no single row"
                                    : "none of the most influential rows";
  if (ledger.mode == Mode::verify)
    return fmt::format(" Each claim's numbers match the data, and {} changes a result.", rows);
  return fmt::format(
      " The code gives each estimate, each claim's numbers match the data, and {} changes a result.", rows);
}

std::string describe_worst_claims(const Ledger& ledger) {
  const auto count = std::ranges::count(ledger.claims, ledger.verdict, &JudgedClaim::verdict);
  // An incomplete run decides the verdict, whatever its claims have.
  if (count == 0) return "";
  const std::string results = format_count(static_cast<std::size_t>(count), "result");
  switch (ledger.verdict) {
    case Verdict::failed: return fmt::format(" The data or the run of the code contradicts {}.", results);
    case Verdict::unverifiable:
      return " Not everything could be confirmed, and no result is shown to be wrong.";
    case Verdict::fragile:
      return fmt::format(" Each claim's numbers match, but a single row of the data decides {}.", results);
    case Verdict::regenerated:
      return " This run of the author's code computed each claim's numbers. referee did not refit or "
             "stress-test all of them.";
    case Verdict::reproduced: return describe_passing_checks(ledger);
  }
  std::unreachable();
}

}  // namespace

std::string summarize_audit(const Ledger& ledger) {
  const std::string opening = ledger.claims.empty()
                                  ? describe_missing_claims(ledger)
                                  : describe_verdict_counts(ledger) + describe_common_convention(ledger) +
                                        describe_incomplete_run(ledger.run);
  return opening + describe_coverage(ledger) + describe_deposited_outputs(ledger.deposited) +
         describe_canary_coverage(ledger) + describe_dropped_models(ledger) +
         describe_paper_findings(ledger.paper);
}

std::string format_thousands(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (auto offset = std::ssize(digits) - 3; offset > 0; offset -= 3) digits.insert(offset, 1, ',');
  return digits;
}

std::string describe_number_coverage(const Coverage& coverage) {
  std::string text =
      fmt::format("{} of {} number{} confirmed", format_thousands(coverage.recomputed + coverage.regenerated),
                  format_thousands(coverage.total), coverage.total == 1 ? "" : "s");
  if (coverage.contradicted > 0)
    text += fmt::format(", {} differ{}", format_thousands(coverage.contradicted),
                        coverage.contradicted == 1 ? "s" : "");
  if (coverage.unchecked > 0) text += fmt::format(", {} not checked", format_thousands(coverage.unchecked));
  return text;
}

Coverage count_claim_coverage(std::span<const JudgedClaim> claims) {
  using enum NumberStatus;
  constexpr std::array kStatusByVerdict{contradicted, unchecked, recomputed, regenerated, recomputed};
  Coverage coverage;
  for (const JudgedClaim& claim : claims)
    coverage.add_number(kStatusByVerdict.at(static_cast<std::size_t>(claim.verdict)));
  return coverage;
}

bool is_measured_in_numbers(const Ledger& ledger) {
  return std::ranges::any_of(ledger.numbers, &JudgedNumber::is_result) &&
         std::ranges::none_of(ledger.claims, is_declared);
}

std::string describe_findings(const Ledger& ledger) {
  if (is_measured_in_numbers(ledger)) return describe_number_coverage(count_result_coverage(ledger.numbers));
  if (ledger.claims.empty()) return "Nothing was checked";
  const Coverage coverage = count_claim_coverage(ledger.claims);
  std::string text = fmt::format("{} of {} confirmed", coverage.recomputed + coverage.regenerated,
                                 format_count(coverage.total, "claim"));
  if (const auto count = std::ranges::count(ledger.claims, Verdict::fragile, &JudgedClaim::verdict);
      count > 0)
    text += fmt::format(" ({} fragile)", count);
  if (coverage.contradicted > 0) text += fmt::format(", {} failed", coverage.contradicted);
  if (coverage.unchecked > 0) text += fmt::format(", {} not checked", coverage.unchecked);
  return text;
}

std::string explain_audit_verdict(const Ledger& ledger) {
  if (ledger.claims.empty()) return describe_missing_claims(ledger) + describe_paper_findings(ledger.paper);
  return std::string(trim(describe_incomplete_run(ledger.run) + describe_worst_claims(ledger) +
                          (ledger.mode == Mode::verify ? " The code was not run." : "") +
                          describe_common_convention(ledger) + describe_paper_findings(ledger.paper)));
}

}  // namespace referee::audit
