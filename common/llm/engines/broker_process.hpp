// Runs the broker for one pass as a child process. The broker is the proxy that has the API key, forwards the
// client's requests to the provider and counts their usage.
#pragma once

#include "llm/engines/engine.hpp"
#include "system/process/child.hpp"

namespace referee::llm {

inline constexpr std::size_t kCapabilityLength = 50;  // characters; over 256 bits of entropy

class BrokerProcess {
 public:
  // Starts the broker on `listener` and sends it `key` and `capability` through a pipe. This object also
  // leaves `listener` open, so that no sandboxed process can bind the port and impersonate a broker that has
  // died.
  BrokerProcess(Fd listener, std::vector<std::string> arguments, std::string_view key,
                std::string_view capability);

  // Updates `usage` and `last_http_status` without blocking. Throws `engine.broker_failed` if the broker has
  // exited.
  void poll_reports();
  // Stops the broker. Throws `engine.broker_failed` unless it reports its usage and exits with code 0.
  void stop();

  BrokerUsage usage;

  int last_http_status = 0;  // of the provider's latest response

 private:
  bool read_report_chunk(int timeout_milliseconds);
  [[nodiscard]] Error make_failure_error(std::string_view cause);

  Fd listener_;
  system::Channel control_pipe_ = system::make_pipe();
  system::Channel report_pipe_ = system::make_pipe();
  system::Channel stderr_pipe_ = system::make_pipe();
  system::Subprocess child_;
  std::string report_buffer_;
};

}  // namespace referee::llm
