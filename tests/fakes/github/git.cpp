// Git over HTTP, and the routes for files and refs.
#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "request.hpp"

namespace referee {

Reply Request::handle_git_http() {
  const auto end = path_.find(".git/");
  const bool is_push = http_.target.contains("receive-pack");
  if (!select_repository(path_.substr(1, end - 1))) return kNotFound;
  if (!(*repo_)["renamed_to"].is_null())
    return {301, {}, {{"location", replace_all(http_.target, name_, (*repo_)["renamed_to"].get_string())}}};
  if (get_user().is_null() && (is_push || (*repo_)["private"] == true))
    return {401, {}, {{"www-authenticate", "Basic realm=\"GitHub\""}}};
  const auto header = [&](std::string_view name) {
    return system::find_unique_header(http_.headers, name).value_or("");
  };
  const std::string output =
      run_git(
          {"http-backend"},
          {"GIT_PROJECT_ROOT=" + (directory_ / "repos").native(), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=u",
           "PATH_INFO=" + path_, "REQUEST_METHOD=" + http_.method, "CONTENT_TYPE=" + header("content-type"),
           "QUERY_STRING=service=" + query["service"].get_string(), "GIT_PROTOCOL=" + header("git-protocol"),
           "HTTP_CONTENT_ENCODING=" + header("content-encoding")})
          .stdout_text;
  const std::string type(Regex("(?<=Content-Type: )[^\r]+").search(output).value_or("text/plain"));
  return {.headers = {{"content-type", type}}, .bytes = output.substr(output.find("\r\n\r\n") + 4)};
}

std::optional<Reply> Request::handle_files() {
  if (match_repository_route("GET", "/contents/{path}")) {
    const auto commit =
        open_git_repository().resolve_commit(query["ref"].is_null() ? "main" : query["ref"].get_string());
    const auto blob = commit
                          ? open_git_repository().find_blob(*commit, RelativePath(path_parameters_["path"]))
                          : std::nullopt;
    if (!blob) return kNotFound;
    const std::string bytes = open_git_repository().read_blob(*blob);
    if (system::find_unique_header(http_.headers, "accept").value_or("").contains("raw"))
      return Reply{.bytes = bytes};
    const bool is_inline = bytes.size() <= 1'000'000;
    return Reply{200, Json::make_object({{"type", "file"},
                                         {"sha", *blob},
                                         {"encoding", is_inline ? "base64" : "none"},
                                         {"content", is_inline ? to_base64(bytes) + "\n" : ""}})};
  }
  if (match_repository_route("PUT", "/contents/{path}")) {
    const system::GitRepository repository = open_git_repository();
    const CommitId head = get_main_head();
    const auto before = repository.find_blob(head, RelativePath(path_parameters_["path"]));
    if (before && body["sha"] != *before)
      return make_error_reply(body["sha"].is_null() ? 422 : 409, "the sha does not match");
    const auto stored =
        repository.store(FileMap{{path_parameters_["path"], from_base64(body["content"].get_string())}});
    static_cast<void>(repository.move_ref(
        "refs/heads/main", head,
        repository.create_commit(head, stored, body["message"].get_string(), Instant::now())));
    return Reply{before ? 200 : 201,
                 Json::make_object({{"content", Json::make_object({{"sha", stored[0].blob}})}})};
  }
  return handle_refs();
}

std::optional<Reply> Request::handle_refs() {
  if (match_repository_route("GET", "/commits/{ref}") ||
      match_repository_route("GET", "/git/commits/{commit_sha}")) {
    const auto commit =
        open_git_repository().resolve_commit(path_parameters_[route.contains("git/") ? "commit_sha" : "ref"]);
    return commit ? Reply{200, Json::make_object({{"sha", *commit}})}
                  : make_error_reply(route.contains("git/") ? 404 : 422, "No commit found");
  }
  if (match_repository_route("GET", "/git/ref/{ref}") ||
      match_repository_route("DELETE", "/git/refs/{ref}")) {
    const auto commit = open_git_repository().resolve_commit("refs/" + path_parameters_["ref"]);
    if (http_.method == "GET")
      return commit ? Reply{200, Json::make_object(
                                     {{"object", Json::make_object({{"type", "commit"}, {"sha", *commit}})}})}
                    : kNotFound;
    if (!commit) return make_error_reply(422, "Reference does not exist");
    static_cast<void>(
        open_git_repository().move_ref("refs/" + path_parameters_["ref"], commit, std::nullopt));
    for (auto& pull : get_or_create_array(*repo_, "pulls")) refresh_pull(pull);
    return Reply{204};
  }
  if (match_repository_route("GET", "/compare/{basehead}"))
    return Reply{200, Json::make_object(
                          {{"status", (*repo_)["comparison"].is_null() ? "ahead" : (*repo_)["comparison"]}})};
  return std::nullopt;
}

}  // namespace referee
