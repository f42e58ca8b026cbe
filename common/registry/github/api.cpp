#include "registry/github/api.hpp"

#include <cmath>
#include <thread>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"
#include "core/regex/regex.hpp"

namespace referee::registry {
namespace {

constexpr int kMaxAttempts = 5;
constexpr int kMaxRedirects = 5;
constexpr std::size_t kMaxResponseBytes = std::size_t{1} << 30;
// GitHub asks for a second between writes once there are many.
constexpr int kMaxUnthrottledWrites = 10;
constexpr double kPollsPerMinute = 12;

std::string_view get_origin(std::string_view url) { return url.substr(0, url.find('/', url.find("//") + 2)); }

double parse_numeric_header(const ApiResponse& response, std::string_view header) {
  return std::strtod(system::find_unique_header(response.headers, header).value_or("nan").c_str(), nullptr);
}

struct ErrorDetail {
  std::string message;
  REFEREE_RECORD(JsonField("message", message))
};

struct ErrorBody {
  std::string message;
  std::vector<JsonDocument<ErrorDetail>> errors;  // objects or strings
  REFEREE_RECORD(JsonField("message", message), JsonField("errors", errors))
};

Error make_outage_error(std::string code, std::string summary) {
  return {ExitCode::retry, ErrorOwner::provider, std::move(code), std::move(summary),
          "run the command again later"};
}

}  // namespace

Error ApiResponse::make_error() const {
  std::string message;
  try {
    const auto error = read_lenient<ErrorBody>(parse_json(body, request_line));
    message = error.message;
    for (const auto& detail : error.errors)
      message += "\n" + detail.get_json().get_string() + detail->message;
  } catch (const Error&) {
    message = "the response body is not JSON";
  }
  return make_setup_error("github.refused", fmt::format("GitHub answered {} to {}", status, request_line),
                          "check the repository's name and the token's access to it")
      .with_evidence(truncate_utf8(message, 500));
}

Json ApiResponse::parse_body() const {
  if (!is_success()) throw make_error();
  try {
    return body.empty() ? Json() : parse_json(body, request_line);
  } catch (const Error&) {
    throw make_outage_error("github.unavailable",
                            fmt::format("GitHub's response to {} is not JSON", request_line));
  }
}

std::string GitHubApi::get_token() const {
  if (const auto value = llm::read_variable(profile_.variables, token_purpose_))
    return std::string(trim(*value));
  const auto name = profile_.variables.find(token_purpose_);
  throw make_setup_error(
      "github.no_token", fmt::format("there is no GitHub {}", replace_all(token_purpose_, "_", " ")),
      name == profile_.variables.end()
          ? fmt::format("name its variable as `variables.{}` in the profile", token_purpose_)
          : fmt::format("export {}=TOKEN", name->second));
}

void GitHubApi::sleep_poll_intervals(double interval_count) const {
  std::this_thread::sleep_for(std::chrono::duration<double>(interval_count * profile_.github.poll_seconds));
}

bool GitHubApi::wait_until(const std::function<bool()>& condition) const {
  constexpr int kMaxPolls = 60;
  for (int poll = 1; !condition(); ++poll) {
    if (poll == kMaxPolls) return false;
    sleep_poll_intervals(1);
  }
  return true;
}

std::optional<ApiResponse> GitHubApi::send_once(const system::HttpClientRequest& request,
                                                std::string& failure_reason) {
  if (!client_) client_.emplace();
  ApiResponse response;
  const auto on_head = [&](const system::HttpResponseHead& head) {
    response = {.status = head.status, .headers = head.headers};
    return true;
  };
  const system::TransferResult transfer =
      client_->send(request, {on_head, [&](std::string_view bytes) {
                                return response.body.append(bytes).size() <= kMaxResponseBytes;
                              }});
  const bool is_complete = transfer.status == system::TransferResult::Status::complete;
  failure_reason = is_complete ? fmt::format("status {}", response.status) : transfer.reason;
  return is_complete && response.status < 500 ? std::optional(std::move(response)) : std::nullopt;
}

std::optional<double> GitHubApi::get_rate_limit_delay(const ApiResponse& response, int attempt) const {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const double retry_after = parse_numeric_header(response, "retry-after"); retry_after >= 0)
    return retry_after;
  if (const double reset = parse_numeric_header(response, "x-ratelimit-reset");
      parse_numeric_header(response, "x-ratelimit-remaining") == 0 && reset >= 0)
    return std::max(reset - static_cast<double>(Instant::now().to_unix_seconds()), 0.0) +
           (profile_.github.poll_seconds / 5);
  if (response.status == 403 && !to_lower(response.body).contains("rate limit")) return std::nullopt;
  return std::ldexp(kPollsPerMinute * profile_.github.poll_seconds, attempt - 1);
}

