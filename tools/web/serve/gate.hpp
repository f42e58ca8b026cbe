// Access control, rate limits and concurrency limits.
#pragma once

#include <deque>
#include <mutex>
#include <semaphore>

#include "call.hpp"
#include "core/base/instant.hpp"
#include "settings.hpp"

namespace referee {

// Rejects cross-site requests from a browser, whether by a form, a script or DNS rebinding.
void require_same_origin(const RequestContext& call, const ServeSettings& settings);
// Returns a cookie that authorizes GET requests, because a link cannot set a header. It does not reveal the
// token.
[[nodiscard]] std::string make_link_cookie(const ServeSettings& settings);
[[nodiscard]] bool has_token(const RequestContext& call, const ServeSettings& settings);
// Does nothing if `settings.token` is empty.
void require_token(const RequestContext& call, const ServeSettings& settings);
std::string get_client_id(const RequestContext& call, const ServeSettings& settings);

class RateLimiter {
 public:
  RateLimiter(std::string resource_name, std::uint64_t max_per_minute, std::uint64_t max_per_day)
      : resource_name_(std::move(resource_name)),
        max_per_minute_(max_per_minute),
        max_per_day_(max_per_day) {}

  // Throws a 429 if `client` has reached a limit.
  void record_request(const std::string& client);
  // Removes the latest request of `client` from its count.
  void refund_request(const std::string& client);
  // Records a request and returns the result of `handler`. Refunds the request if `handler` rejects it.
  auto run_limited(const std::string& client, const auto& handler) {
    record_request(client);
    try {
      return handler();
    } catch (const HttpError& error) {
      if (error.is_client_error()) refund_request(client);
      throw;
    }
  }

 private:
  std::string resource_name_;
  std::uint64_t max_per_minute_;
  std::uint64_t max_per_day_;
  std::mutex mutex_;
  std::map<std::string, std::deque<Instant>> request_times_;
};

// Holds one unit of a semaphore until destruction. Throws a 503 if none is available within `timeout`.
class SemaphoreGuard {
 public:
  explicit SemaphoreGuard(std::counting_semaphore<>& semaphore, std::chrono::seconds timeout = {});
  SemaphoreGuard(const SemaphoreGuard&) = delete;
  SemaphoreGuard& operator=(const SemaphoreGuard&) = delete;
  ~SemaphoreGuard() { semaphore_.release(); }

 private:
  std::counting_semaphore<>& semaphore_;
};

}  // namespace referee
