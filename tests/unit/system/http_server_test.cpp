#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <future>
#include <stdexcept>

#include "system/http/server.hpp"
#include "system/process/child.hpp"

namespace referee::system {
namespace {

// Responds with the request's body: 400 if the head is malformed, and 408 if the body cannot be read.
void echo_body(HttpExchange& exchange) {
  if (exchange.get_request().malformed) return exchange.send_response(400, {}, "");
  const auto body = exchange.read_body(10);
  exchange.send_response(body ? 200 : 408, {}, body.value_or(""));
}

// Serves on a loopback port in another thread.
class HttpServerTest : public testing::Test {
 protected:
  void start(const HttpService& service) {
    server_ =
        std::async(std::launch::async, [this, service] { serve_http(listener_, stop_.parent_end, service); });
  }
  void stop() { stop_.child_end.close(); }
  void TearDown() override { stop(); }

  [[nodiscard]] Fd send_request(std::string_view bytes) const {
    Fd client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (client.get() < 0) throw make_os_error("create", "a socket");
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(get_local_port(listener_)),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    write_all(client.get(), bytes, "the request");
    return client;
  }
  static std::string read_response(const Fd& client) { return read_all(client, "the response", SIZE_MAX); }

  static constexpr std::string_view kGetRequest = "GET / HTTP/1.1\r\n\r\n";
  static constexpr std::string_view kPartialRequest = "POST / HTTP/1.1\r\ncontent-length: 4\r\n\r\nab";
  Fd listener_ = listen_on_loopback(0);
  Channel stop_ = make_pipe();
  std::future<void> server_;
};

TEST_F(HttpServerTest, ReadsAChunkedBody) {
  start({.handle = echo_body});
  EXPECT_EQ(read_response(
                send_request("POST / HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n")),
            "HTTP/1.1 200 OK\r\ncontent-length: 2\r\nconnection: close\r\n\r\nab");
}

TEST_F(HttpServerTest, RespondsAfterTheReadTimeout) {
  start({.handle = echo_body, .timeout = std::chrono::seconds(1)});
  const Fd partial_head = send_request("GET / HT");
  const Fd partial_body = send_request(kPartialRequest);
  const Fd idle = send_request("");
  EXPECT_THAT(read_response(partial_head), testing::StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(read_response(partial_body), testing::StartsWith("HTTP/1.1 408"));
  EXPECT_EQ(read_response(idle), "");
}

TEST_F(HttpServerTest, RejectsAnOversizedHeadWithoutResettingTheConnection) {
  start({.handle = echo_body});
  const Fd client = send_request("GET / HTTP/1.1\r\nx: " + std::string(1 << 20, 'x') + "\r\n\r\n");
  EXPECT_THAT(read_response(client), testing::StartsWith("HTTP/1.1 400"));
}

TEST_F(HttpServerTest, AWriteToAClientThatDoesNotReadTimesOut) {
  std::promise<bool> is_connected;
  start({.handle =
             [&](HttpExchange& exchange) {
               exchange.send_response(200, {}, std::string(64 << 20, 'x'));
               is_connected.set_value(exchange.is_connected());
             },
         .timeout = std::chrono::seconds(1)});
  const Fd client = send_request(kGetRequest);
  EXPECT_FALSE(is_connected.get_future().get());
}

TEST_F(HttpServerTest, ClosesAConnectionBeyondTheLimit) {
  std::promise<void> limit_reached;
  start(
      {.handle = echo_body, .on_connection_limit = [&] { limit_reached.set_value(); }, .max_connections = 1});
  const Fd accepted = send_request(kPartialRequest);
  EXPECT_EQ(read_response(send_request("")), "");
  limit_reached.get_future().wait();
  write_all(accepted.get(), "cd", "the request");
  EXPECT_THAT(read_response(accepted), testing::EndsWith("abcd"));
}

TEST_F(HttpServerTest, StoppingCancelsABlockedReadButStillSendsTheResponse) {
  std::promise<void> handler_started;
  start({.handle = [&](HttpExchange& exchange) {
    handler_started.set_value();
    echo_body(exchange);
  }});
  const Fd client = send_request(kPartialRequest);
  handler_started.get_future().wait();
  stop();
  EXPECT_THAT(read_response(client), testing::StartsWith("HTTP/1.1 408"));
  server_.get();
}

TEST_F(HttpServerTest, RethrowsAHandlersException) {
  start({.handle = [](HttpExchange& /*exchange*/) { throw std::runtime_error("handler failed"); }});
  const Fd client = send_request(kGetRequest);
  EXPECT_THROW(server_.get(), std::runtime_error);
}

}  // namespace
}  // namespace referee::system
