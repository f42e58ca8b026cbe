

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "proposal.hpp"
#include "registry/metadata_repair/preflight.hpp"
#include "registry/state/queue.hpp"
#include "registry/state/schedule.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "repair-queue",
    .summary =
        "Take each requested repair of a formalization.yaml one step on: to a pull request, a patch to apply "
        "by hand, or its end.",
    .example = "referee repair-queue --registry palomar",
};

constexpr std::string_view kIndexPath = "index/repairs.json";
constexpr std::int64_t kMaxAttempts = 3;
constexpr std::int64_t kBackoffSeconds = 1800;

// index/repairs.json, read leniently so that a malformed item is retained.
struct RepairIndex {
  std::vector<Json> ids;
  REFEREE_RECORD(JsonField("open", ids))
};
RelativePath get_repair_path(const SubmissionId& id) {
  return RelativePath(fmt::format("submissions/{}/repair.json", id));
}

// One step of one repair. It retains the patch and the proposal for use after a failure.
class RepairStep {
 public:
  RepairStep(const Registry& registry, Submission submission, RepairDocument stored)
      : registry_(registry), submission_(std::move(submission)), stored_(std::move(stored)) {}

  // Returns the fields to be merged into repair.json.
  RepairDocument advance_repair() {
    const RepairRequest& request = request_.emplace(parse_repair_request(stored_.get_json(), submission_));
    if (registry_.get_profile().github.repair_owner && !submission_.is_stored()) {
      if (auto outcome = proposal_.emplace(registry_.get_profile(), request).find_outcome(stored_->pr_number))
        return *outcome;
    }
    if (stored_->status != repair_status::kQueued)
      throw make_input_error(
          "repair.invalid",
          fmt::format("the repair request has no pull request, and its status is `{}`, not `queued`",
                      truncate_utf8(stored_->status.value_or(""), 60)),
          "edit the file by hand");
    if (submission_.status == status::kWithdrawn)
      return make_repair_outcome(repair_status::kFailed, "The submission was withdrawn.");

    const RepairCommit candidate = make_repair_commit(registry_, submission_, request);
    patch_ = candidate.patch;
    if (!proposal_)
      return make_patch_outcome(repair_status::kNeedsInput,
                                "Apply this patch with `git apply`, then submit again.");
    if (!proposal_->is_on_default_branch())
      return make_patch_outcome(
          repair_status::kNeedsInput,
          "The submitted commit is not on the default branch. Apply this patch where it belongs.");
    // Nothing is public until this has passed.
    const auto report = Preflight(registry_).run_verifier(submission_, candidate.objects,
                                                          proposal_->get_fork_name(), candidate.commit);
    if (!has_passed_preflight(*report)) return get_rejection_outcome(*report);
    if (registry_.load_submission(submission_.id).status == status::kWithdrawn)
      return make_repair_outcome(repair_status::kFailed, "The submission was withdrawn.");
    return proposal_->open_pull_request(candidate);
  }

  // A GitHub outage or a configuration error does not count as an attempt, and an open pull request is polled
  // until it is closed.
  [[nodiscard]] RepairDocument get_failure_outcome(const Error& error) const {
    const bool is_transient = error.owner == ErrorOwner::provider || error.code == "git.unavailable" ||
                              error.code.starts_with("archive.");
    if (stored_->status == repair_status::kPullRequestOpen || is_transient) return {};
    const std::int64_t attempt_count = stored_->attempt_count + 1;
    if (error.owner != ErrorOwner::submitter && attempt_count < kMaxAttempts) {
      const Instant now = registry_.get_profile().get_current_time();
      RepairDocument outcome;
      outcome.set(&RepairProgress::attempt_count, attempt_count);
      outcome.set(&RepairProgress::retry_after,
                  Instant::from_unix_seconds(now.to_unix_seconds() + kBackoffSeconds));
      return outcome;
    }
    return make_patch_outcome(
        repair_status::kFailed,
        fmt::format("No pull request could be made: {}. Edit the file by hand, then submit the new commit.",
                    registry_.get_profile().secrets.redact_secrets(error.summary)));
  }

  void remove_branch() {
    if (proposal_) proposal_->remove_branch();
  }

 private:
  [[nodiscard]] RepairDocument make_patch_outcome(std::string_view status,
                                                  std::string_view explanation) const {
    RepairDocument outcome = make_repair_outcome(status, explanation);
    if (patch_) outcome.set(&RepairProgress::patch, *patch_);
    return outcome;
  }

