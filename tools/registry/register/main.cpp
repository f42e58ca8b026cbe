#include "core/hash/sha256.hpp"
#include "preparation.hpp"
#include "registry/entry/validate.hpp"
#include "registry/signer/signer.hpp"
#include "registry/state/pull_request.hpp"
#include "registry/state/registration_stage.hpp"
#include "registry/state/reservation.hpp"
#include "registry/submission/authorization.hpp"
#include "validator.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "register",
    .summary =
        "With consent to exactly the delivered review: reserve an identifier, preserve the sources and "
        "propose the record. Prints the pull request's address, or on a local registry the record's name.",
    .example = "referee tool register --packet .referee/a1b2c3d4e5f6",
    .options = make_registration_options({kDryRunOption, {"--render-result", "DIR", ""}}),
};

// Builds the change and validates it. The packet stores a copy as database/.
FileMap build_validated_change(const Registry& registry, const Database& database,
                               RegistrationAttempt& attempt, const EntryInputs& inputs,
                               const std::optional<provenance::SigningKey>& key, provenance::Stage& stage) {
  FileMap files = build_entry(registry.get_profile(), database, attempt, inputs);
  // The entry contains the digests of its evidence and its render, so this covers those too.
  if (const std::string path = attempt.get_entry_path().str();
      key && registry.get_profile().format == FormatKind::native)
    files[get_signature_path(attempt.get_entry_name())] = write_json(provenance::sign_envelope(
        *key, provenance::SignedSubjectKind::record, {{path, compute_sha256(files.at(path))}}));
  check_addition(database, files);
  run_database_validator(registry, database, attempt, files, stage);
  std::map<std::string, system::BlobId> blobs;
  for (const auto& [path, bytes] : files) blobs[path] = system::compute_blob_id(bytes);
  attempt.entry_sha256 = compute_sha256(files.at(attempt.get_entry_path().str()));
  attempt.change_sha256 = compute_change_digest(blobs);
  stage.write_tree("database", files);
  return files;
}

void store_reservation(AuthorizedRegistration& registration, const ReportDocument& report) {
  try {
    registration.update_state([&](const Submission& live, StateChange& change) {
      const RegistrationAttempt attempt = reserve_identifier(registration.registry, live, report, change);
      if (!live.registration_attempt || !live.registration_attempt->is_same_as(attempt))
        change.set(&Submission::registration_attempt, attempt);
    });
  } catch (const Error& error) {
    if (error.code == "registration.overtaken")
      registration.update_state(
          [&](const Submission& live, StateChange& change) { pause_registration(live, error, change); });
    throw;
  }
}

void recheck_consent(const AuthorizedRegistration& registration) {
  const Registry& registry = registration.registry;
  authorize_registration(registry.get_profile(), registry.load_submission(registration.submission.id),
                         registration.review.get_json());
}

void publish_entry(AuthorizedRegistration& registration, const EntryInputs& inputs,
                   const std::optional<provenance::SigningKey>& key, provenance::Stage& stage) {
  const Registry& registry = registration.registry;
  Forge& forge = registry.get_forge();
  RegistrationAttempt built = registration.get_attempt();
  const Database database = registry.open_database();
  FileMap files;
  try {
    built.archived_sources = plan_archiving(registration, built, *inputs.report, /*is_offline=*/false);
    files = build_validated_change(registry, database, built, inputs, key, stage);
  } catch (Error& error) {
    // A retry would fail too, and the lock would block other registrations.
    if (error.exit_code != ExitCode::rejected || built.get_stage() != PublicationStage::reserved) throw;
    registration.update_state(
        [&](const Submission& live, StateChange& change) { pause_registration(live, error, change); });
    error.next_action += "; then run `referee retry-registration`";
    throw;
  }
  // This attempt has pushed nothing, so a branch of its name belongs to an abandoned attempt.
  if (built.get_stage() == PublicationStage::reserved &&
      forge.resolve_ref(Repo::database, get_branch_ref(registration.get_branch_name())))
    forge.delete_branch(registration.get_branch_name());

  registration.update_attempt([&](RegistrationAttempt& attempt, StateChange& change) {
    mark_public(registry, registration.submission, attempt, change);
    built.advance_to(std::max(attempt.get_stage(), PublicationStage::started));
    attempt = built;
  });
  const auto sources = list_sources_to_archive(*inputs.report, registration.submission.is_stored());
  const auto archived_sources = built.archived_sources.value_or(std::vector<ArchivedSource>{});
  for (std::size_t i = 0; i < sources.size(); ++i) {
    // Neither step can be undone, and each may come minutes after the last.
    if (i > 0) recheck_consent(registration);
    forge.prepare_archive(sources[i], archived_sources.at(i));
    recheck_consent(registration);
    forge.archive_source(sources[i], archived_sources.at(i));
  }
  registration.update_attempt(
      [](RegistrationAttempt& attempt, StateChange&) { attempt.advance_to(PublicationStage::published); });

  const system::GitRepository clone = forge.fetch_commit(Repo::database, database.commit);
  forge.create_ref(Repo::database, get_branch_ref(registration.get_branch_name()),
                   clone.create_commit(database.commit, clone.store(files), built.get_commit_subject(),
                                       built.registered_at, registry.get_profile().committer));
}

ExitCode run(const Args& args) {
  const RegistrationTarget target(args);
  const Registry& registry = target.registry;
  const Submission submission = registry.load_submission(target.id);
  const auto stage = target.open_stage(args);
  if (submission.status == status::kRegistered && submission.registration_attempt) {
    finish_registration_stage(args, nullptr, submission, "", "Already registered as");
    return ExitCode::ok;
  }
  AuthorizedRegistration registration(registry, submission);
  const bool is_dry_run = args.has_option("--dry-run");
  if (!is_dry_run) registry.get_profile().require_writes_allowed();

  if (is_dry_run || !has_branch_or_pull_request(registration)) {
    if (!stage)
      throw make_setup_error("packet.not_a_packet", fmt::format("there is no packet for {}", target.id),
                             "run `referee register`, which makes it again");
    const EntryInputs inputs = collect_entry_inputs(registration, *stage);
    const auto key = load_signing_key(registry.get_profile());
    if (is_dry_run) {
      const Database database = registry.open_database();
      RegistrationAttempt attempt = predict_attempt(registry, database, submission, inputs.report);
      attempt.archived_sources = plan_archiving(registration, attempt, *inputs.report, /*is_offline=*/true);
      build_validated_change(registry, database, attempt, inputs, key, *stage);
      registration.submission.registration_attempt = attempt;
      finish_registration_stage(args, stage.get(), registration.submission, "dry-run.json",
                                "A dry run wrote database/ in the packet for");
      return ExitCode::ok;
    }
    // A missing token or an unsafe archive is detected here, before a lock is acquired.
    if (!submission.registration_attempt) {
      for (const auto& source : list_sources_to_archive(*inputs.report, submission.is_stored()))
        registry.get_forge().get_archive_name(source, false);
    }
    store_reservation(registration, inputs.report);
    publish_entry(registration, inputs, key, *stage);
  }
  const PullRequest request = ensure_pull_request(registration);
  finish_registration_stage(args, stage.get(), registration.submission, "registration.json", "Proposed",
                            request.url);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
