#include "gate.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"

namespace referee {

void require_same_origin(const RequestContext& call, const ServeSettings& settings) {
  // DNS rebinding cannot make a browser send an IP address or `localhost` as the Host header.
  static const Regex local_host_pattern(R"(^(?:localhost|[\d.]{7,15}|\[[\da-f:]+\])(?::\d{1,5})?$)");
  const std::string host = to_lower(call.get_header("host"));
  const bool is_public_name = !settings.public_url.empty() && settings.public_url.ends_with("://" + host);
  if (!local_host_pattern.match(host) && !is_public_name)
    throw HttpError(403, "http.host",
                    fmt::format("the Host header `{}` does not name this server", truncate_utf8(host, 100)),
                    "use its address, or start it with --public-url");
  const bool has_origin = std::ranges::contains(get_keys(call.exchange.get_request().headers), "origin");
  const std::string origin = to_lower(call.get_header("origin"));
  const bool is_cross_site =
      (has_origin && origin != "http://" + host && (origin.empty() || origin != settings.public_url)) ||
      std::ranges::contains(std::array{"cross-site", "same-site"}, call.get_header("sec-fetch-site"));
  if (is_cross_site && (!call.has_method("GET") || call.path.starts_with("/api/")))
    throw HttpError(403, "http.origin", "the request came from another site", "use this server's own page");
}

std::string make_link_cookie(const ServeSettings& settings) {
  return "referee_links=" + compute_sha256("links:" + settings.token).str();
}

bool has_token(const RequestContext& call, const ServeSettings& settings) {
  static const Regex cookie(R"((?:^|; )\Kreferee_links=[^;]*)");
  const std::string cookies = call.has_method("GET") ? call.get_header("cookie") : "";
  const auto is_equal = [](std::string_view left, std::string_view right) {
    return compute_sha256(left) == compute_sha256(right);
  };
  return !settings.token.empty() &&
         (is_equal(call.get_header("x-referee-token"), settings.token) ||
          is_equal(call.get_header("x-peerproof-token"), settings.token) ||
          is_equal(cookie.search(cookies).value_or(""), make_link_cookie(settings)));
}

void require_token(const RequestContext& call, const ServeSettings& settings) {
  if (!settings.token.empty() && !has_token(call, settings))
    throw HttpError(401, "http.token", "this server needs its token",
                    "enter the token that its operator gave you");
}

std::string get_client_id(const RequestContext& call, const ServeSettings& settings) {
  // The last entry is the one that the proxy itself wrote.
  const std::string forwarded = settings.trusts_proxy ? call.get_header("x-forwarded-for") : "";
  return forwarded.empty() ? call.exchange.get_client_address()
                           : std::string(trim(split(forwarded, ',').back()).substr(0, 64));
}

void RateLimiter::record_request(const std::string& client) {
  constexpr std::size_t kMaxClients = 10'000;
  constexpr double kSecondsPerDay = 86'400;
  const std::scoped_lock lock(mutex_);
  const Instant now = Instant::now();
  if (request_times_.size() >= kMaxClients && !request_times_.contains(client))
    request_times_.erase(std::ranges::min_element(request_times_, {}, [](const auto& entry) {
      return entry.second.empty() ? Instant() : entry.second.back();
    }));
  auto& times = request_times_[client];
  while (!times.empty() && now.get_seconds_since(times.front()) > kSecondsPerDay) times.pop_front();
  const bool is_minute_full =
      times.size() >= max_per_minute_ &&
      (max_per_minute_ == 0 || now.get_seconds_since(times[times.size() - max_per_minute_]) < 60);
  if (is_minute_full || times.size() >= max_per_day_)
    throw HttpError(429, "http.rate",
                    fmt::format("the limit is {} a {}",
                                format_count(is_minute_full ? max_per_minute_ : max_per_day_, resource_name_),
                                is_minute_full ? "minute" : "day"),
                    "wait, or use the command line");
  times.push_back(now);
}

void RateLimiter::refund_request(const std::string& client) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = request_times_.find(client); entry != request_times_.end() && !entry->second.empty())
    entry->second.pop_back();
}

SemaphoreGuard::SemaphoreGuard(std::counting_semaphore<>& semaphore, std::chrono::seconds timeout)
    : semaphore_(semaphore) {
  if (!semaphore_.try_acquire_for(timeout))
    throw HttpError(503, "http.busy", "the server has reached its limit of concurrent jobs",
                    "try again when a running audit has ended");
}

}  // namespace referee
