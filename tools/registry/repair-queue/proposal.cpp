#include "proposal.hpp"

#include "core/base/text.hpp"
#include "system/http/encoding.hpp"

namespace referee::registry {

RepairProposal::RepairProposal(const Profile& profile, const RepairRequest& request)
    : profile_(profile),
      request_(request),
      api_(profile, "repair_token"),
      owner_(profile.github.repair_owner.value_or("")),
      repository_path_("/repos/" + forks_.get_repository(request.source.repository).full_name),
      default_branch_(forks_.get_repository(request.source.repository).default_branch),
      fork_(fmt::format("{}/{}", owner_, make_fork_name(forks_.get_network_root(request.source.repository)))),
      branch_(fmt::format("{}/repair-{}-{}", get_enum_name(profile.format), request.submission_id,
                          request.revision)) {}

RepairDocument RepairProposal::get_outcome(const GitHubPullRequest& pull) const {
  RepairDocument outcome;
  if (pull.state == "open") {
    outcome = make_repair_outcome(
        repair_status::kPullRequestOpen,
        "The change passed preflight and is in a pull request. Merge it, then submit the new commit.");
  } else if (pull.merged_at) {
    outcome =
        make_repair_outcome(repair_status::kMerged, "The pull request was merged. Submit the new commit.");
  } else {
    outcome = make_repair_outcome(
        repair_status::kClosed,
        "The pull request was closed unmerged. Edit the file by hand, then submit the new commit.");
  }
  outcome.set(&RepairProgress::pr_number, pull.number.get_integer());
  outcome.set(&RepairProgress::pr_url, pull.html_url);
  outcome.set(&RepairProgress::fork_repository, fork_);
  outcome.set(&RepairProgress::branch, branch_);
  outcome.set(&RepairProgress::candidate_commit, pull.head.sha);
  if (outcome->status == repair_status::kMerged)
    outcome.set(&RepairProgress::merge_commit_sha, pull.merge_commit_sha);
  return outcome;
}

std::optional<RepairDocument> RepairProposal::find_outcome(std::optional<std::int64_t> number) {
  if (number)
    return get_outcome(
        api_.fetch_resource<GitHubPullRequest>(fmt::format("{}/pulls/{}", repository_path_, *number)));
  for (const auto& pull : api_.list_resources<GitHubPullRequest>(
           fmt::format("{}/pulls?state=all&head={}:{}", repository_path_, owner_, branch_))) {
    if (to_lower(pull.head.repository.full_name) == to_lower(fork_) && pull.head.ref == branch_)
      return get_outcome(pull);
  }
  return std::nullopt;
}

bool RepairProposal::is_on_default_branch() {
  // 404 is two commits with no ancestor in common.
  const auto comparison = api_.find_resource<GitHubComparison>(
      fmt::format("{}/compare/{}...{}?per_page=1", repository_path_, request_.source.commit,
                  system::percent_encode(default_branch_, "/")));
  return comparison && comparison->is_base_ancestor();
}

RepairDocument RepairProposal::open_pull_request(const RepairCommit& candidate) {
  forks_.find_or_create_fork(request_.source.repository, fork_);
  forks_.require_actions_disabled(fork_, false);
  const system::GitRemote remote{fmt::format("{}/{}.git", profile_.github.git_url, fork_), api_.get_token()};
  const auto try_push = [&] {
    try {
      system::run_git(
          candidate.objects.get_path(), remote,
          {"push", "--quiet", remote.url, fmt::format("{}:{}", candidate.commit, get_branch_ref(branch_))});
      return true;
    } catch (const Error& error) {
      if (!error.evidence.contains("not found")) throw;
      return false;  // a new fork's Git repository appears after a delay
    }
  };
  if (!api_.wait_until(try_push)) throw make_not_ready_error("creating the fork " + fork_);

  const ApiResponse response = api_.send_request(
      "POST", repository_path_ + "/pulls",
      Json::make_object(
          {{"title", "Complete formalization.yaml"},
           {"head", fmt::format("{}:{}", owner_, branch_)},
           {"base", default_branch_},
           // GitHub does not let maintainers write to an organization's fork.
           {"maintainer_can_modify", false},
           {"body",
            fmt::format(
                "The submitter of `{}` asked for this change. It sets only the values that they gave, and it "
                "passes the registry's preflight. After merging it, submit the new commit.",
                request_.submission_id)}}));
  // 422 is a request that already exists as well as one that is malformed.
  const auto existing = response.status == 422 ? find_outcome(std::nullopt) : std::nullopt;
  return existing ? *existing : get_outcome(read_lenient<GitHubPullRequest>(response.parse_body()));
}

void RepairProposal::remove_branch() {
  try {
    const ApiResponse response =
        api_.send_request("DELETE", fmt::format("/repos/{}/git/{}", fork_, get_branch_ref(branch_)));
    if (!response.is_success() && response.status != 404 && response.status != 422)
      throw response.make_error();
  } catch (const Error& error) {
    log_message(
        fmt::format("warning: the branch {} of {} was not removed: {}", branch_, fork_, error.summary));
  }
}

}  // namespace referee::registry
