#include "pipeline.hpp"

#include <poll.h>
#include <unistd.h>

#include "audit/report/flag_hints.hpp"
#include "core/base/instant.hpp"
#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "provenance/manifest/admission.hpp"
#include "system/process/child.hpp"

namespace referee {
namespace {

constexpr int kTickMilliseconds = 100;

void read_some(Fd& source, short revents, std::string& text) {
  std::array<char, std::size_t{16} << 10> buffer;
  const ssize_t count =
      revents == 0 ? -1 : TEMP_FAILURE_RETRY(read(source.get(), buffer.data(), buffer.size()));
  if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  if (count <= 0 && revents != 0) source.close();
}

// The client gets the details of an error only if it can correct it, and never a server path.
HttpError to_http_error(const Json& error, const Path& directory) {
  if (error["owner"] != "submitter" && !error["code"].get_string().starts_with("zip.")) {
    log_message(fmt::format("serve: {} [{}]; {}", error["summary"].get_string(), error["code"].get_string(),
                            error["next_action"].get_string()));
    return {error["retryable"] == true ? 503 : 500, error["code"].get_string(),
            "the server could not do this", "its operator will find the cause in its log"};
  }
  const auto redact_field = [&](const char* key) {
    return replace_all(error[key].get_string(), directory.native() + "/", "");
  };
  const std::string next_action = audit::remove_flag_hints(redact_field("next_action"));
  return {error["code"] == "submission.bad_link" ? 404 : 422, error["code"].get_string(),
          redact_field("summary"),
          next_action.contains(" --") ? "use the command line, which has an option for this" : next_action};
}

// Returns why the pipeline must be killed, or nullopt if it may continue.
std::optional<std::string> find_stop_reason(const PipelineCall& call, Instant start,
                                            std::size_t stdout_bytes) {
  if (stdout_bytes > kMaxDocumentBytes)
    return fmt::format("the result is larger than {}", format_bytes(kMaxDocumentBytes));
  if (Instant::now().get_seconds_since(start) > call.timeout_seconds)
    return fmt::format("the server stopped the job at its timeout of {:g} s", call.timeout_seconds);
  if (call.should_continue && !call.should_continue())
    return "the job was cancelled, or the server was stopped";
  return std::nullopt;
}

}  // namespace

Json run_referee(const PipelineCall& call) {
  system::Channel output = system::make_pipe();
  system::Channel errors = system::make_pipe();
  const Fd input = system::make_memory_file(call.input);
  system::LaunchOptions launch{get_product_root() / "referee",
                               call.arguments,
                               call.environment,
                               input.get(),
                               output.child_end.get(),
                               errors.child_end.get(),
                               {},
                               call.directory};
  launch.arguments.emplace_back("--json");
  // Requires the build that this server started with.
  if (const auto build = provenance::get_admitted_build())
    launch.environment.push_back(fmt::format("{}={}", provenance::kAdmittedVariable, *build));
  system::Subprocess child(launch);
  output.child_end.close();
  errors.child_end.close();

  // Each stage inherits these pipes and exits with its pipeline, so end of file on both means that all have
  // exited.
  const Instant start = Instant::now();
  std::string stdout_text;
  std::string stderr_text;
  std::optional<std::string> stop_reason;
  while (output.parent_end || errors.parent_end) {
    std::array<pollfd, 2> requests{
        {{output.parent_end.get(), POLLIN, 0}, {errors.parent_end.get(), POLLIN, 0}}};
    poll(requests.data(), requests.size(), kTickMilliseconds);
    read_some(output.parent_end, requests[0].revents, stdout_text);
    read_some(errors.parent_end, requests[1].revents, stderr_text);
    for (auto end = stderr_text.find('\n'); end != std::string::npos;
         stderr_text.erase(0, end + 1), end = stderr_text.find('\n')) {
      const auto line = std::string_view(stderr_text).substr(0, end);
      if (call.on_line) call.on_line(line);
      // Only the operator can correct a failed request to the provider.
      if (line.starts_with("propose-claims: ")) log_message(line);
    }
    if (!stop_reason) stop_reason = find_stop_reason(call, start, stdout_text.size());
    if (stop_reason) system::kill_process(child.get_pidfd());
  }
  child.wait();
  if (stop_reason)
    throw HttpError(503, "serve.stopped", *stop_reason, "use the command line for larger work");
  Json document = parse_json(stdout_text, "what the pipeline printed");
  if (!document["error"].is_null()) throw to_http_error(document["error"], call.directory);
  return document;
}

}  // namespace referee
