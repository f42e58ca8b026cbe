#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <thread>

#include "audits.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "registry_pages.hpp"
#include "system/process/child.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "serve",
    .summary =
        "Serve the web page: audits, each submitter's page and the public registry. A token is read from "
        "REFEREE_TOKEN.",
    .example = "referee serve --registry my-registry",
    .options = {
        {"--port", "N", "The port (default: 4173; 0 for any)"},
        {"--host", "ADDRESS", "Listen there, and not on 127.0.0.1. It needs a token"},
        {"--public-url", "URL", "The address at which a proxy offers it. It needs a token"},
        {"--trust-proxy", "", "Take the client's address from X-Forwarded-For. It needs a token"},
        {"--run-uploads", "", "With any of those three, still run uploaded code"},
        {"--install-dependencies", "", "Download and install the libraries that an uploaded package needs"},
        {"--read-with", "MODEL", "Let holders of the token choose to send a paper to this OpenAI model"},
        {"--max-package", "SIZE", "The largest zip (default: 200M)"},
        {"--timeout", "SECONDS", "For each run of a package (default: 3600)"},
        {"--max-at-once", "N", "Audits, scans and uploads at a time (default: 2)"},
        {"--audits-per-minute", "N", "For each client (default: 8)"},
        {"--audits-per-day", "N", "For each client (default: 100)"},
        {"--scans-per-minute", "N", "For each client (default: 3)"},
        {"--scans-per-day", "N", "For each client (default: 20)"},
        {"--model-calls-per-day", "N", "For all clients together (default: 50)"},
        {"--keep", "N",
         "Finished audits to keep (default: all, or 20 beyond loopback or with --keep-seconds)"},
        {"--keep-seconds", "SECONDS",
         "For how long (default: until deleted, or 3600 beyond loopback or with --keep)"},
        {"--heartbeat", "SECONDS", "Between heartbeats of a stream (default: 12)"},
    }};

ServeSettings parse_settings(const Args& args, const std::string& host) {
  ServeSettings settings{.token = get_environment_variable("REFEREE_TOKEN").value_or(""),
                         .public_url = to_lower(args.find("--public-url").value_or("")),
                         .trusts_proxy = args.has_option("--trust-proxy"),
                         .installs_dependencies = args.has_option("--install-dependencies"),
                         .read_with = args.find("--read-with"),
                         .registry = args.has_option("--registry")
                                         ? args.find("--registry")
                                         : get_environment_variable("REFEREE_REGISTRY"),
                         .directory = absolute(args.get_work_directory()) / "served"};
  if (settings.public_url.ends_with('/')) settings.public_url.pop_back();
  if (!Regex(R"(^(?:https?://[\w.-]+(?::\d+)?)?$)").match(settings.public_url))
    throw make_setup_error(
        "usage.bad_value",
        fmt::format("--public-url must be a scheme and a host, not `{}`", settings.public_url),
        "write it like https://referee.example.org");
  settings.is_exposed =
      (!host.starts_with("127.") && host != "::1") || !settings.public_url.empty() || settings.trusts_proxy;
  settings.runs_uploads = !settings.is_exposed || args.has_option("--run-uploads");
  if ((settings.is_exposed || settings.read_with || !settings.token.empty()) &&
      !Regex(R"(^[\w.~+/=-]{16,}$)").match(settings.token))
    throw make_setup_error(
        "serve.no_token",
        "REFEREE_TOKEN must contain 16 or more letters and digits before others may reach this "
        "server, or a model",
        "export REFEREE_TOKEN=$(head -c 24 /dev/urandom | base64)");
  settings.max_package_bytes = args.get_byte_count("--max-package", settings.max_package_bytes);
  for (const auto& [flag, count] : {std::pair("--max-at-once", &settings.max_concurrent_jobs),
                                    {"--audits-per-minute", &settings.audits_per_minute},
                                    {"--audits-per-day", &settings.audits_per_day},
                                    {"--scans-per-minute", &settings.scans_per_minute},
                                    {"--scans-per-day", &settings.scans_per_day},
                                    {"--model-calls-per-day", &settings.model_calls_per_day},
                                    {"--keep", &settings.max_retained_audits}})
    *count = args.get_count(flag, *count);
  for (const auto& [flag, seconds] : {std::pair("--timeout", &settings.run_timeout_seconds),
                                      {"--keep-seconds", &settings.retention_seconds},
                                      {"--heartbeat", &settings.heartbeat_seconds}})
    *seconds = args.get_positive_number(flag, *seconds);
  if (!settings.is_exposed && !args.has_option("--keep") && !args.has_option("--keep-seconds")) {
    settings.max_retained_audits = UINT64_MAX;
    settings.retention_seconds = HUGE_VAL;
  }
  return settings;
}

struct Routes {
  // Reports the configuration only. It does not claim that any audit used a live model.
  [[nodiscard]] Json get_health() const {
    const bool has_expiry = std::isfinite(settings.retention_seconds);
    return Json::make_object(
        {{"status", "ok"},
         {"exposed", settings.is_exposed},
         {"installsDependencies", settings.installs_dependencies},
         {"version", get_build_id()},
         {"tokenRequired", !settings.token.empty()},
         {"runsUploadedCode", settings.runs_uploads},
         {"modelConfigured", settings.read_with.has_value()},
         {"registryConfigured", settings.registry.has_value()},
         {"limits",
          Json::make_object({{"paperBytes", kMaxPaperBytes},
                             {"packageBytes", settings.max_package_bytes},
                             {"keepCount", has_expiry ? Json(settings.max_retained_audits) : Json()},
                             {"keepSeconds", has_expiry ? Json(settings.retention_seconds) : Json()}})},
         {"samples", audits.samples}});
  }

