#include "registry/palomar/failure_report.hpp"

#include <algorithm>

#include "core/base/unicode.hpp"
#include "core/schema/schema.hpp"
#include "registry/entry/report_fields.hpp"
#include "registry/palomar/repair_fields.hpp"

namespace referee::registry {
namespace {

struct RepairDraft {
  Json values;   // by field name
  Json origins;  // likewise
  REFEREE_RECORD(JsonField("values", values), JsonField("origins", origins))
};

struct DiagnosticLocation {
  Json field;
  Json location;
  REFEREE_RECORD(JsonField("field", field), JsonField("location", location))
};

struct FailureReportFields {
  SubmissionFields submission;
  SourceFields source;
  std::string phase;
  Json profile_version;
  std::vector<DiagnosticDocument> diagnostics;
  JsonDocument<RepairDraft> repair_draft;
  REFEREE_RECORD(JsonField("submission", submission), JsonField("source", source), JsonField("phase", phase),
                 JsonField("formalization_profile_version", profile_version),
                 JsonField("diagnostics", diagnostics), JsonField("formalization_repair_draft", repair_draft))
};

void require_trusted_failure(bool condition, std::string_view reason) {
  if (!condition)
    throw make_setup_error("failure.untrusted_report",
                           fmt::format("the failure report cannot be used: {}", reason),
                           "have the workflow run again");
}

// Drops unknown keys. Only a submitter's error is repairable.
DiagnosticDocument sanitize_diagnostic(const DiagnosticDocument& reported) {
  Diagnostic diagnostic = *reported;
  diagnostic.repairable = diagnostic.repairable && diagnostic.is_submitter_error();
  Json sanitized = to_json(diagnostic);
  const auto location = read_lenient<DiagnosticLocation>(reported.get_json());
  for (const auto member : {&DiagnosticLocation::field, &DiagnosticLocation::location}) {
    if (!(location.*member).is_null()) set_field(sanitized, member, location.*member);
  }
  return DiagnosticDocument(std::move(sanitized));
}

void check_repair_draft(const RepairDraft& draft, std::int64_t profile) {
  require_trusted_failure(profile >= 2 && profile <= kNewestRepairProfile,
                          fmt::format("its repair draft is of the unknown profile {}", profile));
  for (const auto& [field, value] : draft.values.get_members()) {
    const auto error = find_repair_value_error(profile, field, value, RepairStage::draft);
    require_trusted_failure(!error, error.value_or(""));
  }
  for (const auto& [field, origin] : draft.origins.get_members())
    require_trusted_failure(
        draft.values.find(field) != nullptr,
        fmt::format("its repair draft has an origin but no value for `{}`", truncate_utf8(field, 100)));
}

}  // namespace

bool FailureReport::has_submitter_error() const {
  return std::ranges::any_of(diagnostics,
                             [](const auto& diagnostic) { return diagnostic->is_submitter_error(); });
}

JsonDocument<StoredFailure> FailureReport::to_stored_failure(VerificationMode mode,
                                                             const RunReference& run) const {
  JsonDocument<StoredFailure> failure(to_json(StoredFailure{.schema_version = 1,
                                                            .mode = std::string(get_enum_name(mode)),
                                                            .phase = phase,
                                                            .run = to_json(run),
                                                            .profile_version = profile_version,
                                                            .diagnostics = diagnostics,
                                                            .repair_draft = repair_draft}));
  if (repair_draft.is_null()) failure.erase(&StoredFailure::repair_draft);
  return failure;
}

std::string get_default_phase(VerificationMode mode) {
  return mode == VerificationMode::preflight ? "preparation" : "verification";
}

FailureReport read_failure_report(const Json& document, const Submission& submission, VerificationMode mode) {
  constexpr std::string_view kSchema = "policies/intake/failure-report.schema.json";
  const auto violation = find_schema_violation(
      document, parse_json(read_file(get_product_root() / kSchema, kMaxDocumentBytes), kSchema), kSchema);
  require_trusted_failure(!violation, violation.value_or(""));
  const auto report = read_lenient<FailureReportFields>(document);
  require_trusted_failure(
      report.submission.submission_id == submission.id.str() &&
          report.source.repository == submission.repository &&
          report.source.commit == submission.commit.str(),
      fmt::format("it is not about submission {} of commit {}", submission.id, submission.commit));

  FailureReport failure{.phase = report.phase.empty() ? get_default_phase(mode) : report.phase,
                        .profile_version = report.profile_version,
                        .repair_draft = report.repair_draft.get_json()};
  require_trusted_failure(mode != VerificationMode::preflight || failure.phase == "preparation",
                          fmt::format("a preflight has no phase `{}`", failure.phase));
  for (const auto& diagnostic : report.diagnostics)
    failure.diagnostics.push_back(sanitize_diagnostic(diagnostic));
  if (!report.repair_draft.is_null())
    check_repair_draft(*report.repair_draft, report.profile_version.get_integer().value_or(0));
  return failure;
}

}  // namespace referee::registry
