// A small HTTP/1.1 server on Asio and Beast. Each connection carries one request, whose handler runs on a
// thread of its own and may block. Every read and write has a deadline.
#pragma once

#include <chrono>
#include <functional>

#include "core/fs/file.hpp"
#include "system/http/headers.hpp"

namespace referee::system {

struct HttpRequest {
  bool malformed = false;  // if true, no other field is set
  std::string method;
  std::string target;
  HttpHeaders headers;
  std::optional<std::uint64_t> content_length;
};

// A request whose header has been read, and its response.
class HttpExchange {
 public:
  class Connection;  // defined in server.cpp, the only file that includes Asio

  HttpExchange(Connection& connection, HttpRequest request)
      : connection_(connection), request_(std::move(request)) {}

  [[nodiscard]] const HttpRequest& get_request() const { return request_; }
  // Returns nullopt if the body is truncated, times out or exceeds `max_bytes`.
  std::optional<std::string> read_body(std::uint64_t max_bytes);
  // Sets the deadline for reading the request to `timeout` from now, for a body that is known to be large.
  void set_read_timeout(std::chrono::seconds timeout);
  [[nodiscard]] std::string get_client_address() const;
  // Returns false once the client has closed the connection or the server is stopping.
  [[nodiscard]] bool is_connected() const;

  // After a write has failed or timed out, these do nothing.
  void send_response(int status, const HttpHeaders& headers, std::string_view body);
  void start_stream(int status, const HttpHeaders& headers);
  void send_chunk(std::string_view bytes);
  // Without this call, the client sees a truncated response.
  void end_stream();

 private:
  Connection& connection_;
  HttpRequest request_;
};

struct HttpService {
  std::function<void(HttpExchange&)> handle;
  std::function<void()> on_connection_limit;  // a connection beyond `max_connections` is being closed unread
  std::size_t max_connections = 32;
  std::chrono::seconds timeout{300};  // for reading an entire request, and for each write
};

// Serves until `stop` is readable, or forever if it is empty, and returns when every handler has returned.
// While it stops, reads and writes fail instead of blocking. An exception from a handler stops the server
// and is rethrown.
void serve_http(const Fd& listener, const Fd& stop, const HttpService& service);

// If `port` is 0, the kernel chooses one.
Fd listen_on(const std::string& numeric_address, std::uint16_t port);
inline Fd listen_on_loopback(std::uint16_t port) { return listen_on("127.0.0.1", port); }
std::uint16_t get_local_port(const Fd& listener);

}  // namespace referee::system
