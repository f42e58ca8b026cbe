// One request to the fake GitHub. Each handler of a group of routes returns nullopt if none of them matches.
#pragma once

#include "system/git/repository.hpp"
#include "system/http/server.hpp"
#include "system/process/program.hpp"

namespace referee {

struct Reply {
  int status = 200;
  Json document;
  system::HttpHeaders headers;
  std::optional<std::string> bytes;
};

inline Reply make_error_reply(int status, std::string_view message) {
  return {status, Json::make_object({{"message", message}})};
}
inline const Reply kNotFound = make_error_reply(404, "Not Found");
inline Json::Array& get_or_create_array(Json& parent, std::string_view key) {
  if (parent[key].is_null()) parent.set(key, Json::make_array());
  return *parent.find(key)->get_if<Json::Array>();
}

class Request {
 public:
  Request(Path directory, Json& state, const system::HttpRequest& http, std::string bytes);
  Reply dispatch();

  std::string route;
  std::string token;
  Json query = Json::make_object();
  Json body;

 private:
  // A pattern's last {name} takes the rest of the path if it is {path} or {ref}.
  bool match_route(std::string_view pattern);
  bool match_repository_route(std::string_view method, std::string_view suffix);
  [[nodiscard]] const Json& get_user() const;
  [[nodiscard]] std::string get_origin(std::string_view host) const;
  [[nodiscard]] Path get_git_path(const std::string& name) const;
  [[nodiscard]] system::GitRepository open_git_repository() const;
  bool select_repository(const std::string& name);
  [[nodiscard]] system::ProgramResult run_git(std::vector<std::string> arguments,
                                              std::vector<std::string> variables = {}) const;
  [[nodiscard]] std::string get_git_output(std::vector<std::string> arguments) const;
  [[nodiscard]] Reply make_page(const Json::Array& all_items, std::string_view key) const;
  [[nodiscard]] CommitId get_main_head();

  // git.cpp
  Reply handle_git_http();
  std::optional<Reply> handle_files();
  std::optional<Reply> handle_refs();

  // settings.cpp
  std::optional<Reply> handle_settings();

  // pulls.cpp
  [[nodiscard]] std::optional<CommitId> find_branch_tip(const std::string& repository,
                                                        const std::string& branch) const;
  // A head of OWNER:BRANCH is in that owner's fork.
  [[nodiscard]] std::string get_head_repository(std::string_view head) const;
  // Brings a stored pull request up to date with its branch, as GitHub does.
  Json refresh_pull(Json& pull);
  std::optional<std::string> merge_into_main(const std::string& head);
  std::optional<Reply> handle_pulls();
  Reply handle_pull(Json& pull);

  // actions.cpp
  std::optional<Reply> handle_artifacts();
  std::optional<Reply> handle_actions();

  Path directory_;
  Json& state_;
  const system::HttpRequest& http_;
  std::string bytes_;
  std::string path_;
  std::map<std::string, std::string> path_parameters_;
  std::string name_;
  Json* repo_ = nullptr;
};

}  // namespace referee
