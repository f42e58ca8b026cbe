// The routes of a registry: its public site, and each submitter's own page.
#pragma once

#include "gate.hpp"

namespace referee {

class RegistryPages {
 public:
  explicit RegistryPages(const ServeSettings& settings);

  void send_site_file(RequestContext& call, const std::string& name);
  // `action` is "consent", "withdraw", or empty to get the submission's state.
  void handle_submission(RequestContext& call, const std::string& id, const std::string& action);

 private:
  Json run_command(std::vector<std::string> arguments, std::string input = "");

  const ServeSettings& settings_;
  RateLimiter rate_{"requests", 60, 5000};
  std::counting_semaphore<> semaphore_{4};
  std::mutex site_mutex_;
  Instant site_write_time_;
};

}  // namespace referee
