#include "registry/state/authorized_registration.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "resolve-registration-identity",
    .summary =
        "Check that a paused registration's identifier is no longer available, and where its archive tags "
        "point, "
        "then allow a later retry-registration to give it another.",
    .example =
        "referee resolve-registration-identity --submission a1b2c3d4e5f6 --identity "
        "REFEREE-2027-01-31-000001 --authorize-replacement",
    .options = {kSubmissionOption,
                {"--identity", "IDENTIFIER", "The identifier that it reserved", true},
                {"--authorize-replacement", "", "Record the permission; without this, only check"}},
};

void require_resolvable(bool condition, std::string summary, std::string next_action) {
  if (!condition)
    throw make_setup_error("registration.unresolved", std::move(summary), std::move(next_action));
}

// An attempt of schema version 2 does not list its tags, so only the tag of its own source can be derived.
std::vector<ArchivedSource> list_archive_tags(const Registry& registry, const Submission& submission,
                                              const RegistrationAttempt& attempt) {
  if (attempt.archived_sources) return *attempt.archived_sources;
  return {{attempt.source_repository, attempt.source_commit,
           registry.get_forge().get_archive_name({submission.get_source(), submission.is_stored()}, false),
           fmt::format("{}{}/{}", registry.get_profile().get_tag_prefix(), attempt.get_entry_name(),
                       attempt.source_commit)}};
}

Json audit_replacement(const Registry& registry, const Submission& submission,
                       const RegistrationAttempt& attempt) {
  const Database database = registry.open_database();
  require_resolvable(!is_merged(registry, submission, attempt),
                     fmt::format("{} is this submission's own record", attempt.get_entry_name()),
                     "run `referee finalize`");
  require_resolvable(!is_next_identifier(database, attempt),
                     fmt::format("{} is still free for this submission", attempt.get_entry_name()),
                     "run `referee retry-registration`");
  Json tags = Json::make_array();
  for (const auto& archived : list_archive_tags(registry, submission, attempt)) {
    const auto found = registry.get_forge().find_archived_commit(archived);
    require_resolvable(!found || found == archived.commit,
                       fmt::format("{} of {} points at another commit", archived.ref, archived.archive),
                       "find out who created it");
    tags.push_back(merge_objects(to_json(archived), Json::make_object({{"exists", found.has_value()}})));
  }
  return Json::make_object(
      {{"entry", attempt.get_entry_name()},
       {"database_commit", database.commit},
       {"assigned_to",
        to_json(database.read_entry(attempt.get_entry_path().str())->submission.submission_id)},
       {"tags", tags}});
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  Json findings;
  std::string entry_name;
  registry.update_submission(
      SubmissionId(args.get_string("--submission")), "Allow a new identifier for",
      [&](const Submission& live, StateChange& change) {
        require_resolvable(live.status == status::kPaused,
                           fmt::format("submission {} is {}, not paused", live.id, live.status),
                           "see `referee status`");
        RegistrationAttempt attempt = live.registration_attempt.value_or(RegistrationAttempt{});
        require_resolvable(
            attempt.id.str() == args.get_string("--identity"),
            fmt::format("submission {} has not reserved {}", live.id, args.get_string("--identity")),
            "see `referee status --json`");
        findings = audit_replacement(registry, live, attempt);
        entry_name = attempt.get_entry_name();
        if (!args.has_option("--authorize-replacement") || attempt.replaceable_since) return;
        attempt.advance_to(attempt.get_stage());
        attempt.replaceable_since = change.now;
        change.set_json(
            &Submission::registration_attempt,
            merge_objects(to_json(attempt), Json::make_object({{"replacement_audit", findings}})));
      });
  log_message(
      args.has_option("--authorize-replacement")
          ? "resolve-registration-identity: to go on, run `referee retry-registration`"
          : "resolve-registration-identity: it may be replaced; to allow that, give --authorize-replacement");
  args.print_result(findings, entry_name + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
