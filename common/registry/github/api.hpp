// GitHub's REST API, with its paging, rate limits and redirects.
#pragma once

#include "registry/github/responses.hpp"
#include "registry/profile/profile.hpp"
#include "system/http/client.hpp"

namespace referee::registry {

struct ApiResponse {
  std::string request_line;  // the method and path
  int status = 0;
  system::HttpHeaders headers;
  std::string body;

  [[nodiscard]] bool is_success() const { return status / 100 == 2; }
  // Throws make_error() unless is_success().
  [[nodiscard]] Json parse_body() const;
  [[nodiscard]] Error make_error() const;
};

class GitHubApi {
 public:
  static constexpr std::string_view kJsonMediaType = "application/vnd.github+json";
  static constexpr std::string_view kRawMediaType = "application/vnd.github.raw+json";

  // `purpose` is the key in `profile.variables` that names the token's environment variable.
  GitHubApi(const Profile& profile, std::string purpose)
      : profile_(profile), token_purpose_(std::move(purpose)) {}

  // Waits for rate limits to reset, and follows redirects. Retries after a transport error or a 5xx status,
  // except for POST, which is not idempotent. The returned status is below 500.
  ApiResponse send_request(std::string_view method, const std::string& path, const Json& body = {},
                           std::string_view accept = kJsonMediaType);
  // These three send GET, and read the response leniently as a T.
  template <class T>
  T fetch_resource(const std::string& path) {
    return read_lenient<T>(send_request("GET", path).parse_body());
  }
  // Returns nullopt for 404, which GitHub also returns for a repository that the token cannot read.
  template <class T>
  std::optional<T> find_resource(const std::string& path) {
    const ApiResponse response = send_request("GET", path);
    if (response.status == 404) return std::nullopt;
    return read_lenient<T>(response.parse_body());
  }
  // Returns the items of all pages. Each page is an array, or an object with an array at `key`.
  template <class T>
  std::vector<T> list_resources(const std::string& path, std::string_view key = "") {
    return read_lenient<std::vector<T>>(fetch_pages(path, key));
  }
  // Throws unless the response is successful.
  void require_success(std::string_view method, const std::string& path, const Json& body = {}) {
    static_cast<void>(send_request(method, path, body).parse_body());
  }

  [[nodiscard]] std::string get_token() const;
  void sleep_poll_intervals(double interval_count) const;
  // Calls `condition` once per poll interval. Returns false if it is still false after 60 calls.
  [[nodiscard]] bool wait_until(const std::function<bool()>& condition) const;

 private:
  Json::Array fetch_pages(const std::string& path, std::string_view key);
  std::optional<ApiResponse> send_once(const system::HttpClientRequest& request, std::string& failure_reason);
  ApiResponse send_with_retries(system::HttpClientRequest request, const std::string& request_line);
  [[nodiscard]] std::optional<double> get_rate_limit_delay(const ApiResponse& response, int attempt) const;

  const Profile& profile_;
  std::string token_purpose_;
  std::optional<system::HttpClient> client_;
  int write_count_ = 0;
};

}  // namespace referee::registry
