#include "system/http/download.hpp"

#include <curl/curl.h>

#include <thread>

#include "core/base/names.hpp"
#include "system/http/client.hpp"

namespace referee::system {
namespace {

constexpr int kMaxRedirects = 10;
constexpr int kMaxDownloadAttempts = 3;

}  // namespace

bool is_downloadable_url(std::string_view url) { return url.starts_with("https://") || is_loopback_url(url); }

std::string resolve_url(const std::string& base, const std::string& reference) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  const bool is_absolute = reference.contains("://") && reference.find("://") < reference.find_first_of("/?");
  if ((!is_absolute && curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK) ||
      curl_url_set(url.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK ||
      curl_url_get(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK)
    return "";
  return std::unique_ptr<char, decltype(&curl_free)>(text, curl_free).get();
}

std::optional<std::string> download(std::string url, std::uint64_t max_bytes, const BodyConsumer& consume) {
  thread_local HttpClient client;
  const std::string path = url.substr(0, url.find_last_not_of('/', url.find('?') - 1) + 1);
  const bool is_secure = url.starts_with("https://");
  std::string problem = "it was redirected too often";
  for (int attempt = 1, redirect_count = 0; redirect_count <= kMaxRedirects;) {
    HttpResponseHead head;
    std::uint64_t byte_count = 0;
    const auto on_head = [&](const HttpResponseHead& received) {
      head = received;
      if (head.status == 200) consume("", true);
      return true;
    };
    const auto on_body = [&](std::string_view bytes) {
      if (head.status == 200) consume(bytes, false);
      return (byte_count += bytes.size()) <= max_bytes;
    };
    const TransferResult transfer =
        client.send({.url = url, .idle_timeout_seconds = 120}, {on_head, on_body});
    if (head.status == 200 && transfer.status == TransferResult::Status::complete) return url;
    if (head.status == 404 || head.status == 410) return std::nullopt;
    if (const auto location = find_unique_header(head.headers, "location");
        location && head.status / 100 == 3) {
      url = resolve_url(url, *location);
      ++redirect_count;
      if (url.starts_with("https://") || (!is_secure && is_loopback_url(url))) continue;
      problem = "it was redirected to an address that is not https";
      break;
    }
    problem = byte_count > max_bytes ? fmt::format("it is larger than {} bytes", max_bytes)
              : transfer.status != TransferResult::Status::complete
                  ? transfer.reason
                  : fmt::format("the server answered {}", head.status);
    const bool is_transient =
        byte_count <= max_bytes && (head.status <= 200 || head.status == 429 || head.status >= 500);
    if (!is_transient || attempt == kMaxDownloadAttempts) break;
    std::this_thread::sleep_for(std::chrono::seconds(attempt++));
  }
  throw make_retryable_error("download.failed",
                             fmt::format("cannot download {}: {}", get_base_name(path), problem),
                             "check the network and the repository's address, and run the command again");
}

}  // namespace referee::system