  [[nodiscard]] RepairDocument get_rejection_outcome(const VerifierOutcome& report) const {
    std::vector<std::string> submitter_errors;
    std::vector<std::string> other_errors;
    for (const auto& diagnostic : report.diagnostics)
      (diagnostic.is_submitter_error() ? submitter_errors : other_errors).push_back(diagnostic.summary);
    if (submitter_errors.empty())
      throw make_retryable_error("preflight.unfinished",
                                 "the preflight could not judge the change: " + join(other_errors, "; "),
                                 "referee doctor");
    return make_patch_outcome(
        repair_status::kNeedsInput,
        "With this patch the repository still needs changes: " + join(submitter_errors, "; "));
  }

  const Registry& registry_;
  Submission submission_;
  RepairDocument stored_;
  std::optional<std::string> patch_;
  std::optional<RepairRequest> request_;
  std::optional<RepairProposal> proposal_;
};

// Merges `outcome` into repair.json, unless that no longer equals `before`. Returns the resulting document.
RepairDocument store_outcome(const Registry& registry, const SubmissionId& id, const Json& before,
                             const RepairDocument& outcome) {
  Json repair;
  registry.update_submission(id, "Repair", [&](const Submission& live, StateChange& change) {
    const auto stored = registry.read_document(Repo::state, get_repair_path(id));
    repair = stored ? stored->document : Json();
    if (repair == before && merge_objects(repair, outcome.get_json()) != repair) {
      repair = merge_objects(repair, outcome.get_json());
      set_field(repair, &RepairProgress::updated_at, change.now);
      change.write_document(get_repair_path(id), repair, stored);
    }
    if (!repair.is_null() && live.repair->revision == read_lenient<RepairSummary>(repair).revision) {
      const Json summary =
          live.repair.get_json().get_members().empty() ? Json::make_object() : live.repair.get_json();
      change.set_json(&Submission::repair,
                      merge_objects(summary, select_fields(repair, &RepairSummary::status)));
    }
  });
  return RepairDocument(std::move(repair));
}

void remove_from_index(const Registry& registry, const SubmissionId& id) {
  registry.update_submission(id, "End the repair of", [&](const Submission& /*live*/, StateChange& change) {
    // Read the index first: a request that arrives after this read changes it, so that the write conflicts.
    const auto index = registry.read_document(Repo::state, RelativePath(kIndexPath));
    const auto repair = registry.read_document(Repo::state, get_repair_path(id));
    if (!index || !repair || !read_lenient<RepairProgress>(repair->document).has_ended()) return;
    JsonDocument<RepairIndex> document(index->document);
    auto ids = document->ids;
    if (std::erase(ids, Json(id)) == 0) return;
    document.set(&RepairIndex::ids, ids);
    change.write_document(RelativePath(kIndexPath), document.get_json(), index);
  });
}

RepairDocument process_repair(const Registry& registry, const SubmissionId& id, bool& failed) {
  const auto stored = registry.read_document(Repo::state, get_repair_path(id));
  if (!stored)
    throw make_setup_error("repair.missing",
                           fmt::format("{} lists {}, which has no repair.json", kIndexPath, id),
                           "take it off that list");
  const RepairDocument before(stored->document);
  RepairStep step(registry, registry.load_submission(id), before);
  RepairDocument outcome;
  try {
    const bool is_backing_off = before->retry_after > registry.get_profile().get_current_time();
    if (!before->has_ended() && !is_backing_off) outcome = step.advance_repair();
  } catch (const Error& error) {
    if (classify_failure(error) != FailureCategory::counted) throw;
    report_error(fmt::format("{} {}", kUsage.name, id), error, false);
    failed = true;
    outcome = step.get_failure_outcome(error);
  }
  // Remove the branch first, so that a pass that is killed here leaves none behind.
  if (outcome->has_ended()) step.remove_branch();
  RepairDocument repair = store_outcome(registry, id, stored->document, outcome);
  if (repair->has_ended()) remove_from_index(registry, id);
  return repair;
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  registry.get_profile().require_writes_allowed();
  const auto index = registry.read_document(Repo::state, RelativePath(kIndexPath));
  bool failed = false;
  Json rows = Json::make_array();
  std::string text;
  const auto open = index ? from_json<OpenSubmissions>(index->document, kIndexPath) : OpenSubmissions{};
  for (const auto& id : open.ids) {
    try {
      const RepairDocument repair = process_repair(registry, id, failed);
      rows.push_back(Json::make_object({{"id", id}, {"status", to_json(repair->status)}}));
      text += fmt::format("{}\t{}\n", id, escape_control_characters(repair->status.value_or("")));
    } catch (const Error& error) {
      report_error(fmt::format("{} {}", kUsage.name, id), error, false);
      failed = true;
    }
  }
  args.print_result(Json::make_object({{"repairs", rows}}), text);
  return failed ? ExitCode::negative : ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
