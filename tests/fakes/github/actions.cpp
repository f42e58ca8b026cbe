// Workflow runs and their artifacts.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "request.hpp"

namespace referee {

std::optional<Reply> Request::handle_artifacts() {
  Json::Array listed;
  for (const auto& file : std::filesystem::directory_iterator(directory_)) {
    const std::string name = file.path().filename();
    const auto parts = split(name, '.');
    if (parts.size() != 5 || parts[0] != "artifact") continue;
    if (match_repository_route("GET", "/actions/artifacts/{artifact_id}/{archive_format}") &&
        path_parameters_["artifact_id"] == parts[1])
      return Reply{302, {}, {{"location", get_origin("localhost") + "/blob/" + name}}};
    const Json run = Json::make_object(
        {{"repository_id", 1},
         {"head_repository_id", 1},
         {"head_branch", state_["artifact_branch"].is_null() ? "main" : state_["artifact_branch"]}});
    if (query["name"] == parts[3])
      listed.push_back(Json::make_object({{"id", std::stoll(std::string(parts[1]))},
                                          {"name", parts[3]},
                                          {"expired", false},
                                          {"workflow_run", run}}));
  }
  return match_repository_route("GET", "/actions/artifacts") ? std::optional(make_page(listed, "artifacts"))
                                                             : std::nullopt;
}

std::optional<Reply> Request::handle_actions() {
  auto& runs = get_or_create_array(*repo_, "runs");
  if (match_repository_route("POST", "/actions/workflows/{workflow_id}/dispatches")) {
    const Json& inputs = body["inputs"];
    const std::string title = fmt::format("Render {}@{} [{}]", inputs["repository"].get_string(),
                                          inputs["commit"].get_string(), inputs["request_id"].get_string());
    Json run = merge_objects(
        Json::make_object({{"display_title", title},
                           {"path", ".github/workflows/" + path_parameters_["workflow_id"]},
                           {"head_branch", "main"},
                           {"status", "completed"},
                           {"artifact", "challenge-render-" + inputs["request_id"].get_string()}}),
        state_["render"]);
    runs.insert(runs.begin(), run);
    return state_["old_dispatch"] == true || body["return_run_details"] != true
               ? Reply{204}
               : Reply{200, Json::make_object({{"workflow_run_id", run["id"]}})};
  }
  const auto strip_private_fields = [](Json run) {
    for (const auto* private_key : {"jobs", "artifact", "zip"}) run.erase(private_key);
    return run;
  };
  if (match_repository_route("GET", "/actions/workflows/{workflow_id}/runs")) {
    Json::Array listed;
    std::ranges::transform(runs, std::back_inserter(listed), strip_private_fields);
    const bool is_done = state_["validation"] != "pending";
    if (query["event"] == "pull_request" && !state_["validation"].is_null())
      listed.push_back(Json::make_object({{"event", "pull_request"},
                                          {"head_sha", query["head_sha"]},
                                          {"run_number", 7},
                                          {"run_attempt", 1},
                                          {"status", is_done ? "completed" : "queued"},
                                          {"conclusion", is_done ? state_["validation"] : Json()}}));
    return make_page(listed, "workflow_runs");
  }
  const bool is_download = match_repository_route("GET", "/actions/artifacts/{artifact_id}/{archive_format}");
  if (!is_download && !match_repository_route("GET", "/actions/runs/{run_id}") &&
      !match_repository_route("GET", "/actions/runs/{run_id}/jobs") &&
      !match_repository_route("GET", "/actions/runs/{run_id}/artifacts"))
    return std::nullopt;
  const auto run =
      std::ranges::find(runs, std::stoll(path_parameters_[is_download ? "artifact_id" : "run_id"]),
                        [](const Json& candidate) { return candidate["id"].get_integer(); });
  if (run == runs.end()) return kNotFound;
  if (is_download)
    return Reply{302, {}, {{"location", get_origin("localhost") + "/blob/" + (*run)["zip"].get_string()}}};
  if (route.ends_with("jobs")) return make_page((*run)["jobs"].get_items(), "jobs");
  if (!route.ends_with("artifacts")) return Reply{200, strip_private_fields(*run)};
  if ((*run)["zip"].is_null()) return make_page({}, "artifacts");
  return make_page(
      {Json::make_object(
          {{"id", (*run)["id"]},
           {"name", (*run)["artifact"]},
           {"expired", false},
           {"digest",
            "sha256:" +
                compute_sha256(read_file(directory_ / (*run)["zip"].get_string(), SIZE_MAX)).str()}})},
      "artifacts");
}

}  // namespace referee
