#include <algorithm>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "request.hpp"

namespace referee {

Request::Request(Path directory, Json& state, const system::HttpRequest& http, std::string bytes)
    : directory_(std::move(directory)), state_(state), http_(http), bytes_(std::move(bytes)) {
  const auto parts = split(http.target, '?');
  path_ = parts[0];
  const std::string_view query_string = parts.size() > 1 ? parts[1] : "";
  for (const auto pair : split(query_string, '&')) {
    if (pair.contains("=")) query.set(split(pair, '=')[0], split(pair, '=')[1]);
  }
  const std::string authorization = system::find_unique_header(http.headers, "authorization").value_or("");
  token = authorization.starts_with("Basic ") ? from_base64(authorization.substr(6)).substr(15)
                                              : authorization.substr(authorization.find(' ') + 1);
  if (!path_.contains(".git/") && !bytes_.empty()) body = parse_json(bytes_, "the request");
}

Reply Request::dispatch() {
  if (match_route("GET /blob/{name}"))
    return token.empty() ? Reply{.bytes = read_file(directory_ / path_parameters_["name"], SIZE_MAX)}
                         : make_error_reply(400, "no token here");
  if (path_.contains(".git/")) return handle_git_http();
  if (get_user().is_null()) return make_error_reply(401, "Bad credentials");
  if (match_route("GET /user")) return {200, get_user()};
  if (match_route("GET /orgs/{org}")) return {200, Json::make_object({{"login", path_parameters_["org"]}})};
  if (match_route("PUT /user/starred/{owner}/{repo}"))
    get_or_create_array(state_, "stars")
        .emplace_back(path_parameters_["owner"] + "/" + path_parameters_["repo"]);
  if (!route.empty() || match_route("GET /user/starred/{owner}/{repo}"))
    return std::ranges::contains(state_["stars"].get_items(),
                                 Json(path_parameters_["owner"] + "/" + path_parameters_["repo"]))
               ? Reply{204}
               : kNotFound;
  const auto parts = split(path_, '/');
  if (parts.size() < 4 || !select_repository(fmt::format("{}/{}", parts[2], parts[3]))) return kNotFound;
  if (const Json& moved = (*repo_)["renamed_to"]; !moved.is_null())
    return match_route("GET /repos/{owner}/{repo}")
               ? Reply{301,
                       make_error_reply(0, "Moved Permanently").document,
                       {{"location", get_origin("127.0.0.1") + "/repos/" + moved.get_string()}}}
               : kNotFound;
  for (const auto group : {&Request::handle_files, &Request::handle_settings, &Request::handle_pulls,
                           &Request::handle_artifacts, &Request::handle_actions}) {
    if (auto reply = (this->*group)()) return *reply;
  }
  return make_error_reply(501, "the fake has no such route");
}

bool Request::match_route(std::string_view pattern) {
  const std::string request_line = http_.method + " " + path_;
  const auto actual_segments = split(request_line, '/');
  const auto pattern_segments = split(pattern, '/');
  if (actual_segments.size() < pattern_segments.size() ||
      (actual_segments.size() > pattern_segments.size() && pattern_segments.back() != "{path}" &&
       pattern_segments.back() != "{ref}"))
    return false;
  for (std::size_t i = 0; i < pattern_segments.size(); ++i) {
    if (!pattern_segments[i].starts_with('{') && pattern_segments[i] != actual_segments[i]) return false;
    if (pattern_segments[i].starts_with('{'))
      path_parameters_[std::string(pattern_segments[i].substr(1, pattern_segments[i].size() - 2))] =
          i + 1 == pattern_segments.size()
              ? std::string(actual_segments[i].begin(), actual_segments.back().end())
              : actual_segments[i];
  }
  route = pattern;
  return true;
}

bool Request::match_repository_route(std::string_view method, std::string_view suffix) {
  return match_route(fmt::format("{} /repos/{{owner}}/{{repo}}{}", method, suffix));
}

const Json& Request::get_user() const { return state_["tokens"][token]; }

std::string Request::get_origin(std::string_view host) const {
  return fmt::format("http://{}:{}", host, read_file(directory_ / "port", 9));
}

Path Request::get_git_path(const std::string& name) const { return directory_ / "repos" / (name + ".git"); }

system::GitRepository Request::open_git_repository() const {
  return system::GitRepository(get_git_path(name_));
}

bool Request::select_repository(const std::string& name) {
  name_ = name;
  if (state_["repos"][name].is_null() && exists(get_git_path(name)))
    state_.find("repos")->set(name, Json::make_object());
  repo_ = state_.find("repos")->find(name);
  if (repo_ == nullptr || (*repo_)["hidden"] == true) return false;
  const std::int64_t unready = (*repo_)["unready"].get_integer().value_or(0);
  if (unready > 0) repo_->set("unready", unready - 1);
  return unready == 0;
}

system::ProgramResult Request::run_git(std::vector<std::string> arguments,
                                       std::vector<std::string> variables) const {
  arguments.insert(
      arguments.begin(),
      {"git", "-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true", "-c",
       "user.name=GitHub", "-c", "user.email=github@localhost", "-c", "safe.directory=*", "-c", "gc.auto=0"});
  variables.push_back(system::inherit_variables({"PATH"}).front());
  return system::run_program(
      {.command = arguments, .environment = variables, .directory = get_git_path(name_), .input = bytes_});
}

std::string Request::get_git_output(std::vector<std::string> arguments) const {
  return std::string(trim(run_git(std::move(arguments)).stdout_text));
}

Reply Request::make_page(const Json::Array& all_items, std::string_view key) const {
  const auto get_parameter = [&](const char* name, long default_value) {
    return query[name].is_null() ? default_value : std::stol(query[name].get_string());
  };
  const long size =
      std::min(get_parameter("per_page", 30), state_["most_per_page"].get_integer().value_or(100));
  const long end = std::min<long>(get_parameter("page", 1) * size, std::ssize(all_items));
  const Json::Array items(all_items.begin() + std::min((get_parameter("page", 1) - 1) * size, end),
                          all_items.begin() + end);
  Reply reply{200, key.empty()
                       ? Json(items)
                       : Json::make_object({{"total_count", all_items.size()}, {std::string(key), items}})};
  const std::string next =
      fmt::format("{}{}&page={}", get_origin("127.0.0.1"),
                  http_.target.substr(0, http_.target.find("&page=")), get_parameter("page", 1) + 1);
  if (end < std::ssize(all_items))
    reply.headers.emplace_back("link",
                               fmt::format(R"(<{}>; rel="next", <{}>; rel="last")", next, next + "0"));
  return reply;
}

CommitId Request::get_main_head() {
  return open_git_repository().resolve_commit("main").value_or(CommitId());
}

}  // namespace referee