  void route_get(RequestContext& call) {
    static const Regex result(
        R"(^/api/audits/(\w+)(?:/(ledger\.json|report\.html|claims\.yaml|letter\.md|packet\.zip))?$)");
    const std::string& path = call.path;
    if (path == "/api/health") return call.send_json(200, get_health());
    if (path == "/api/audits") {
      require_token(call, settings);
      return audits.send_statuses(call);
    }
    if (const RegexMatch found = result.match(path)) {
      require_token(call, settings);
      return audits.send_result(call, std::string(found[1]), std::string(found[2]));
    }
    if (path == "/registry") return call.exchange.send_response(308, {{"location", "/registry/"}}, "");
    if (path.starts_with("/registry/"))
      return registry.send_site_file(call, path.substr(path.find('/', 1) + 1));
    const std::string page = path.starts_with("/submissions/")             ? "submission.html"
                             : path == "/" || path.starts_with("/audits/") ? "index.html"
                                                                           : path.substr(1);
    call.send_file(get_product_root() / "web", page, ContentPolicy::page);
  }

  void route(RequestContext& call) {
    static const Regex submission(R"(^/api/submissions/([a-z\d]{12})(?:/(consent|withdraw))?$)");
    static const Regex audit(R"(^/api/audits/([\w-]+)(?:/(stream|start))?$)");
    if (call.exchange.get_request().malformed || !call.path.starts_with('/'))
      throw HttpError(400, "http.malformed", "the request is not HTTP, or came too slowly", "send it again");
    require_same_origin(call, settings);
    if (const RegexMatch submission_match = submission.match(call.path);
        submission_match && call.has_method(submission_match.has_group(2) ? "POST" : "GET"))
      return registry.handle_submission(call, std::string(submission_match[1]),
                                        std::string(submission_match[2]));
    if (call.has_method("GET")) return route_get(call);
    const RegexMatch audit_match = audit.match(call.path);
    const bool is_deletion = call.has_method("DELETE") && audit_match && !audit_match.has_group(2);
    if (!call.has_method("POST") && !is_deletion)
      throw HttpError(405, "http.method", "only GET, POST, and DELETE of an audit are served",
                      "use one of those");
    require_token(call, settings);
    if (is_deletion) return audits.delete_audit(call, std::string(audit_match[1]));
    if (call.path == "/api/token")
      return call.exchange.send_response(
          200, {{"set-cookie", make_link_cookie(settings) + "; Path=/api/audits; HttpOnly; SameSite=Strict"}},
          "");
    if (call.path == "/api/claims/extract") return audits.run_scan(call);
    if (call.path == "/api/packages") return audits.store_package(call);
    if (!audit_match) throw make_not_found_error();
    if (audit_match[2] == "start") return audits.start_audit(call, std::string(audit_match[1]));
    audits.run_audit(call, std::string(audit_match[1]), audit_match.has_group(2));
  }

  void handle(system::HttpExchange& exchange) {
    RequestContext call(exchange);
    try {
      route(call);
    } catch (const HttpError& http_error) {
      call.send_error(http_error);
    } catch (const std::exception& error) {
      call.send_error(log_internal_error(error));
    }
    call.finish();
  }

  const ServeSettings& settings;
  AuditRoutes audits{settings};
  RegistryPages registry{settings};
};

int stop_writer = -1;

ExitCode run(const Args& args) {
  const std::string host =
      args.find("--host") == "localhost" ? "127.0.0.1" : args.find("--host").value_or("127.0.0.1");
  ServeSettings settings = parse_settings(args, host);
  if (args.get_count("--port", 0) > UINT16_MAX)
    throw make_setup_error("usage.bad_value", fmt::format("--port cannot be `{}`", args.get_string("--port")),
                           "give one up to 65535");
  const Fd listener = system::listen_on(host, static_cast<std::uint16_t>(args.get_count("--port", 4173)));
  create_directories(settings.directory);
  permissions(settings.directory, std::filesystem::perms::owner_all);
  const Directory lock_directory(settings.directory = canonical(settings.directory));
  if (flock(lock_directory.get_descriptor().get(), LOCK_EX | LOCK_NB) != 0)
    throw make_setup_error("serve.running",
                           fmt::format("another server uses the directory {}", settings.directory.native()),
                           "stop it, or name another with --work-dir");

  const system::Channel stop = system::make_pipe();
  stop_writer = stop.child_end.get();
  for (const int signal_number : {SIGINT, SIGTERM})
    std::ignore =
        std::signal(signal_number, [](int /*signal_number*/) { std::ignore = write(stop_writer, "", 1); });
  Routes routes{settings};
  const std::jthread expiry_thread([&](const std::stop_token& token) {
    while (!system::wait_readable(stop.parent_end, 1000) && !token.stop_requested())
      run_with_error_handler("serve", false, [&] { return (routes.audits.remove_expired(), ExitCode::ok); });
  });
  print(fmt::format("http://{}:{}\n", host.contains(":") ? "[" + host + "]" : host,
                    system::get_local_port(listener)));
  system::serve_http(listener, stop.parent_end,
                     {.handle = [&](system::HttpExchange& exchange) { routes.handle(exchange); },
                      .max_connections = 256,
                      .timeout = std::chrono::seconds(10)});
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
