#include "rules.hpp"

#include <algorithm>
#include <ranges>

#include "audit/documentation/check_builder.hpp"
#include "audit/documentation/documentation_checks.hpp"
#include "core/base/text.hpp"

namespace referee::review {
namespace {

constexpr std::size_t kMaxListedProblems = 20;

// Replaces the problems after the first kMaxListedProblems with one that gives their count.
Problems truncate_problems(Problems problems, std::string_view description) {
  if (problems.size() <= kMaxListedProblems) return problems;
  const std::size_t omitted_count = problems.size() - kMaxListedProblems;
  problems.resize(kMaxListedProblems);
  problems.push_back(
      {"the audit's report", fmt::format("There are more {}: {}.", description, omitted_count)});
  return problems;
}

Problems list_claim_problems(const ReviewedPackage& package, bool (*is_problem)(audit::Verdict),
                             std::string_view description) {
  Problems problems;
  for (const auto& [index, claim] : std::views::enumerate(package.ledger.claims)) {
    if (!is_problem(claim.verdict)) continue;
    problems.push_back(
        {claim.location.value_or(claim.id), fmt::format("Claim {}, `{}`, is {}. {}", index + 1, claim.id,
                                                        get_enum_name(claim.verdict), claim.explanation)});
    if (problems.back().evidence.empty()) problems.back().evidence = claim.id;
  }
  return truncate_problems(std::move(problems), description);
}

Problems check_claims_verified(const ReviewedPackage& package) {
  if (package.ledger.claims.empty())
    return {{"claims.yaml", "No claim was checked. Declare each printed result in claims.yaml."}};
  return list_claim_problems(
      package, [](audit::Verdict verdict) { return !audit::is_passing(verdict); },
      "claims that are not verified");
}

Problems check_claims_robust(const ReviewedPackage& package) {
  return list_claim_problems(
      package, [](audit::Verdict verdict) { return verdict == audit::Verdict::fragile; }, "fragile claims");
}

Problems check_paper_included(const ReviewedPackage& package) {
  if (package.ledger.source.paper) return {};
  return {{"claims.yaml",
           "The package names no paper that a reader could check the claims against. Add it, and name it as "
           "`paper` in claims.yaml."}};
}

// Returns the package checks that need no run, for a proof or an audit that stored none. The engine parses no
// PDF or Word file.
std::vector<audit::PackageCheck> check_submitted_files(const ReviewedPackage& package) {
  const audit::PackageFiles files{package.inventory,
                                  [&](const FileRecord& file) { return package.read_text(&file); }};
  const auto read_document = [&](const FileRecord& file) -> std::expected<std::string, std::string> {
    std::string bytes = files.read_text(file);
    if (audit::is_plain_text_document(file.path.str(), bytes)) return bytes;
    return std::unexpected("it is not plain text");
  };
  return audit::check_documentation(files, audit::collect_readme_text(files, read_document), "");
}

Problems list_check_problems(const ReviewedPackage& package, const std::string& id) {
  const auto check = std::ranges::find(package.checks, id, &audit::PackageCheck::id);
  if (check == package.checks.end()) return {};
  const auto& action = check->action;
  if (!action) return {};
  return {{check->items.empty() ? "the package's files" : format_truncated_list(check->items),
           check->finding + " " + action->text}};
}

}  // namespace

ReviewedPackage::ReviewedPackage(const Path& root, Json mechanical_report)
    : directory(root),
      inventory(list_files(directory, {})),
      report(std::move(mechanical_report)),
      ledger(report["ledger"].is_null() ? audit::Ledger()
                                        : from_json<audit::Ledger>(report["ledger"], "the ledger")),
      checks(ledger.package_checks) {
  if (checks.empty()) checks = check_submitted_files(*this);
}

std::string ReviewedPackage::read_text(const FileRecord* file) const {
  return file->bytes > kMaxDocumentBytes
             ? ""
             : read_all(directory.open_file(file->path), file->path.str(), kMaxDocumentBytes);
}

ChecklistRule get_rule(const std::string& name) {
  std::map<std::string, ChecklistRule> rules{
      {"claims-verified", check_claims_verified},
      {"claims-robust", check_claims_robust},
      {"paper-included", check_paper_included},
  };
  for (const std::string_view id : audit::kPackageCheckIds)
    rules.emplace(
        id, [id](const ReviewedPackage& package) { return list_check_problems(package, std::string(id)); });
  rules.merge(list_proof_rules());
  if (rules.contains(name)) return rules.at(name);
  const auto names = get_keys(rules);
  throw make_setup_error("checklist.unknown_rule", fmt::format("the checklist has no rule `{}`", name),
                         format_suggestion(name, names));
}

}  // namespace referee::review
