#include <unistd.h>

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "registry/state/public_files.hpp"
#include "review/answers.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "submitter-view",
    .summary =
        "Print, as JSON, all that a submitter may see of a submission. The key from its link must be on "
        "stdin.",
    .example = R"(echo "$KEY" | referee submitter-view --submission a1b2c3d4e5f6)",
    .options = {kSubmissionOption},
};

// Returns an array with the fields `members` of each of `items`.
template <class Record, class... Members>
Json select_from_items(const std::vector<JsonDocument<Record>>& items, Members... members) {
  Json selected = Json::make_array();
  for (const auto& item : items) selected.push_back(item.select(members...));
  return selected;
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  const SubmissionId id(args.get_string("--submission"));
  const Digest key = compute_sha256(trim(read_all(Fd(dup(STDIN_FILENO)), "the key", 4096)));
  const auto submission =
      registry.has_submission(id) ? std::optional(registry.load_submission(id)) : std::nullopt;
  if (!submission || submission->link_sha256 != key)
    throw make_input_error(
        "submission.bad_link",
        fmt::format("submission {} does not exist, or the key on stdin is not its key", id),
        "use the complete link that `referee submit` gave");
  Json view = select_fields(submission->document, &Submission::id, &Submission::status, &Submission::kind,
                            &Submission::created_at, &Submission::review_sha256,
                            &Submission::registration_consent, &Submission::registered_entry);
  const auto& attempt = submission->registration_attempt;
  view.set("files_are_public",
           submission->abandoned_attempts || (attempt && attempt->get_stage() > PublicationStage::reserved));
  view.set("events", select_from_items(submission->events, &StatusEvent::time, &StatusEvent::note));
  view.set("diagnostics", select_from_items(submission->failure->diagnostics, &Diagnostic::summary,
                                            &Diagnostic::next_action));
  if (submission->review_sha256)
    view.set("review", review::make_public_review(registry.load_delivered_review(*submission).get_json()));
  view.set("public_files", to_json(list_files_awaiting_consent(registry, *submission)));
  print(write_json(view));
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
