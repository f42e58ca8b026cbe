#include "system/http/client.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <chrono>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/base/names.hpp"
#include "core/base/text.hpp"

namespace referee::system {
namespace {

using Clock = std::chrono::steady_clock;

constexpr long kConnectTimeoutSeconds = 30;

struct TransferState {
  const HttpSink& sink;
  std::chrono::duration<double> idle_timeout;
  HttpResponseHead head;
  Clock::time_point last_activity = Clock::now();
  curl_off_t transferred_bytes = 0;
  std::optional<TransferResult::Status> end;
  std::exception_ptr exception;  // must not unwind through libcurl

  bool invoke_callback(const std::function<bool()>& callback) noexcept {
    try {
      if (callback()) return true;
    } catch (...) {
      exception = std::current_exception();
    }
    end = TransferResult::Status::stopped;
    return false;
  }
};

std::size_t on_header_line(char* bytes, std::size_t /*item_size*/, std::size_t size, void* context) {
  auto& state = *static_cast<TransferState*>(context);
  const std::string_view line = trim({bytes, size});
  HttpResponseHead& head = state.head;
  state.last_activity = Clock::now();
  if (line.starts_with("HTTP/")) {
    head = {.status = static_cast<int>(std::strtol(bytes + line.find(' ') + 1, nullptr, 10))};
  } else if (const auto colon = line.find(':'); colon != std::string_view::npos) {
    head.headers.emplace_back(to_lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
  } else if (line.empty() && head.status >= 200) {
    if (!state.invoke_callback([&] { return state.sink.on_head(head); })) return 0;
    head = {};  // trailers end in a blank line too
  }
  return size;
}

std::size_t on_body_chunk(char* bytes, std::size_t /*item_size*/, std::size_t size, void* context) {
  auto& state = *static_cast<TransferState*>(context);
  return state.invoke_callback([&] { return state.sink.on_body({bytes, size}); }) ? size : 0;
}

int on_progress(void* context, curl_off_t /*to_receive*/, curl_off_t received, curl_off_t /*to_send*/,
                curl_off_t sent) {
  auto& state = *static_cast<TransferState*>(context);
  if (std::exchange(state.transferred_bytes, received + sent) != received + sent)
    state.last_activity = Clock::now();
  if (Clock::now() - state.last_activity > state.idle_timeout) state.end = TransferResult::Status::timed_out;
  return !state.end && state.invoke_callback(state.sink.on_idle) ? 0 : 1;
}

std::shared_ptr<curl_slist> make_header_list(const HttpHeaders& headers) {
  // An empty value suppresses the header that libcurl would add.
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  for (const auto& [name, value] : headers) {
    if (value.find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos)
      list = curl_slist_append(list, fmt::format("{}: {}", name, value).c_str());
  }
  return {list, curl_slist_free_all};
}

}  // namespace

HttpClient::HttpClient() {
  static const CURLcode init_code = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (init_code != CURLE_OK)
    throw make_internal_error(fmt::format("curl_global_init failed: {}", curl_easy_strerror(init_code)));
  handle_ = {curl_easy_init(), curl_easy_cleanup};
  if (!handle_) throw std::bad_alloc();
}

TransferResult HttpClient::send(const HttpClientRequest& request, const HttpSink& sink) {
  CURL* curl = handle_.get();
  curl_easy_reset(curl);
  const auto set = [&](CURLoption option, auto value) {
    if (const CURLcode code = curl_easy_setopt(curl, option, value); code != CURLE_OK)
      throw make_internal_error(fmt::format("curl_easy_setopt({}) failed: {}", std::to_underlying(option),
                                            curl_easy_strerror(code)));
  };
  TransferState state{.sink = sink,
                      .idle_timeout = std::chrono::duration<double>(request.idle_timeout_seconds)};
  const auto headers = make_header_list(request.headers);
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, is_loopback_url(request.url) ? "http" : "https");
  if (is_loopback_url(request.url)) set(CURLOPT_NOPROXY, "*");
  if (const auto file = get_environment_variable("SSL_CERT_FILE")) set(CURLOPT_CAINFO, file->c_str());
  if (const auto directory = get_environment_variable("SSL_CERT_DIR"))
    set(CURLOPT_CAPATH, directory->c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method != "GET") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectTimeoutSeconds);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_HEADERFUNCTION, on_header_line);
  set(CURLOPT_WRITEFUNCTION, on_body_chunk);
  set(CURLOPT_XFERINFOFUNCTION, on_progress);
  for (const auto option : {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_XFERINFODATA}) set(option, &state);

  const CURLcode code = curl_easy_perform(curl);
  if (state.exception) std::rethrow_exception(state.exception);
  using enum TransferResult::Status;
  if (code == CURLE_OK) return {};
  if (code == CURLE_OPERATION_TIMEDOUT || state.end == timed_out)
    return {timed_out, "it did not answer in time"};
  return {state.end.value_or(code == CURLE_PARTIAL_FILE ? truncated : broken), curl_easy_strerror(code)};
}

}  // namespace referee::system
