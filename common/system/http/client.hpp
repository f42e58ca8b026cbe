// HTTP requests through libcurl. Redirects are never followed, so a credential reaches only the request's
// URL.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "system/http/headers.hpp"

namespace referee::system {

struct HttpClientRequest {
  std::string method = "GET";
  std::string url;
  HttpHeaders headers;
  std::string_view body;
  double idle_timeout_seconds = 600;  // with no bytes sent or received
};

struct HttpResponseHead {
  int status = 0;
  HttpHeaders headers;
};

// Each callback stops the transfer by returning false.
struct HttpSink {
  std::function<bool(const HttpResponseHead&)> on_head;
  std::function<bool(std::string_view)> on_body;
  std::function<bool()> on_idle = [] { return true; };  // about once a second
};

struct TransferResult {
  enum class Status : std::uint8_t { complete, stopped, timed_out, truncated, broken };

  Status status = Status::complete;
  std::string reason;
};

// Reuses connections between requests. It is not thread-safe.
class HttpClient {
 public:
  HttpClient();
  TransferResult send(const HttpClientRequest& request, const HttpSink& sink);

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace referee::system
