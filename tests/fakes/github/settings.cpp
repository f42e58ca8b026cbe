// A repository's metadata, forks and rulesets.
#include "core/base/text.hpp"
#include "request.hpp"

namespace referee {

std::optional<Reply> Request::handle_settings() {
  const bool is_admin = (*repo_)["admin"] == true;
  const Json root = (*repo_)["source"].is_null() ? Json(name_) : (*repo_)["source"];
  if (match_repository_route("GET", "")) {
    Json description =
        Json::make_object({{"full_name", name_},
                           {"default_branch", "main"},
                           {"visibility", (*repo_)["private"] == true ? "private" : "public"},
                           {"permissions", Json::make_object({{"admin", is_admin},
                                                              {"push", (*repo_)["read_only"] != true},
                                                              {"pull", true}})}});
    if (root != name_) description.set("source", Json::make_object({{"full_name", root}}));
    return Reply{200, description};
  }
  if (match_repository_route("POST", "/forks")) {
    const std::string fork = body["organization"].get_string() + "/" + body["name"].get_string();
    static_cast<void>(run_git({"clone", "--quiet", "--bare", ".", get_git_path(fork)}));
    state_.find("repos")->set(
        fork, merge_objects(Json::make_object({{"source", root}, {"admin", true}, {"unready", 2}}),
                            state_["new_fork"]));
    return Reply{202, Json::make_object({{"full_name", fork}})};
  }
  const Reply forbidden = make_error_reply(403, "Must have admin rights to Repository.");
  if (match_repository_route("GET", "/actions/permissions"))
    return is_admin ? Reply{200, Json::make_object({{"enabled", (*repo_)["actions"] == true}})} : forbidden;
  if (match_repository_route("DELETE", "/collaborators/{username}"))
    return repo_->set("admin", false), Reply{204};
  auto& rulesets = get_or_create_array(*repo_, "rulesets");
  if (match_repository_route("GET", "/rulesets")) {
    Json::Array summaries;
    for (const auto& ruleset : rulesets) summaries.push_back(select_members(ruleset, {"id", "name"}));
    return make_page(summaries, "");
  }
  if (match_repository_route("POST", "/rulesets"))
    return is_admin ? Reply{201, rulesets.emplace_back(
                                     merge_objects(body, Json::make_object({{"id", rulesets.size() + 1}})))}
                    : kNotFound;
  if (!match_repository_route("GET", "/rulesets/{ruleset_id}") &&
      !match_repository_route("PUT", "/rulesets/{ruleset_id}"))
    return std::nullopt;
  Json& ruleset = rulesets.at(std::stoul(path_parameters_["ruleset_id"]) - 1);
  if (is_admin) return Reply{200, ruleset = merge_objects(ruleset, body)};
  Json redacted = ruleset;
  redacted.erase("bypass_actors");
  return http_.method == "GET" ? Reply{200, redacted} : kNotFound;
}

}  // namespace referee
