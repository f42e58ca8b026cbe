#include "system/http/server.hpp"

#include <fcntl.h>
#include <poll.h>

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <future>
#include <list>
#include <set>
#include <thread>

#include "core/base/text.hpp"

namespace referee::system {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using SteadyClock = std::chrono::steady_clock;

constexpr std::uint32_t kMaxHeadBytes = 256U << 10;
constexpr std::size_t kReadBufferBytes = std::size_t{64} << 10;
constexpr std::chrono::seconds kLingerTimeout{2};

// All asynchronous operations run on the thread that called serve_http.
struct EventLoop {
  asio::io_context context{1};
  std::set<asio::steady_timer*> deadline_timers;  // of the reads and writes in progress
  std::atomic<bool> is_stopping = false;
};

// A blocking stream for a handler's thread. Unlike Beast's tcp_stream, it leaves the socket open after a
// timeout, so that the handler can still send an error response.
class DeadlineStream {
 public:
  DeadlineStream(EventLoop& loop, tcp::socket& socket) : loop_(loop), socket_(socket) {}

  void set_timeout(std::chrono::seconds timeout) { deadline_ = SteadyClock::now() + timeout; }

  template <class Buffers>
  std::size_t read_some(const Buffers& buffers, error_code& error) {
    return run_operation([&](auto handler) { socket_.async_read_some(buffers, std::move(handler)); }, error);
  }
  // Beast's SyncReadStream concept requires this overload, but never calls it.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers);

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers, error_code& error) {
    return run_operation([&](auto handler) { socket_.async_write_some(buffers, std::move(handler)); }, error);
  }

 private:
  // Starts an operation and a timer on the event loop, and waits for both. The first to complete cancels the
  // other. Asio attempts the system call immediately, so an operation that does not block is never cancelled.
  template <class Start>
  std::size_t run_operation(const Start& start, error_code& error) {
    if (SteadyClock::now() >= deadline_) {
      error = asio::error::timed_out;
      return 0;
    }
    asio::steady_timer timer(loop_.context, deadline_);
    std::promise<std::size_t> operation_promise;
    std::promise<void> timer_promise;
    auto byte_count = operation_promise.get_future();
    const auto timer_completion = timer_promise.get_future();
    asio::post(loop_.context, [&] {
      loop_.deadline_timers.insert(&timer);
      timer.async_wait([&, promise = std::move(timer_promise)](error_code cancel_error) mutable {
        std::ignore = socket_.cancel(cancel_error);
        loop_.deadline_timers.erase(&timer);
        promise.set_value();
      });
      start([&, promise = std::move(operation_promise)](error_code result, std::size_t count) mutable {
        timer.cancel();
        error = result;
        promise.set_value(count);
      });
      if (loop_.is_stopping) timer.cancel();
    });
    timer_completion.wait();
    return byte_count.get();
  }

  EventLoop& loop_;
  tcp::socket& socket_;
  SteadyClock::time_point deadline_;
};

std::string format_head(int status, const HttpHeaders& headers, std::string_view framing_header) {
  const auto reason = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n", status, std::string(reason));
  for (const auto& [name, value] : headers) {
    if (value.find_first_of("\r\n") == std::string::npos) head += fmt::format("{}: {}\r\n", name, value);
  }
  return fmt::format("{}{}\r\nconnection: close\r\n\r\n", head, framing_header);
}

Fd duplicate_descriptor(int descriptor) {
  return wrap_descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "duplicate",
                         fmt::format("descriptor {}", descriptor));
}

// Returns an acceptor for a duplicate of `listener`.
tcp::acceptor make_acceptor(asio::io_context& context, const Fd& listener) {
  // Asio uses the protocol only to open sockets, so this works for an IPv6 listener too.
  return {context, tcp::v4(), duplicate_descriptor(listener.get()).release()};
}

}  // namespace

class HttpExchange::Connection {
 public:
  Connection(EventLoop& loop, tcp::socket socket, std::chrono::seconds timeout)
      : loop_(loop), socket_(std::move(socket)), write_timeout_(timeout) {
    set_read_timeout(timeout);
    buffer_.reserve(kReadBufferBytes);
    parser_.header_limit(kMaxHeadBytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
    error_code ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
  }

  // Returns nullopt if the client sent nothing.
  std::optional<HttpRequest> read_head() {
    error_code error;
    http::read_header(reader_, buffer_, parser_, error);
    if (error) return parser_.got_some() ? std::optional(HttpRequest{.malformed = true}) : std::nullopt;
    HttpRequest request{.method = std::string(parser_.get().method_string()),
                        .target = std::string(parser_.get().target())};
    for (const auto& field : parser_.get())
      request.headers.emplace_back(to_lower(std::string(field.name_string())), std::string(field.value()));
    if (const auto length = parser_.content_length()) request.content_length = *length;
    return request;
  }

  std::optional<std::string> read_body(std::uint64_t max_bytes) {
    parser_.body_limit(max_bytes);
    error_code error;
    if (!parser_.is_done()) http::read(reader_, buffer_, parser_, error);
    if (error) return std::nullopt;
    return std::move(parser_.get().body());
  }

  void write(std::string_view bytes) {
    if (write_error_) return;
    writer_.set_timeout(write_timeout_);
    asio::write(writer_, asio::buffer(bytes), write_error_);
  }

  // Discards the unread part of the request. Closing with unread data would reset the connection, and the
  // client could lose the response.
  void shut_down() {
    error_code error;
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, error);
    set_read_timeout(kLingerTimeout);
    buffer_.clear();
    while (!error && !parser_.is_done()) reader_.read_some(buffer_.prepare(kReadBufferBytes), error);
  }

