#include "call.hpp"

#include <cctype>
#include <map>

#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "core/fs/directory.hpp"
#include "core/html/html.hpp"

namespace referee {
namespace {

constexpr std::uint64_t kMinBytesPerSecond = 250'000;

std::string format_content_policy(ContentPolicy policy) {
  if (policy == ContentPolicy::page)
    return "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-src 'self'; "
           "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
  // The report's own policy also applies, and permits only the script that it names by digest.
  if (policy == ContentPolicy::report)
    return "sandbox allow-scripts allow-modals; default-src 'none'; script-src 'unsafe-inline'; style-src "
           "'unsafe-inline'; img-src data:; font-src data:; base-uri 'none'; frame-ancestors 'self'";
  return "sandbox; default-src 'none'; style-src 'self' 'unsafe-inline'; font-src 'self'; img-src 'self' "
         "data:; frame-ancestors 'self'";
}

std::string capitalize(std::string text) {
  if (!text.empty() && is_letter(text[0])) text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

system::HttpHeaders make_response_headers(std::string type, ContentPolicy policy = ContentPolicy::page) {
  return {{"content-type", std::move(type)},     {"content-security-policy", format_content_policy(policy)},
          {"x-content-type-options", "nosniff"}, {"referrer-policy", "same-origin"},
          {"cache-control", "no-store"},         {"x-accel-buffering", "no"}};
}

}  // namespace

HttpError make_not_found_error() {
  return {404, "http.not_found", "there is nothing at this address", "check the link"};
}

HttpError log_internal_error(const std::exception& error) {
  log_message(fmt::format("serve: {}", error.what()));
  return {500, "serve.fault", "the server could not do this", "its operator will find the cause in its log"};
}

RequestContext::RequestContext(system::HttpExchange& http_exchange)
    : exchange(http_exchange),
      path(exchange.get_request().target.substr(0, exchange.get_request().target.find('?'))) {}

std::optional<std::string> RequestContext::get_query_parameter(std::string_view name) const {
  const std::string_view target = exchange.get_request().target;
  if (target.size() == path.size()) return std::nullopt;
  for (const std::string_view parameter : split(target.substr(path.size() + 1), '&')) {
    const std::size_t separator = parameter.find('=');
    if (parameter.substr(0, separator) == name)
      return std::string(separator == std::string_view::npos ? "" : parameter.substr(separator + 1));
  }
  return std::nullopt;
}

std::string RequestContext::read_body(std::string_view type, std::uint64_t limit) {
  const auto length = exchange.get_request().content_length;
  if (to_lower(trim(split(get_header("content-type"), ';')[0])) != type)
    throw HttpError(415, "http.type", fmt::format("the body must be {}", type), "set Content-Type");
  if (!length)
    throw HttpError(411, "http.length", "the request has no Content-Length header", "set Content-Length");
  if (length > limit)
    throw HttpError(413, "http.too_large", fmt::format("the request is over {} MB", limit >> 20),
                    "use the command line for larger work");
  exchange.set_read_timeout(std::chrono::seconds(10 + (*length / kMinBytesPerSecond)));
  auto bytes = exchange.read_body(limit);
  if (!bytes)
    throw HttpError(408, "http.timeout",
                    fmt::format("the request body of {} bytes timed out or was truncated", *length),
                    "send it again");
  return std::move(*bytes);
}

Json RequestContext::read_json_body(std::uint64_t limit) {
  constexpr std::size_t kMaxValues = 100;
  if (exchange.get_request().content_length.value_or(0) == 0 && get_header("transfer-encoding").empty())
    return Json::make_object();
  try {
    return parse_json(read_body("application/json", limit), "the request", kMaxValues);
  } catch (const Error& error) {
    throw HttpError(400, error.code, error.summary, "correct it");
  }
}

void RequestContext::send_json(int status, const Json& document) {
  if (is_streaming) return send_event("audit-error", document);
  system::HttpHeaders headers = make_response_headers("application/json");
  if (status == 429 || status == 503) headers.emplace_back("retry-after", status == 429 ? "60" : "5");
  exchange.send_response(status, headers, write_json(document, JsonLayout::line));
}

void RequestContext::send_file(const Path& directory, const std::string& name, ContentPolicy policy,
                               const std::string& download_as) {
  static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                        {".css", "text/css"},
                                                        {".js", "text/javascript"},
                                                        {".json", "application/json"},
                                                        {".pem", "text/plain"},
                                                        {".xml", "application/atom+xml"},
                                                        {".png", "image/png"},
                                                        {".zip", "application/zip"}};
  const auto relative_path = RelativePath::parse(name);
  const Fd file = relative_path && !name.starts_with('.') && is_directory(directory)
                      ? Directory(directory).try_open_file(*relative_path)
                      : Fd();
  if (!file) throw make_not_found_error();
  const auto type = types.find(get_lowercase_extension(name));
  system::HttpHeaders headers =
      make_response_headers(type == types.end() ? "application/octet-stream" : type->second, policy);
  if (!download_as.empty())
    headers.emplace_back("content-disposition", "attachment; filename=" + download_as);
  exchange.start_stream(200, headers);
  read_chunks(file, name, [&](std::string_view bytes) { exchange.send_chunk(bytes); });
  exchange.end_stream();
}

void RequestContext::send_error(const HttpError& error) {
  const bool expects_page =
      get_header("accept").contains("text/html") || (error.status == 404 && !path.starts_with("/api/"));
  if (!has_method("GET") || !expects_page) return send_json(error.status, error.document);
  const Html page(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/style.css">
<title>{0}</title>
</head>
<body>
<header><a class="brand" href="/">referee</a></header>
<main><h1>{0}</h1><p>{1}.</p><p><a href="/">Go to the first page</a></p></main>
</body>
</html>
)",
                  capitalize(error.document["error"]["summary"].get_string()),
                  capitalize(error.document["error"]["next_action"].get_string()));
  exchange.send_response(error.status, make_response_headers("text/html; charset=utf-8"), page.str());
}

void RequestContext::send_event(std::string_view name, const Json& data) {
  if (!std::exchange(is_streaming, true))
    exchange.start_stream(200, make_response_headers("text/event-stream"));
  exchange.send_chunk(name.empty()
                          ? ": heartbeat\n\n"
                          : fmt::format("event: {}\ndata: {}\n\n", name, write_json(data, JsonLayout::line)));
}

void RequestContext::finish() {
  if (is_streaming) exchange.end_stream();
}

}  // namespace referee
