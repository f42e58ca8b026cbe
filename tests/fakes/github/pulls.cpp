// Pull requests.
#include <algorithm>

#include "core/base/text.hpp"
#include "request.hpp"

namespace referee {

std::optional<CommitId> Request::find_branch_tip(const std::string& repository,
                                                 const std::string& branch) const {
  return system::GitRepository(get_git_path(exists(get_git_path(repository)) ? repository : name_))
      .resolve_commit("refs/heads/" + branch);
}

std::string Request::get_head_repository(std::string_view head) const {
  for (const auto& [name, repository] : state_["repos"].get_members()) {
    if (repository["source"] == name_ && head.starts_with(name.substr(0, name.find('/')) + ":")) return name;
  }
  return name_;
}

Json Request::refresh_pull(Json& pull) {
  const auto tip =
      find_branch_tip(pull["head"]["repo"]["full_name"].get_string(), pull["head"]["ref"].get_string());
  if (pull["state"] == "open" && tip) pull.find("head")->set("sha", *tip);
  if (!tip) pull.set("state", "closed");
  return pull;
}

std::optional<std::string> Request::merge_into_main(const std::string& head) {
  const system::ProgramResult result = run_git({"merge-tree", "--write-tree", "main", head});
  return result.exit_code == 0 ? std::optional(std::string(trim(result.stdout_text))) : std::nullopt;
}

std::optional<Reply> Request::handle_pulls() {
  auto& pulls = get_or_create_array(*repo_, "pulls");
  const auto find_branch_pulls = [&](std::string_view branch, bool only_open) {
    Json::Array found;
    for (auto& pull : pulls) {
      if (pull["head"]["ref"] == branch && (refresh_pull(pull)["state"] == "open" || !only_open))
        found.push_back(pull);
    }
    return found;
  };
  if (match_repository_route("GET", "/pulls"))
    return make_page(
        find_branch_pulls(split(query["head"].get_string(), ':').back(), query["state"] == "open"), "");
  if (match_repository_route("POST", "/pulls")) {
    const std::string head_repository = get_head_repository(body["head"].get_string());
    const std::string branch(split(body["head"].get_string(), ':').back());
    const auto tip = find_branch_tip(head_repository, branch);
    const auto open_pulls = find_branch_pulls(branch, true);
    if (!tip || std::ranges::any_of(open_pulls, [&](const Json& pull) {
          return pull["head"]["repo"]["full_name"] == head_repository;
        }))
      return make_error_reply(422, "Validation Failed");
    const std::size_t number = pulls.size() + 1;
    return Reply{
        201,
        pulls.emplace_back(Json::make_object(
            {{"number", number},
             {"state", "open"},
             {"title", body["title"]},
             {"body", body["body"]},
             {"merged_at", nullptr},
             {"created_at", Instant::now().truncate_to_seconds().str()},
             {"html_url", fmt::format("https://github.com/{}/pull/{}", name_, number)},
             {"head", Json::make_object({{"ref", branch},
                                         {"sha", *tip},
                                         {"repo", Json::make_object({{"full_name", head_repository}})}})},
             {"base", Json::make_object({{"ref", body["base"]}, {"sha", get_main_head()}})}}))};
  }
  if (!match_repository_route("GET", "/pulls/{pull_number}") &&
      !match_repository_route("GET", "/pulls/{pull_number}/files") &&
      !match_repository_route("PUT", "/pulls/{pull_number}/merge") &&
      !match_repository_route("PUT", "/pulls/{pull_number}/update-branch"))
    return std::nullopt;
  const std::size_t index = std::stoul(path_parameters_["pull_number"]) - 1;
  return index < pulls.size() ? handle_pull(pulls[index]) : kNotFound;
}

Reply Request::handle_pull(Json& pull) {
  const std::string head = refresh_pull(pull)["head"]["sha"].get_string();
  if (route.ends_with("files")) {
    const std::string listing = get_git_output(
        {"diff", "--raw", "--no-renames", "--abbrev=40",
         (pull["state"] == "open" ? "main" : pull["base"]["sha"].get_string()) + "..." + head});
    Json::Array changed;
    for (const auto line : split(listing, '\n')) {
      if (!line.empty())
        changed.push_back(Json::make_object({{"filename", line.substr(99)},
                                             {"sha", line.substr(56, 40)},
                                             {"status", line[97] == 'A'   ? "added"
                                                        : line[97] == 'D' ? "removed"
                                                                          : "modified"}}));
    }
    return make_page(changed, "");
  }
  const auto tree = pull["state"] == "open" ? merge_into_main(head) : std::nullopt;
  if (http_.method == "GET") {
    const bool is_behind = tree && state_["strict"] == true &&
                           run_git({"merge-base", "--is-ancestor", "main", head}).exit_code != 0;
    return {200, merge_objects(pull, Json::make_object({{"mergeable_state", !tree       ? "dirty"
                                                                            : is_behind ? "behind"
                                                                                        : "clean"}}))};
  }
  if (!tree) return make_error_reply(route.ends_with("merge") ? 405 : 422, "Pull Request is not mergeable");
  pull.find("base")->set("sha", get_main_head());
  if (route.ends_with("update-branch")) {
    static_cast<void>(
        run_git({"update-ref", "refs/heads/" + pull["head"]["ref"].get_string(),
                 get_git_output({"commit-tree", *tree, "-p", head, "-p", "main", "-m", "Merge main"})}));
    return make_error_reply(202, "Updating pull request branch.");
  }
  if (body["sha"] != head) return make_error_reply(409, "Head branch was modified.");
  const std::string commit =
      get_git_output({"commit-tree", *tree, "-p", "main", "-m", body["commit_title"].get_string()});
  static_cast<void>(run_git({"update-ref", "refs/heads/main", commit}));
  pull = merge_objects(pull, Json::make_object({{"state", "closed"},
                                                {"merged_at", Instant::now().truncate_to_seconds().str()}}));
  return {200, Json::make_object(
                   {{"sha", commit}, {"merged", true}, {"message", "Pull Request successfully merged"}})};
}

}  // namespace referee
