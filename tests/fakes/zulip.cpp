// A fake of Zulip's "send a message".
//
//   fake-zulip DIR
//
// It takes the bot `bot@zulip.test` with the key in DIR/key, and appends each message's form to
// DIR/messages. While DIR/status exists it answers with that status instead.
#include <algorithm>
#include <fstream>

#include "core/base/base64.hpp"
#include "serve.hpp"

namespace referee {
namespace {

void handle(const Path& directory, system::HttpExchange& exchange) {
  const system::HttpRequest& http = exchange.get_request();
  const std::string form = exchange.read_body(SIZE_MAX).value_or("");
  const auto send_error = [&](int status, std::string_view message) {
    exchange.send_response(status, {}, fmt::format(R"({{"result":"error","msg":"{}"}})", message));
  };
  if (exists(directory / "status"))
    return send_error(std::stoi(read_file(directory / "status", 9)), "As planned");
  if (system::find_unique_header(http.headers, "authorization") !=
      "Basic " + to_base64("bot@zulip.test:" + read_file(directory / "key", 99)))
    return send_error(401, "Invalid API key");
  if (http.method != "POST" || http.target != "/api/v1/messages" ||
      system::find_unique_header(http.headers, "content-type") != "application/x-www-form-urlencoded")
    return send_error(404, "Endpoint not found");
  std::ofstream(directory / "messages", std::ios::app) << form + '\n';
  exchange.send_response(200, {},
                         fmt::format(R"({{"result":"success","msg":"","id":{}}})",
                                     std::ranges::count(read_file(directory / "messages", SIZE_MAX), '\n')));
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_fake(argc, argv, referee::handle); }
