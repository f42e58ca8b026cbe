#include "llm/engines/broker_process.hpp"

#include <unistd.h>

#include "core/base/text.hpp"
#include "system/process/program.hpp"

namespace referee::llm {
namespace {

constexpr int kStopTimeoutMilliseconds = 30'000;

// One line of the broker's stdout.
struct BrokerReport {
  Json completed;
  Json projected;
  int last_http_status = 0;
  REFEREE_RECORD(JsonField("summary", completed), JsonField("if_ended_now", projected),
                 JsonField("last_status", last_http_status))
};

std::vector<std::string> add_listener_argument(std::vector<std::string> arguments, const Fd& listener) {
  arguments.push_back(fmt::format("--listener={}", listener.get()));
  return arguments;
}

}  // namespace

// The broker reads `control_pipe_` as its stdin and exits at end of file, so it also stops if this process is
// killed. The pipe's direction is reversed: this process writes to `child_end`.
BrokerProcess::BrokerProcess(Fd listener, std::vector<std::string> arguments, std::string_view key,
                             std::string_view capability)
    : listener_(std::move(listener)),
      child_({.program = get_product_root() / "tools/broker",
              .arguments = add_listener_argument(std::move(arguments), listener_),
              .environment = system::inherit_variables({"SSL_CERT_FILE", "SSL_CERT_DIR"}),
              .stdin_fd = control_pipe_.parent_end.get(),
              .stdout_fd = report_pipe_.child_end.get(),
              .stderr_fd = stderr_pipe_.child_end.get(),
              .inherited_fds = {listener_.get()}}) {
  write_all(control_pipe_.child_end.get(), fmt::format("{}\n{}\n", key, capability), "the broker");
  report_pipe_.child_end.close();
  stderr_pipe_.child_end.close();
}

bool BrokerProcess::read_report_chunk(int timeout_milliseconds) {
  if (!report_pipe_.parent_end || !system::wait_readable(report_pipe_.parent_end, timeout_milliseconds))
    return false;
  std::array<char, 4096> buffer;
  const ssize_t byte_count =
      TEMP_FAILURE_RETRY(read(report_pipe_.parent_end.get(), buffer.data(), buffer.size()));
  if (byte_count <= 0) {
    report_pipe_.parent_end.close();
    return false;
  }
  report_buffer_.append(buffer.data(), static_cast<std::size_t>(byte_count));
  for (auto end = report_buffer_.find('\n'); end != std::string::npos; end = report_buffer_.find('\n')) {
    const auto report =
        parse_record<BrokerReport>(std::string_view(report_buffer_).substr(0, end), "the broker's report");
    usage = {.completed = report.completed, .projected = report.projected};
    last_http_status = report.last_http_status;
    report_buffer_.erase(0, end + 1);
  }
  return true;
}

Error BrokerProcess::make_failure_error(std::string_view cause) {
  const std::string stderr_text =
      report_pipe_.parent_end ? ""
                              : read_all(stderr_pipe_.parent_end, "the broker's errors", kMaxDocumentBytes);
  return make_setup_error("engine.broker_failed",
                          fmt::format("the broker {}, so the answer of this pass is discarded", cause),
                          "correct the cause and run the review again")
      .with_evidence(system::get_last_lines(stderr_text, 4));
}

void BrokerProcess::poll_reports() {
  while (read_report_chunk(0)) {
  }
  if (!report_pipe_.parent_end) throw make_failure_error("exited before the pass ended");
}

void BrokerProcess::stop() {
  control_pipe_.child_end.close();
  while (read_report_chunk(kStopTimeoutMilliseconds)) {
  }
  if (report_pipe_.parent_end)
    throw make_failure_error(fmt::format("did not stop within {} ms", kStopTimeoutMilliseconds));
  if (const int exit_code = child_.wait(); exit_code != 0)
    throw make_failure_error(fmt::format("exited with code {}", exit_code));
  if (usage.completed.is_null()) throw make_failure_error("exited without a usage summary");
}

}  // namespace referee::llm
