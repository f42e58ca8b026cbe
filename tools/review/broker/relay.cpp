#include "relay.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "system/http/client.hpp"

namespace referee::review {
namespace {

constexpr std::size_t kMaxHeaderBytes = std::size_t{16} << 10;
constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;
constexpr std::uint64_t kMaxResponseBytes = std::uint64_t{64} << 20;

system::HttpHeaders filter_headers(const system::HttpHeaders& headers, const std::vector<std::string>& names,
                                   std::string_view secret) {
  system::HttpHeaders filtered;
  for (const auto& [name, value] : headers) {
    if (std::ranges::contains(names, name) && value.size() <= kMaxHeaderBytes && !value.contains(secret))
      filtered.emplace_back(name, value);
  }
  return filtered;
}

// Forwards a response line by line, to parse its usage and to redact an echoed key even if it spans two
// chunks.
class LineRelay {
 public:
  LineRelay(system::HttpExchange& exchange, std::string_view key) : exchange_(exchange), key_(key) {}

  void append(std::string_view bytes) {
    buffer_ += bytes;
    if (const auto end = bytes.rfind('\n'); end != std::string_view::npos) {
      const std::size_t complete_bytes = buffer_.size() - (bytes.size() - end - 1);
      forward_lines(std::string_view(buffer_).substr(0, complete_bytes));
      buffer_.erase(0, complete_bytes);
    }
    if (buffer_.size() <= kMaxLineBytes + key_.size()) return;
    buffer_ = replace_all(buffer_, key_, "[redacted]");
    const std::size_t safe_bytes = buffer_.size() - std::min(buffer_.size(), key_.size());
    exchange_.send_chunk(std::string_view(buffer_).substr(0, safe_bytes));
    buffer_.erase(0, safe_bytes);
    mid_line_ = true;
  }
  void flush() { forward_lines(std::exchange(buffer_, {})); }

  UsageReader usage;

 private:
  void forward_lines(std::string_view text) {
    for (const auto line : split(text, '\n')) {
      if (!std::exchange(mid_line_, false)) usage.read_line(line);
    }
    exchange_.send_chunk(replace_all(text, key_, "[redacted]"));
  }

  system::HttpExchange& exchange_;
  std::string_view key_;
  std::string buffer_;
  bool mid_line_ = false;
};

std::optional<std::string> describe_transfer_failure(system::TransferResult::Status end, bool is_streaming) {
  using enum system::TransferResult::Status;
  if (end == complete) return std::nullopt;
  if (end == timed_out || end == stopped) return std::string(end == stopped ? kCancelled : kTimedOut);
  if (!is_streaming) return "upstream transport failure";
  return end == truncated ? "upstream truncated" : "upstream disconnect";
}

}  // namespace

void send_rejection(system::HttpExchange& exchange, const Rejection& rejection) {
  const Json error = Json::make_object(
      {{"type", "palomar_broker_refusal"}, {"message", "the broker refused: " + rejection.reason}});
  exchange.send_response(rejection.status, {{"content-type", "application/json"}},
                         write_json(Json::make_object({{"error", error}}), JsonLayout::line));
}

void relay_request(system::HttpExchange& exchange, std::string_view body, const Grant& grant,
                   const Upstream& upstream, Meter& meter) {
  system::HttpClientRequest request{
      .method = "POST",
      .url = upstream.origin + exchange.get_request().target,
      .headers =
          filter_headers(exchange.get_request().headers, grant.provider.forwarded_headers, grant.capability),
      .body = body,
      .idle_timeout_seconds = upstream.idle_timeout_seconds};
  request.headers.emplace_back(grant.provider.key_header, grant.provider.key_prefix + upstream.key);

  LineRelay lines(exchange, upstream.key);
  int status = 0;
  std::uint64_t received_bytes = 0;
  std::optional<std::string> failure;
  const auto on_head = [&](const system::HttpResponseHead& head) {
    if (head.status / 100 == 3) {
      failure = "upstream redirect";
      return false;
    }
    status = head.status;
    exchange.start_stream(status,
                          filter_headers(head.headers, grant.provider.returned_headers, upstream.key));
    return true;
  };
  // Continues after the client disconnects, because the usage comes last and is charged regardless.
  const auto on_body = [&](std::string_view bytes) {
    received_bytes += bytes.size();
    if (received_bytes > kMaxResponseBytes) failure = "oversized response";
    if (!failure) lines.append(bytes);
    return !failure;
  };
  const system::TransferResult transfer =
      system::HttpClient().send(request, {on_head, on_body, upstream.should_continue});
  if (!failure) failure = describe_transfer_failure(transfer.status, status != 0);
  if (!failure) lines.flush();

  meter.record_completion(status, lines.usage, failure);
  if (!failure) {
    exchange.end_stream();
  } else if (status == 0) {
    send_rejection(exchange,
                   {transfer.status == system::TransferResult::Status::timed_out ? 504 : 502, *failure});
  }
}

}  // namespace referee::review
