#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/instant.hpp"
#include "core/base/text.hpp"
#include "relay.hpp"
#include "system/http/client.hpp"

namespace referee::review {
namespace {

const Usage kUsage{
    .name = "broker",
    .summary =
        "Stand between one pass and its provider, holding the key. Reads the key and the capability as two "
        "lines "
        "of stdin, serves until stdin closes, and prints what it has counted as lines of JSON.",
    .example =
        R"({ printf '%s\n' "$KEY" "$CAPABILITY"; cat; } | referee broker --provider openai --model gpt-5.6-sol --port 8642)",
    .options = llm::add_usage_limit_options({
        {"--provider", "NAME", "openai or anthropic", true},
        {"--model", "NAME", "The one model that the client may request", true},
        {"--reasoning-effort", "LEVEL", "The one effort that the client may request"},
        {"--research", "", "Allow the provider's own web search"},
        {"--origin", "URL", "A mock of the provider, on http://127.0.0.1 or http://localhost"},
        {"--port", "N", "Listen on this loopback port (default: any free one), which is said on stderr"},
        {"--listener", "FD", "Accept on this inherited socket instead"},
    }),
};

// Reads one byte at a time, so that nothing after the newline is consumed.
std::string read_secret(std::string_view name) {
  constexpr std::size_t kMaxBytes = 4096;
  std::string line;
  for (char c = 0; line.size() < kMaxBytes && read(STDIN_FILENO, &c, 1) == 1 && c != '\n';) line += c;
  if (line.empty() || std::ranges::any_of(line, [](char c) { return c <= ' '; })) {
    throw make_setup_error("broker.bad_secret",
                           fmt::format("{} is empty, or contains a space or a character outside ASCII", name),
                           "copy it again");
  }
  return line;
}

std::string choose_origin(const Args& args, const llm::Provider& provider) {
  auto origin = args.find("--origin");
  if (!origin) return provider.origin;
  if (origin->ends_with('/')) origin->pop_back();
  if (is_loopback_url(*origin) && std::ranges::count(*origin, '/') == 2) return *origin;
  throw make_setup_error(
      "broker.bad_origin",
      "the provider's origin (--origin) must be http://127.0.0.1:PORT or http://localhost:PORT",
      "correct it, or unset it to use the provider");
}

Fd open_listener(const Args& args) {
  if (args.has_option("--listener")) return Fd(static_cast<int>(args.get_count("--listener", 0)));
  Fd listener = system::listen_on_loopback(static_cast<std::uint16_t>(args.get_count("--port", 0)));
  log_message(fmt::format("broker: listening on http://127.0.0.1:{}", system::get_local_port(listener)));
  return listener;
}

ExitCode run(const Args& args) {
  prctl(PR_SET_DUMPABLE, 0);  // keeps the key out of core dumps
  const llm::Provider& provider = llm::get_model_catalogue().providers.at(
      args.get_choice("--provider", get_keys(llm::get_model_catalogue().providers), ""));
  const llm::UsageLimits limits = llm::UsageLimits::from_args(args);
  const Fd stop(dup(STDIN_FILENO));
  // A client may exit as soon as it has its answer, so a response in progress gets one more second to finish.
  const auto should_continue = [&stop, stop_time = std::optional<Instant>()]() mutable {
    pollfd request{.fd = stop.get(), .events = POLLIN};
    if (!stop_time && poll(&request, 1, 0) > 0) stop_time = Instant::now();
    return !stop_time || Instant::now().get_seconds_since(*stop_time) < 1;
  };
  const Upstream upstream{choose_origin(args, provider), read_secret("the provider's key"),
                          limits.idle_timeout_seconds, should_continue};
  const Grant grant{provider, read_secret("the capability"), args.get_string("--model"),
                    args.find("--reasoning-effort"), args.has_option("--research")};
  Meter meter(grant, limits);

  const auto handle = [&](system::HttpExchange& exchange) {
    auto rejection = check_head(grant, exchange.get_request());
    const auto body = rejection ? std::nullopt : exchange.read_body(kMaxRequestBytes);
    if (!rejection) rejection = body ? check_body(grant, *body) : Rejection{400, "truncated request body"};
    if (!rejection) rejection = meter.admit_request();
    if (!rejection) return relay_request(exchange, body.value_or(""), grant, upstream, meter);
    meter.record_rejection(rejection->reason);
    send_rejection(exchange, *rejection);
  };
  system::serve_http(open_listener(args), stop, {.handle = handle, .on_connection_limit = [&] {
                                                   meter.record_rejection("too many connections");
                                                 }});
  meter.finish();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::review

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::review::kUsage, referee::review::run);
}
