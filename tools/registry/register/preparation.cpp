#include "preparation.hpp"

#include "audit/report/row_scatter.hpp"
#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "core/schema/schema.hpp"
#include "proof/kernel/kernel_policy.hpp"
#include "provenance/exclusion/policy.hpp"

#include "registry/submission/authorization.hpp"
#include "review/answer_validator.hpp"
#include "review/load_rubric.hpp"

namespace referee::registry {
namespace {

void revalidate_review(const AuthorizedRegistration& registration, const Json& report) {
  const Registry& registry = registration.registry;
  const Json& review = registration.review.get_json();
  const auto policy = from_json<CommitId>(registration.review->policy_commit, "the review's policy_commit");
  const auto read_policy_document = [&](const RelativePath& path) {
    if (auto stored = registry.read_document(Repo::policy, path, policy.str()))
      return std::move(stored->document);
    throw make_setup_error("registration.invalid",
                           fmt::format("the policy that the review was made under has no {}", path),
                           "review the submission again");
  };
  const auto require_schema_match = [&](const Json& value, std::string_view name,
                                        const RelativePath& schema) {
    if (const auto violation = find_schema_violation(value, read_policy_document(schema), schema.str()))
      throw make_setup_error("registration.invalid",
                             fmt::format("{} does not fit {}: {}", name, schema, *violation),
                             "review the submission again");
  };
  const auto& review_rubric = registration.submission.review_rubric;
  const RelativePath path =
      review_rubric ? *review_rubric
                    : registry.get_rubric_path(registration.submission, registry.get_profile().engine);
  const review::Rubric rubric = review::load_rubric(read_policy_document(path), path.str());
  require_schema_match(review, "the review", rubric.review_schema);
  require_schema_match(review::make_public_review(review), "the public review", rubric.public_review_schema);
  review::AnswerValidator(rubric, review::get_required_coverage(rubric, report),
                          registry.get_profile().secrets)
      .accept_review(review);
}

void require_reviewed(bool is_equal, std::string_view name) {
  if (!is_equal)
    throw make_setup_error("mechanical.unbound",
                           fmt::format("the packet's {} is not the one that was reviewed", name),
                           "remove the packet and run `referee register` again");
}

}  // namespace

EntryInputs collect_entry_inputs(const AuthorizedRegistration& registration, provenance::Packet& packet) {
  const Submission& submission = registration.submission;
  const auto render = packet.load<review::RenderReceipt>();
  EntryInputs inputs{.mechanical_report = packet.read_file(review::MechanicalReport::kFile),
                     .workflow_run = packet.read_file(review::VerificationRun::kFile),
                     .review = registration.review,
                     .fallback_title = std::string(trim(submission.title)),
                     .render = packet.open_tree(review::RenderReceipt::kBundleDirectory).read_all(),
                     .render_entrypoint = render.entrypoint};
  for (const auto& [name, bytes] : inputs.render) {
    if (audit::has_row_scatter(bytes))
      throw make_setup_error("render.discloses_rows",
                             fmt::format("the packet's rendered `{}` plots data rows", name),
                             "run `referee register`, which renders it again");
  }
  if (inputs.fallback_title.empty()) inputs.fallback_title = submission.repository;
  inputs.report = ReportDocument(parse_json(inputs.mechanical_report, review::MechanicalReport::kFile));
  const Json& report = inputs.report.get_json();
  require_exactly_matching_report(submission, report);
  for (const auto& [name, bytes] :
       review::make_evidence_digest_files(inputs.mechanical_report, inputs.workflow_run))
    require_reviewed(packet.read_file(name) == bytes, name);
  require_reviewed(
      registration.review->mechanical_report ==
          parse_record<review::VerificationRun>(inputs.workflow_run, review::VerificationRun::kFile)
              .workflow_url,
      "run");
  require_reviewed(
      submission.render_receipt.value_or(render).mechanical_report_sha256 == compute_document_digest(report),
      "report");
  revalidate_review(registration, report);

  // The packet may have been made under an earlier policy.
  const Tree source = packet.open_tree("source");
  if (submission.is_stored()) provenance::require_publishable(Directory(source.get_verified_root()));
  proof::require_trusted_kernel(report);
  if (inputs.report->is_proof()) inputs.metadata = check_proof_source(*inputs.report, source);
  registration.registry.get_entry_format().make_fields(inputs);  // only to validate `inputs`
  return inputs;
}

std::vector<ArchivedSource> plan_archiving(const AuthorizedRegistration& registration,
                                           const RegistrationAttempt& attempt, const ReportFields& report,
                                           bool is_offline) {
  if (attempt.archived_sources) return *attempt.archived_sources;
  std::vector<ArchivedSource> archived_sources;
  for (const auto& source : list_sources_to_archive(report, registration.submission.is_stored())) {
    archived_sources.push_back({source.ref.repository, source.ref.commit,
                                registration.registry.get_forge().get_archive_name(source, is_offline),
                                fmt::format("{}{}/{}", registration.registry.get_profile().get_tag_prefix(),
                                            attempt.get_entry_name(), source.ref.commit)});
  }
  return archived_sources;
}

}  // namespace referee::registry
