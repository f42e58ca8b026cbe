#include "audit/schema/disclosure.hpp"
#include "audit/schema/ledger.hpp"
#include "audit/schema/plots.hpp"
#include "audit/schema/request.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "proof/kernel/kernel_policy.hpp"
#include "proof/project/proof_report.hpp"
#include "proof/project/request.hpp"
#include "provenance/exclusion/policy.hpp"
#include "provenance/packet/stage.hpp"
#include "registry/state/intake.hpp"
#include "registry/state/public_files.hpp"
#include "registry/state/queue.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "enqueue",
    .summary = "Store an audited source as a commit, with its mechanical report, and queue it for review.",
    .example = "referee enqueue --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

// A local directory has no stable name, so its tree hash serves as one: equal files are the same result.
// A new version has the name of the first.
std::string get_repository_name(const Registry& registry, const Inventory& source,
                                const audit::Intake& intake) {
  if (!intake.update) return "local/" + source.tree_sha256.str().substr(0, 16);
  const ResultDocument result = registry.open_database().read_result(*intake.update);
  if (result.is_null())
    throw make_input_error("registration.bad_update",
                           fmt::format("the registry has no result {}", *intake.update), "check --update");
  return result->identity->source_repository;
}

// The result of auditing a study or checking a proof.
struct CheckResult {
  std::string kind;
  Json report_fields;  // of the mechanical report
  FileMap extra_files;
  Instant checked_at;
  std::string verdict;
  std::string summary;
};

// Sets the label of the observation at `member` in `search` to null, if there is such an observation.
template <class Search>
void remove_label(Json& search, std::optional<audit::InfluentialObservation> Search::* member) {
  if (Json* observation = search.find(get_json_key(member));
      observation != nullptr && !observation->is_null())
    set_field(*observation, &audit::InfluentialObservation::label, std::nullopt);
}

// The mechanical report is published, so it omits the labels of rows and clusters, and a summary's
// leave-one-out range, which would give the extreme rows' values. This edits the stored JSON, because the
// submission's id is a digest of the result, and audit::Ledger would not reproduce an earlier release's
// bytes.
Json remove_row_details(Json ledger) {
  const std::string_view claims_key = get_json_key(&audit::Ledger::claims);
  const std::string_view robustness_key = get_json_key(&audit::JudgedClaim::robustness);
  const std::string_view clusters_key = get_json_key(&audit::Robustness::clusters);
  Json::Array claims = ledger[claims_key].get_items();
  for (Json& claim : claims) {
    Json robustness = claim[robustness_key];
    Json clusters = robustness[clusters_key];
    remove_label(robustness, &audit::Robustness::influential_row);
    remove_label(clusters, &audit::ClusterInfluence::influential_cluster);
    robustness.set(clusters_key, std::move(clusters));
    if (audit::is_range_of_means(from_json<audit::JudgedClaim>(claim, audit::Ledger::kFile).model)) {
      set_field(robustness, &audit::Robustness::loo_min, std::nullopt);
      set_field(robustness, &audit::Robustness::loo_max, std::nullopt);
    }
    claim.set(robustness_key, std::move(robustness));
  }
  ledger.set(claims_key, std::move(claims));
  // The report is part of each review prompt, and `coverage` and `tables` summarize this long list.
  ledger.erase(get_json_key(&audit::Ledger::numbers));
  return ledger;
}

CheckResult load_study_result(provenance::Stage& stage) {
  const Json ledger = stage.load<Json>(audit::Ledger::kFile);
  const auto parsed = from_json<audit::Ledger>(ledger, audit::Ledger::kFile);
  if (!audit::is_passing(parsed.verdict))
    log_message(fmt::format("enqueue: a study that is {} cannot be registered; see {}/report.html",
                            get_enum_name(parsed.verdict), stage.get_path().native()));
  return {.kind = "study",
          .report_fields = Json::make_object({{"kind", "study"}, {"ledger", remove_row_details(ledger)}}),
          .extra_files = {{std::string(audit::Plots::kFile),
                           write_json(to_json(stage.load<audit::Plots>()), JsonLayout::tree)}},
          .checked_at = parsed.timeline.back().time.truncate_to_seconds(),
          .verdict = std::string(get_enum_name(parsed.verdict)),
          .summary = parsed.summary};
}

CheckResult load_proof_result(provenance::Stage& stage) {
  const auto proof = stage.load<proof::ProofReport>();
  if (!proof.is_passing())
    throw make_input_error(
        "proof.failed",
        fmt::format("the proof's check has the status `{}`, so it is not queued", proof.status),
        "correct it and submit it again");
  proof::KernelPolicy::load().require_accepted(proof.lean_version);
  return {.kind = "proof",
          .report_fields = merge_objects(to_json(proof), Json::make_object({{"kind", "proof"}})),
          .checked_at = proof.checked_at,
          .verdict = proof.status};
}

