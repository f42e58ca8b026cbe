#include "registry/state/intake.hpp"
#include "registry/state/public_files.hpp"
#include "registry/submission/authorization.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "consent",
    .summary =
        "Agree, as the submitter, that the delivered review be published with the source. Prints that "
        "review's digest.",
    .example = "referee consent --submission a1b2c3d4e5f6",
    .options = {kSubmissionOption,
                {"--review", "SHA256",
                 "Fail unless this, as `status` showed it, is still the delivered review"}},
};

ExitCode run(const Args& args) {
  const Registry registry(args);
  require_native_intake(registry);
  std::optional<Digest> intended;
  if (const auto digest_text = args.find("--review"))
    intended = Digest(digest_text->substr(digest_text->find(':') + 1));

  const SubmissionId id(args.get_string("--submission"));
  if (const auto paths = list_files_awaiting_consent(registry, registry.load_submission(id))) {
    for (const auto& line : describe_public_files(*paths)) log_message(line);
  }

  const Submission consented =
      registry.update_submission(id, "Consent to", [&](const Submission& live, StateChange& change) {
        require_registrable(registry.get_profile(), live, registry.load_delivered_review(live).get_json());
        // `intended` is fixed at the first read, so a review that is delivered before a retry gets no
        // consent.
        if (!intended) intended = live.review_sha256;
        if (intended != live.review_sha256) {
          throw make_input_error("consent.other_review",
                                 fmt::format("review {} is not the delivered review of submission {}",
                                             intended.value_or(Digest()), id),
                                 "read the new one with `referee status`, then consent to it");
        }
        if (live.registration_consent.value_or(false) && live.registration_consent_review_sha256 == intended)
          return;
        change.set(&Submission::registration_consent, true);
        change.set(&Submission::registration_consent_review_sha256, intended);
        change.set(&Submission::registration_consent_at, registry.get_profile().get_current_time());
        change.set(&Submission::registration_consent_by, registry.get_forge().get_principal());
        change.set_status(status::kReviewReady, "Consent given");
      });
  log_message(
      "consent: `register` may now publish this review and every submitted file; a later withdrawal does not "
      "unpublish the files");
  const Json digest = to_json(intended);
  args.print_result(Json::make_object({{"id", consented.id}, {"review_sha256", digest}}),
                    digest.get_string() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
