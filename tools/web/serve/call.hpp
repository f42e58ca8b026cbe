// One HTTP request, with functions to read its body and send its response.
#pragma once

#include "core/json/json.hpp"
#include "system/http/server.hpp"

namespace referee {

// Thrown by a route, and sent as the response.
struct HttpError : std::exception {
  HttpError(int status, std::string code, std::string summary, std::string next_action)
      : status(status),
        document(
            Json::make_object({{"error", Json::make_object({{"code", std::move(code)},
                                                            {"summary", std::move(summary)},
                                                            {"next_action", std::move(next_action)}})}})) {}
  HttpError(int status, Json document) : status(status), document(std::move(document)) {}

  // Whether the request's content was rejected. A timeout is excluded, because it occupies the server.
  [[nodiscard]] bool is_client_error() const { return status < 500 && status != 408; }

  int status;
  Json document;
};
HttpError make_not_found_error();
// Logs `error`, and returns a 500 that does not reveal it.
HttpError log_internal_error(const std::exception& error);

// Selects a response's Content-Security-Policy.
enum class ContentPolicy : std::uint8_t {
  page,       // referee's own assets
  report,     // an opaque origin, inline scripts and no network
  untrusted,  // an opaque origin and no scripts
};

class RequestContext {
 public:
  explicit RequestContext(system::HttpExchange& http_exchange);

  [[nodiscard]] std::string get_header(std::string_view name) const {
    return system::find_unique_header(exchange.get_request().headers, name).value_or("");
  }
  [[nodiscard]] bool has_method(std::string_view method) const {
    return exchange.get_request().method == method;
  }
  // Returns the undecoded value of the query parameter `name`, or nullopt if it is absent.
  [[nodiscard]] std::optional<std::string> get_query_parameter(std::string_view name) const;
  std::string read_body(std::string_view type, std::uint64_t limit);
  // Returns an empty object if there is no body.
  Json read_json_body(std::uint64_t limit);

  void send_json(int status, const Json& document);
  void send_file(const Path& directory, const std::string& name, ContentPolicy policy,
                 const std::string& download_as = "");
  // Sends a server-sent event, or a heartbeat if `name` is empty. After the first, errors are sent as events
  // too.
  void send_event(std::string_view name, const Json& data);
  // Sends `error` as a page if a browser navigated to the address, otherwise as JSON.
  void send_error(const HttpError& error);
  void finish();

  system::HttpExchange& exchange;
  std::string path;
  bool is_streaming = false;
};

}  // namespace referee
