// The fields that referee reads from GitHub's REST responses. They are read leniently (see
// core/json/document.hpp), so every check must fail for an empty field. Records marked as strict are read
// with from_json().
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/json/document.hpp"

namespace referee::registry {

struct GitHubUser {
  Json id;
  std::string login;
  std::string type;
  REFEREE_RECORD(JsonField("id", id), JsonField("login", login), JsonField("type", type))
};

struct GitHubRepositoryName {
  std::string full_name;
  REFEREE_RECORD(JsonField("full_name", full_name))
};

struct GitHubRepository {
  struct Permissions {
    std::optional<bool> admin;
    std::optional<bool> push;
    REFEREE_RECORD(JsonField("admin", admin), JsonField("push", push))
  };

  std::string full_name;
  std::string default_branch;
  std::string visibility;
  std::optional<GitHubRepositoryName> source;  // for a fork: the root of its network
  Permissions permissions;                     // of the token
  REFEREE_RECORD(JsonField("full_name", full_name), JsonField("default_branch", default_branch),
                 JsonField("visibility", visibility), JsonField("source", source),
                 JsonField("permissions", permissions))

  [[nodiscard]] const std::string& get_network_root() const { return source ? source->full_name : full_name; }
};

// Strict.
struct GitHubObject {
  CommitId sha;
  REFEREE_RECORD(JsonField("sha", sha))
};

// Strict.
struct GitHubRef {
  GitHubObject object;
  REFEREE_RECORD(JsonField("object", object))
};

// The response to /compare/BASE...HEAD.
struct GitHubComparison {
  std::string status;
  REFEREE_RECORD(JsonField("status", status))

  [[nodiscard]] bool is_base_ancestor() const { return status == "ahead" || status == "identical"; }
};

struct GitHubPullRequest {
  struct Branch {
    std::string ref;
    Json sha;
    GitHubRepositoryName repository;
    REFEREE_RECORD(JsonField("ref", ref), JsonField("sha", sha), JsonField("repo", repository))
  };

  Json number;
  std::string state;
  Branch head;
  Branch base;
  Json created_at;
  std::optional<std::string> merged_at;
  std::optional<std::string> merge_commit_sha;
  std::string mergeable_state;
  std::optional<std::string> html_url;
  REFEREE_RECORD(JsonField("number", number), JsonField("state", state), JsonField("head", head),
                 JsonField("base", base), JsonField("created_at", created_at),
                 JsonField("merged_at", merged_at), JsonField("merge_commit_sha", merge_commit_sha),
                 JsonField("mergeable_state", mergeable_state), JsonField("html_url", html_url))
};

struct GitHubWorkflowRun {
  std::optional<std::int64_t> id;
  std::string name;
  std::string display_title;
  std::string path;
  std::string event;
  std::string status;
  std::string conclusion;
  std::string head_branch;
  std::string head_sha;
  std::string html_url;
  std::optional<std::int64_t> run_number;
  std::optional<std::int64_t> run_attempt;
  std::string created_at;
  std::string updated_at;
  REFEREE_RECORD(JsonField("id", id), JsonField("name", name), JsonField("display_title", display_title),
                 JsonField("path", path), JsonField("event", event), JsonField("status", status),
                 JsonField("conclusion", conclusion), JsonField("head_branch", head_branch),
                 JsonField("head_sha", head_sha), JsonField("html_url", html_url),
                 JsonField("run_number", run_number), JsonField("run_attempt", run_attempt),
                 JsonField("created_at", created_at), JsonField("updated_at", updated_at))
};

// Also stored, as an item of `jobs` in workflow-run.json.
struct GitHubJob {
  std::optional<std::int64_t> id;
  std::optional<std::string> name;
  std::string status;
  std::string conclusion;
  std::optional<std::string> started_at;
  std::optional<std::string> completed_at;
  REFEREE_RECORD(JsonField("id", id), JsonField("name", name), JsonField("status", status),
                 JsonField("conclusion", conclusion), JsonField("started_at", started_at),
                 JsonField("completed_at", completed_at))
};

struct GitHubArtifact {
  struct Run {
    std::string head_branch;
    Json repository_id;
    Json head_repository_id;
    REFEREE_RECORD(JsonField("head_branch", head_branch), JsonField("repository_id", repository_id),
                   JsonField("head_repository_id", head_repository_id))
  };

  std::optional<std::int64_t> id;
  std::string name;
  std::string digest;
  std::string created_at;
  bool expired = false;
  Run workflow_run;
  REFEREE_RECORD(JsonField("id", id), JsonField("name", name), JsonField("digest", digest),
                 JsonField("created_at", created_at), JsonField("expired", expired),
                 JsonField("workflow_run", workflow_run))
};

}  // namespace referee::registry