JsonDocument<PushProof> make_push_proof(const Principal& principal, const CommitId& commit, Instant now) {
  JsonDocument<PushProof> proof;
  proof.set(&PushProof::schema_version, 1);
  proof.set(&PushProof::binding, "same-account");
  proof.set(&PushProof::verified_at, now.str());
  proof.set(&PushProof::commit, commit.str());
  proof.set(&PushProof::method, principal.method);
  proof.set(&PushProof::principal, principal.account);
  return proof;
}

// `push_proof` shows only that the submitter can write to the registry, not that they wrote the source, so
// `push_verified` is false. The calls are in the order of the stored keys.
StateChange make_initial_state(const Registry& registry, const review::MechanicalReport& report,
                               const audit::Intake& intake, const CheckResult& check) {
  const Instant now = registry.get_profile().get_current_time();
  const Principal principal = registry.get_forge().get_principal();
  JsonDocument<RequestedPaths> requested_paths;
  requested_paths.set(&RequestedPaths::project_path,
                      report.source.project_path.value_or(RelativePath()).str());
  StateChange change({}, now);
  change.set(&Submission::schema_version, 1);
  change.set(&Submission::id, report.submission.submission_id);
  change.set(&Submission::status, std::string(status::kAwaitingReview));
  change.set(&Submission::kind, check.kind);
  change.set(&Submission::repository, report.source.repository);
  change.set(&Submission::commit, report.source.commit);
  change.set(&Submission::submitter, principal.account.login);
  change.set(&Submission::created_at, now);
  change.set(&Submission::existing_id, report.existing_id);
  change.set(&Submission::requested_paths, requested_paths);
  change.set(&Submission::context, intake.notes);
  change.set_json(&Submission::authorization, report.submission.authorization);
  change.set(&Submission::push_verified, false);
  change.set(&Submission::push_proof, make_push_proof(principal, report.source.commit, now));
  change.set(&Submission::review_sha256, std::nullopt);
  change.set(&Submission::registration_consent, false);
  change.set(&Submission::registered_entry, std::nullopt);
  change.set_status(status::kAwaitingReview, "Audited: " + check.verdict);
  return change;
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto request = stage.load<audit::AuditRequest>();
  if (!request.intake)
    throw make_setup_error("usage.not_a_submission",
                           fmt::format("the packet {} was not made by `submit`", stage.get_path().native()),
                           "run `referee submit SOURCE`");
  const Registry registry(args, request.intake->registry);
  require_native_intake(registry);
  require_private_state(registry.get_profile());
  CheckResult check =
      stage.contains(proof::ProofRequest::kFile) ? load_proof_result(stage) : load_study_result(stage);
  const Tree source = stage.open_tree("source");
  // The packet may have been made under an earlier policy.
  provenance::require_publishable(Directory(source.get_verified_root()));

  // Derived from the packet's own random id, so that running this again makes no second submission.
  const SubmissionId id(
      compute_sha256(stage.load_marker().id.str() + write_json(check.report_fields)).str().substr(0, 12));
  if (!registry.has_submission(id)) {
    const review::MechanicalReport common{
        .submission = {.submission_id = id,
                       .authorization = Json::make_object({{"relationship", "maintainer"}})},
        .source = {.repository = get_repository_name(registry, source.get_inventory(), *request.intake),
                   .commit = store_source(registry, id, source),
                   .tree_sha256 = source.get_inventory().tree_sha256,
                   .project_path = request.project_path},
        .existing_id = request.intake->update ? std::optional(request.intake->update->str()) : std::nullopt,
        .checked_at = check.checked_at};
    const Json report = merge_objects(to_json(common), check.report_fields);
    if (request.intake->update)
      require_unregistered(registry.open_database(),
                           {id, ResultIdentity::from_report(read_lenient<ReportFields>(report)),
                            common.source.commit, request.intake->update});
    StateChange change = make_initial_state(registry, common, *request.intake, check);
    change.set(&Submission::mechanical_report_sha256, compute_document_digest(report));
    check.extra_files[std::string(review::MechanicalReport::kFile)] = write_json(report);
    change.set(&Submission::run, store_run(registry, id, check.extra_files, common.checked_at));
    const std::string key = make_random_name(32);
    change.set(&Submission::link_sha256, compute_sha256(key));
    registry.add_submission(id, change);
    log_message(fmt::format("enqueue: follow it, while `referee serve` runs, at {}/submissions/{}#{}",
                            get_environment_variable("REFEREE_SERVE_URL").value_or("http://127.0.0.1:4173"),
                            id, key));
  }
  ensure_queued(registry, std::array{id.str()});
  std::vector<std::string> paths;
  for (const auto& file : source.get_inventory().files) paths.push_back(file.path.str());
  for (const auto& line : describe_public_files(paths)) log_message(line);

  stage.log_event(fmt::format("Queued as {}, with the verdict {}", id, check.verdict), check.summary);
  const Json result = Json::make_object({{"id", id}, {"verdict", check.verdict}});
  stage.save(result, "queued.json");
  stage.commit();
  print(request.json || args.has_option("--json") ? write_json(result) : id.str() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