  void set_read_timeout(std::chrono::seconds timeout) { reader_.set_timeout(timeout); }

  [[nodiscard]] std::string get_client_address() const {
    error_code error;
    const tcp::endpoint endpoint = socket_.remote_endpoint(error);
    return error ? "" : endpoint.address().to_string();
  }

  bool is_connected() {
    // Asio can detect a closed connection only by reading all the data that precede the close.
    pollfd request{.fd = socket_.native_handle(), .events = POLLRDHUP};
    return !write_error_ && !loop_.is_stopping && poll(&request, 1, 0) <= 0;
  }

 private:
  EventLoop& loop_;
  tcp::socket socket_;
  DeadlineStream reader_{loop_, socket_};
  DeadlineStream writer_{loop_, socket_};
  std::chrono::seconds write_timeout_;
  error_code write_error_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::string_body> parser_;
};

namespace {

class HttpServer {
 public:
  HttpServer(const Fd& listener, const HttpService& service)
      : service_(service), acceptor_(make_acceptor(loop_.context, listener)) {}

  void run(const Fd& stop_descriptor) {
    if (stop_descriptor) {
      stop_watcher_.assign(duplicate_descriptor(stop_descriptor.get()).release());
      stop_watcher_.async_wait(asio::posix::stream_descriptor::wait_read, [this](error_code) { stop(); });
      // async_wait sets O_NONBLOCK, which would affect every duplicate, such as a terminal's stdout.
      stop_watcher_.native_non_blocking(false);
    }
    accept_next();
    // The loop must outlive the handlers' threads, which block on it.
    while (!loop_.context.stopped()) {
      try {
        loop_.context.run();
      } catch (...) {
        if (!failure_) failure_ = std::current_exception();
        stop();
      }
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void accept_next() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (loop_.is_stopping) return;
      accept_next();
      if (error) return;
      if (handlers_.size() < service_.max_connections) {
        start_handler(std::move(socket));
      } else if (service_.on_connection_limit) {
        service_.on_connection_limit();
      }
    });
  }

  void start_handler(tcp::socket socket) {
    const auto handler = handlers_.emplace(handlers_.end());
    *handler = std::jthread(
        [this, handler, socket = std::move(socket), work = asio::make_work_guard(loop_.context)]() mutable {
          std::exception_ptr failure;
          try {
            handle_connection(std::move(socket));
          } catch (...) {
            failure = std::current_exception();
          }
          asio::post(loop_.context, [this, handler, failure] {
            handlers_.erase(handler);
            if (failure) std::rethrow_exception(failure);
          });
        });
  }

  void handle_connection(tcp::socket socket) {
    HttpExchange::Connection connection(loop_, std::move(socket), service_.timeout);
    if (auto request = connection.read_head()) {
      HttpExchange exchange(connection, std::move(*request));
      service_.handle(exchange);
    }
    connection.shut_down();
  }

  void stop() {
    loop_.is_stopping = true;
    error_code ignored;
    std::ignore = acceptor_.close(ignored);
    std::ignore = stop_watcher_.close(ignored);
    for (asio::steady_timer* timer : loop_.deadline_timers) timer->cancel();
  }

  const HttpService& service_;
  EventLoop loop_;
  tcp::acceptor acceptor_;
  asio::posix::stream_descriptor stop_watcher_{loop_.context};
  std::list<std::jthread> handlers_;
  std::exception_ptr failure_;
};

}  // namespace

std::optional<std::string> HttpExchange::read_body(std::uint64_t max_bytes) {
  if (request_.content_length > max_bytes) return std::nullopt;
  if (find_unique_header(request_.headers, "expect") == "100-continue")
    connection_.write("HTTP/1.1 100 Continue\r\n\r\n");
  return connection_.read_body(max_bytes);
}

void HttpExchange::set_read_timeout(std::chrono::seconds timeout) { connection_.set_read_timeout(timeout); }

std::string HttpExchange::get_client_address() const { return connection_.get_client_address(); }

bool HttpExchange::is_connected() const { return connection_.is_connected(); }

void HttpExchange::send_response(int status, const HttpHeaders& headers, std::string_view body) {
  connection_.write(
      format_head(status, headers, fmt::format("content-length: {}", body.size())).append(body));
}

void HttpExchange::start_stream(int status, const HttpHeaders& headers) {
  connection_.write(format_head(status, headers, "transfer-encoding: chunked"));
}

void HttpExchange::send_chunk(std::string_view bytes) {
  if (!bytes.empty()) connection_.write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

void HttpExchange::end_stream() { connection_.write("0\r\n\r\n"); }

void serve_http(const Fd& listener, const Fd& stop, const HttpService& service) {
  HttpServer(listener, service).run(stop);
}

Fd listen_on(const std::string& numeric_address, std::uint16_t port) {
  error_code parse_error;
  const auto address = asio::ip::make_address(numeric_address, parse_error);
  if (parse_error)
    throw make_setup_error("usage.bad_value", fmt::format("`{}` is not an IP address", numeric_address),
                           "give one such as 127.0.0.1");
  try {
    asio::io_context context;
    tcp::acceptor acceptor(context, {address, port});
    return duplicate_descriptor(acceptor.native_handle());
  } catch (const boost::system::system_error& error) {
    errno = error.code().value();
    throw make_os_error("listen on", fmt::format("port {}", port));
  }
}

std::uint16_t get_local_port(const Fd& listener) {
  asio::io_context context;
  return make_acceptor(context, listener).local_endpoint().port();
}

}  // namespace referee::system