ApiResponse GitHubApi::send_with_retries(system::HttpClientRequest request, const std::string& request_line) {
  if (get_origin(request.url) == get_origin(profile_.github.api_url))
    request.headers.emplace_back("Authorization", "Bearer " + get_token());
  for (int attempt = 1;; ++attempt) {
    std::string failure_reason;
    auto response = send_once(request, failure_reason);
    if (!response) {
      if (attempt == kMaxAttempts || request.method == "POST")
        throw make_outage_error("github.unavailable",
                                fmt::format("{} failed: {}", request_line, failure_reason));
      sleep_poll_intervals(std::ldexp(0.1, attempt));
      continue;
    }
    response->request_line = request_line;
    const auto delay = get_rate_limit_delay(*response, attempt);
    if (!delay) return std::move(*response);
    if (attempt == kMaxAttempts || *delay > profile_.github.max_retry_wait_seconds)
      throw make_outage_error("github.rate_limited",
                              fmt::format("{} is rate-limited for another {:.0f} s", request_line, *delay));
    log_message(fmt::format("GitHub's rate limit is reached; waiting {:.0f} s", *delay));
    std::this_thread::sleep_for(std::chrono::duration<double>(*delay));
  }
}

ApiResponse GitHubApi::send_request(std::string_view method, const std::string& path, const Json& body,
                                    std::string_view accept) {
  if (method != "GET" && ++write_count_ > kMaxUnthrottledWrites) sleep_poll_intervals(0.2);
  const std::string bytes = body.is_null() ? "" : write_json(body, JsonLayout::line);
  const std::string request_line = fmt::format("{} {}", method, path.substr(0, path.find('?')));
  system::HttpClientRequest request{.method = std::string(method),
                                    .url = path.starts_with('/') ? profile_.github.api_url + path : path,
                                    .headers = {{"Accept", std::string(accept)},
                                                {"Content-Type", "application/json"},
                                                {"User-Agent", "referee"},
                                                {"X-GitHub-Api-Version", "2022-11-28"}},
                                    .body = bytes,
                                    .idle_timeout_seconds = 120};
  for (int redirect_count = 0; redirect_count <= kMaxRedirects; ++redirect_count) {
    ApiResponse response = send_with_retries(request, request_line);
    if (response.status == 401 && get_origin(request.url) == get_origin(profile_.github.api_url)) {
      throw make_setup_error(
          "github.bad_token",
          fmt::format("GitHub does not accept the token in {}", profile_.variables.at(token_purpose_)),
          "renew it");
    }
    const auto location = system::find_unique_header(response.headers, "location");
    if (response.status / 100 != 3 || !location) return response;
    const std::string next_url =
        location->starts_with('/') ? std::string(get_origin(request.url)) + *location : *location;
    // A request body may be private, so it is never sent to another origin.
    if (method != "GET" && get_origin(next_url) != get_origin(request.url)) return response;
    request.url = next_url;
  }
  throw make_outage_error("github.unavailable",
                          fmt::format("{} was redirected more than {} times", request_line, kMaxRedirects));
}

Json::Array GitHubApi::fetch_pages(const std::string& path, std::string_view key) {
  constexpr int kMaxPages = 1000;
  const Regex next_link(R"((?<=<)[^>]+(?=>;\s*rel="next"))");
  Json::Array items;
  std::string next_url = fmt::format("{}{}per_page=100", path, path.contains("?") ? '&' : '?');
  for (int page = 0; page < kMaxPages; ++page) {
    const ApiResponse response = send_request("GET", next_url);
    const Json document = response.parse_body();
    const auto* page_items = (key.empty() ? document : document[key]).get_if<Json::Array>();
    if (page_items == nullptr) break;
    items.append_range(*page_items);
    const std::string links = system::find_unique_header(response.headers, "link").value_or("");
    const auto link = next_link.search(links);
    if (!link) return items;
    next_url = *link;
  }
  throw make_outage_error(
      "github.unavailable",
      fmt::format("GitHub's response to GET {} is not a list of at most {} pages", path, kMaxPages));
}

}  // namespace referee::registry
