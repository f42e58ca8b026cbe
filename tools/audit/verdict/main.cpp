#include <algorithm>
#include <ranges>

#include "audit/report/report.hpp"
#include "audit/schema/request.hpp"
#include "audit/verdict/claim_names.hpp"
#include "audit/verdict/summary.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "verdict",
    .summary = "Print an audit's result, and exit 0 only if it holds.",
    .example = "referee verdict --packet .referee/ID --fail-on fragile",
    .options = {provenance::kPacketOption,
                {"--fail-on", "VERDICT", "Exit 1 on this or worse (default: as the audit was asked)"}},
};

constexpr std::size_t kMaxListedClaims = 10;

std::string describe_claim(const JudgedClaim& claim, std::string_view name, std::size_t name_width,
                           bool is_explained) {
  std::vector<std::string> numbers;
  for (const auto& comparison : claim.comparisons) {
    const std::string_view verb =
        comparison.agreement == paper::Agreement::mismatch ? "but recomputed" : "recomputed";
    numbers.push_back(
        fmt::format("{} {}{}", get_enum_name(comparison.field), comparison.printed,
                    comparison.recomputed ? fmt::format(" ({} {})", verb, *comparison.recomputed) : ""));
  }
  if (const auto estimate = claim.recomputed[paper::Field::estimate]; estimate && numbers.empty())
    numbers.push_back(fmt::format("recomputed estimate {:.5g}", *estimate));
  std::string text =
      fmt::format("{:<12}  {:<{}}  {}\n", get_enum_name(claim.verdict), escape_control_characters(name),
                  name_width, escape_control_characters(join(numbers, ", ")));
  if (is_explained && (claim.verdict != Verdict::reproduced ||
                       (claim.anchor && claim.anchor->status == paper::Anchor::Status::unanchored)))
    text += fmt::format("{:<12}  {}\n", "", escape_control_characters(claim.explanation));
  return text;
}

// Unverifiable claims that share an explanation form one group. Of a long list, only the claims that need
// attention are returned, the worst first.
std::vector<std::vector<std::size_t>> group_listed_claims(std::span<const JudgedClaim> claims) {
  const bool is_long = claims.size() > kMaxListedClaims;
  std::vector<std::vector<std::size_t>> groups;
  std::map<std::string_view, std::size_t> group_by_cause;
  for (std::size_t index = 0; index < claims.size(); ++index) {
    const JudgedClaim& claim = claims[index];
    if (is_long && claim.verdict >= Verdict::regenerated) continue;
    const std::size_t group_index =
        claim.verdict == Verdict::unverifiable
            ? group_by_cause.emplace(claim.explanation, groups.size()).first->second
            : groups.size();
    if (group_index == groups.size()) groups.emplace_back();
    groups[group_index].push_back(index);
  }
  if (is_long)
    std::ranges::stable_sort(groups, {}, [&](const auto& group) { return claims[group[0]].verdict; });
  return groups;
}

std::string describe_claims(const Ledger& ledger) {
  constexpr std::size_t kMaxListedPerCause = 5;
  auto names = list_claim_names(ledger);
  std::size_t name_width = 0;
  for (auto&& [claim, name] : std::views::zip(ledger.claims, names)) {
    if (is_declared(claim)) name = claim.id;
    name_width = std::max(name_width, std::min<std::size_t>(name.size(), 32));
  }
  const auto groups = group_listed_claims(ledger.claims);
  std::string text;
  std::size_t unlisted_count = ledger.claims.size();
  for (const auto& group : std::views::take(groups, kMaxListedClaims)) {
    const JudgedClaim& first = ledger.claims[group[0]];
    for (const std::size_t index : std::views::take(group, kMaxListedPerCause))
      text += describe_claim(ledger.claims[index], names[index], name_width, group.size() == 1);
    if (group.size() > kMaxListedPerCause)
      text += fmt::format("{:<12}  and {} more\n", get_enum_name(first.verdict),
                          group.size() - kMaxListedPerCause);
    if (group.size() > 1)
      text += fmt::format("{:<12}  Each of these {}: {}\n", "", group.size(),
                          escape_control_characters(first.explanation));
    unlisted_count -= group.size();
  }
  if (unlisted_count > 0 && !text.empty())
    text += fmt::format("The report has {}.\n", format_count(unlisted_count, "more claim"));
  return text.empty() ? text : '\n' + text;
}

// Prints at most `max_count` actions.
std::string describe_actions(const Ledger& ledger, ActionLevel level, std::string_view title,
                             std::size_t max_count) {
  const auto actions = ledger.list_actions(level);
  if (actions.empty()) return "";
  std::string text = fmt::format("\n{}:\n", title);
  for (std::size_t index = 0; index < std::min(actions.size(), max_count); ++index)
    text += fmt::format("{:>3}. {}\n", index + 1, escape_control_characters(actions[index].text));
  if (actions.size() > max_count)
    text += fmt::format("     The report has {} more.\n", actions.size() - max_count);
  return text;
}

std::string describe_audit(const Ledger& ledger) {
  std::string text = describe_findings(ledger) + ".\n";
  // In an audit of a paper's numbers, the actions name those that need attention.
  if (!is_measured_in_numbers(ledger)) {
    if (const Coverage coverage = count_result_coverage(ledger.numbers); coverage.total > 0)
      text += fmt::format("In the paper as a whole: {}.\n", describe_number_coverage(coverage));
    text += describe_claims(ledger);
  }
  if (ledger.mode == Mode::audit) {
    text += describe_actions(ledger, ActionLevel::required, "Required", 10);
    text += describe_actions(ledger, ActionLevel::suggested, "Suggested", 3);
  }
  return text + fmt::format("\nVerdict: {}. {}\n", get_enum_name(ledger.verdict),
                            escape_control_characters(explain_audit_verdict(ledger)));
}

ExitCode run(const Args& args) {
  provenance::Packet packet(args.get_string("--packet"));
  packet.load_marker();
  const auto request = packet.load<AuditRequest>();
  const auto fail_on =
      from_json<Verdict>(args.get_choice("--fail-on", {"failed", "unverifiable", "fragile", "regenerated"},
                                         get_enum_name(request.fail_on)),
                         "--fail-on");
  Json document = packet.load<Json>(Ledger::kFile);
  const auto ledger = from_json<Ledger>(document, Ledger::kFile);
  packet.read_file(kReportFile);

  const Path report = packet.get_path() / kReportFile;
  if (request.json || args.has_option("--json")) {
    document.set("packet", absolute(packet.get_path()).lexically_normal().native());
    document.set("report", absolute(report).lexically_normal().native());
    print(write_json(document));
  } else {
    print(fmt::format("{}Report:  {}\n", describe_audit(ledger), report.native()));
    if (packet.contains(Matches::kEditableFile) && !ledger.claims.empty())
      print(fmt::format("Claims:  {}\n", (packet.get_path() / Matches::kEditableFile).native()));
  }
  return ledger.verdict <= fail_on ? ExitCode::negative : ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
