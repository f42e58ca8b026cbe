// A fake of GitHub: its REST API and Git over HTTP, on real repositories.
//
//   fake-github DIR
//
// DIR/repos/OWNER/NAME.git are the repositories, and DIR/github.json is all other state, which a test
// may edit between requests:
//   tokens      {TOKEN: {login, id, type}}
//   repos       {OWNER/NAME: {private, source, renamed_to, admin, actions, rulesets, pulls, runs,
//               comparison, unready}}
//   validation  how each pull request's workflow ends: success, failure or pending
//   render      the run that a dispatch starts, with its `zip`
//   faults      [{match, skip, times, apply, run, status, headers, body}]. `match` is a pattern for
//               "METHOD PATH".
//               The request is carried out only with `apply`, or without a `status`; `run` is a shell command
//               that comes before the reply, and before the request unless `apply` is set.
// Each DIR/artifact.ID.DAYS.NAME.zip is an artifact of a run on main, or on `artifact_branch`.
// Every request is appended to DIR/requests.jsonl, under the route's name in GitHub's OpenAPI description.
#include <fstream>
#include <mutex>

#include "../serve.hpp"
#include "core/regex/regex.hpp"
#include "request.hpp"

namespace referee {
namespace {

// Returns the first fault that applies to `request_line` and decrements its counter, or null.
Json take_fault(Json& state, const std::string& request_line) {
  for (auto& fault : get_or_create_array(state, "faults")) {
    if (fault["times"] == 0 || !Regex(fault["match"].get_string()).search(request_line)) continue;
    const bool is_skipped = fault["skip"].get_integer() > 0;
    fault.set(is_skipped ? "skip" : "times",
              fault[is_skipped ? "skip" : "times"].get_integer().value_or(1) - 1);
    if (!is_skipped) return fault;
  }
  return nullptr;
}

void handle(const Path& directory, system::HttpExchange& exchange) {
  static std::mutex mutex;
  const system::HttpRequest& http = exchange.get_request();
  std::string bytes = exchange.read_body(SIZE_MAX).value_or("");
  const std::scoped_lock lock(mutex);
  const Json before = parse_json(read_file(directory / "github.json", SIZE_MAX), "github.json");
  Json state = before;
  const Json fault = take_fault(state, http.method + " " + http.target);
  const auto run_fault_command = [&] {
    if (!fault["run"].is_null())
      system::run_program(
          {{"sh", "-c", fault["run"].get_string()}, system::inherit_variables({"PATH", "HOME"}), directory});
  };
  Request request(directory, state, http, std::move(bytes));
  Reply reply;
  if (fault["apply"] != true) run_fault_command();
  if (fault["apply"] == true || fault["status"].is_null()) reply = request.dispatch();
  if (fault["apply"] == true) run_fault_command();
  if (!fault["status"].is_null()) {
    reply = {static_cast<int>(fault["status"].get_integer().value_or(0)), fault["body"]};
    for (const auto& [name, value] : fault["headers"].get_members())
      reply.headers.emplace_back(name, value.get_string());
  }
  if (state != before) publish_file(directory / "github.json", write_json(state, JsonLayout::state_file));
  std::ofstream(directory / "requests.jsonl", std::ios::app)
      << write_json(Json::make_object({{"method", http.method},
                                       {"target", http.target},
                                       {"route", fault["status"].is_null() ? request.route : ""},
                                       {"token", request.token},
                                       {"query", request.query},
                                       {"body", request.body},
                                       {"status", reply.status},
                                       {"reply", reply.document}}),
                    JsonLayout::line) +
             '\n';
  exchange.send_response(
      reply.status, reply.headers,
      reply.bytes.value_or(reply.document.is_null() ? "" : write_json(reply.document, JsonLayout::line)));
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_fake(argc, argv, referee::handle); }
