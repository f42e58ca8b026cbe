#pragma once

#include "meter.hpp"

namespace referee::review {

struct Upstream {
  std::string origin;
  std::string key;
  double idle_timeout_seconds = 0;
  std::function<bool()> should_continue;
};

void send_rejection(system::HttpExchange& exchange, const Rejection& rejection);

// Sends `body` to the provider with the real key, streams the response to `exchange`, and records its usage
// in `meter`.
void relay_request(system::HttpExchange& exchange, std::string_view body, const Grant& grant,
                   const Upstream& upstream, Meter& meter);

}  // namespace referee::review
