#include "audits.hpp"

#include <algorithm>

#include "audit/dependencies/variables.hpp"
#include "audit/report/flag_hints.hpp"
#include "audit/verdict/summary.hpp"
#include "audit_status.hpp"
#include "core/archives/zip.hpp"
#include "core/base/text.hpp"
#include "system/process/program.hpp"
#include "upload.hpp"

namespace referee {
namespace {

constexpr double kPackageRetentionSeconds = 600;
constexpr std::uint64_t kMaxExpansionRatio = 10;
constexpr std::string_view kResultFile = "result.json";
constexpr std::string_view kStatusFile = "status.json";

Json load_json_file(const Path& path) {
  return parse_json(read_file(path, kMaxDocumentBytes), path.native());
}

// Adds `isAvailable` to each sample, which is false if the sandbox lacks the program that it `requires`.
Json load_sample_index() {
  const Json index = load_json_file(get_product_root() / "samples/index.json");
  Json samples = Json::make_array();
  for (Json sample : index.get_items()) {
    const std::string program = sample["requires"].get_string();
    sample.set("isAvailable",
               program.empty() || find_program(program, "/usr/local/bin:/usr/bin").has_value());
    samples.push_back(std::move(sample));
  }
  return samples;
}

// Copies `sample` into `directory`, and returns the arguments that audit it.
std::vector<std::string> copy_sample(const Json& sample, const Path& directory) {
  const std::string& sample_directory = sample["folder"].get_string();
  std::filesystem::copy(get_product_root() / "samples" / sample_directory, directory / sample_directory,
                        std::filesystem::copy_options::recursive);
  return {sample["command"].get_string(), sample_directory};
}

HttpError make_unknown_audit_error() {
  return {404, "http.not_found", "this audit has expired or was deleted, or its address is incomplete",
          "run it again for a new result"};
}

}  // namespace

struct AuditRoutes::PreparedAudit {
  PreparedAudit(std::counting_semaphore<>& job_semaphore, const ExpiringStore& store, std::string client_id)
      : guard(job_semaphore),
        directory(store.make_temporary_directory()),
        id(store.make_id()),
        client(std::move(client_id)) {}

  SemaphoreGuard guard;
  TemporaryDirectory directory;
  std::string id;
  std::string client;
  std::string title;
  Json::Array file_names;  // of the uploads: the archive, then any paper
  Instant start_time = Instant::now().truncate_to_seconds();
  PipelineCall pipeline;
};

AuditRoutes::AuditRoutes(const ServeSettings& settings)
    : samples(load_sample_index()),
      settings_(settings),
      finished_(settings.directory / "audits", "audit_", settings.max_retained_audits,
                settings.retention_seconds),
      packages_(settings.directory / "packages", "package_", 2 * settings.max_concurrent_jobs,
                kPackageRetentionSeconds),
      audit_rate_("audit", settings.audits_per_minute, settings.audits_per_day),
      upload_rate_("package", settings.audits_per_minute, settings.audits_per_day),
      scan_rate_("paper", settings.scans_per_minute, settings.scans_per_day),
      model_rate_("model call", SIZE_MAX, settings.model_calls_per_day),
      job_semaphore_(static_cast<std::ptrdiff_t>(settings.max_concurrent_jobs)) {}

void AuditRoutes::require_uploads() const {
  if (!settings_.runs_uploads)
    throw HttpError(403, "serve.no_uploads", "this server does not run uploaded code",
                    "run `referee serve` on your own machine");
}

PipelineCall AuditRoutes::prepare_pipeline(RequestContext& call, const Json& request, const Path& directory,
                                           std::vector<std::string> arguments) {
  PipelineCall pipeline{std::move(arguments), directory,
                        system::inherit_variables({"HOME", "PATH", "TMPDIR", "XDG_CACHE_HOME"})};
  pipeline.environment.insert(pipeline.environment.end(),
                              {"REFEREE_EVENTS=json", "REFEREE_NO_FLAG_HINTS=1",
                               "REFEREE_WORK_DIR=" + (directory / "work").native()});
  if (settings_.installs_dependencies)
    pipeline.environment.append_range(audit::inherit_repository_variables());
  pipeline.should_continue = [&call] { return call.exchange.is_connected(); };
  if (request["sendPaperToModel"] != true) return pipeline;
  if (!settings_.read_with || !has_token(call, settings_))
    throw HttpError(403, "serve.no_model",
                    "sending a paper to a model needs the operator's switch and the token",
                    "leave it to the rules");
  model_rate_.record_request("everyone");
  pipeline.arguments.insert(pipeline.arguments.end(), {"--read-with", *settings_.read_with});
  std::ranges::move(
      system::inherit_variables(
          {"REFEREE_OPENAI_UPSTREAM_KEY", "REFEREE_BROKER_UPSTREAM_ORIGIN", "SSL_CERT_FILE", "SSL_CERT_DIR"}),
      std::back_inserter(pipeline.environment));
  pipeline.timeout_seconds = 900;
  return pipeline;
}

std::vector<std::string> AuditRoutes::move_uploads(const Json& request, PreparedAudit& audit) {
  const Path& directory = audit.directory.get_path();
  const Path stored_path =
      packages_.find_path(request["package"].get_string()).value_or(directory) / "package";
  const std::string archive_name = make_package_name(request["packageName"].get_string(), stored_path);
  std::error_code rename_error;
  rename(stored_path, directory / archive_name, rename_error);
  if (rename_error)
    throw HttpError(404, "http.not_found",
                    "`package` is not the id of an unused upload of the last ten minutes",
                    "upload the archive again");
  audit.title = archive_name;
  audit.file_names.emplace_back(archive_name);
  std::vector<std::string> arguments{
      "audit", to_path_argument(archive_name),
      fmt::format("--max-bytes={}", kMaxExpansionRatio * settings_.max_package_bytes),
      fmt::format("--max-disk={}", kMaxExpansionRatio * settings_.max_package_bytes),
      fmt::format("--timeout={}", settings_.run_timeout_seconds)};
  if (settings_.installs_dependencies) arguments.emplace_back("--install-dependencies");
  if (request["paper"].is_null()) return arguments;
  const std::string paper_name = save_paper(request["paper"], directory);
  audit.file_names.emplace_back(paper_name);
  arguments.insert(arguments.end(), {"--paper", to_path_argument(paper_name)});
  return arguments;
}

void AuditRoutes::refund_if_rejected(const PreparedAudit& audit, const HttpError& error) {
  if (!error.is_client_error()) return;
  audit_rate_.refund_request(audit.client);
  if (!audit.file_names.empty()) upload_rate_.refund_request(audit.client);
}

std::unique_ptr<AuditRoutes::PreparedAudit> AuditRoutes::prepare_audit(RequestContext& call,
                                                                       const std::string& name) {
  const auto sample =
      std::ranges::find_if(samples.get_items(), [&](const Json& item) { return item["name"] == name; });
  const bool is_sample = sample != samples.get_items().end();
  if (!is_sample && name != "upload") throw make_not_found_error();
  if (!is_sample) require_uploads();
  auto audit = std::make_unique<PreparedAudit>(job_semaphore_, finished_, get_client_id(call, settings_));
  const Path& directory = audit->directory.get_path();
  audit_rate_.record_request(audit->client);
  try {
    const Json request = call.read_json_body(kMaxBodyBytes);
    if (is_sample) audit->title = (*sample)["title"].get_string();
    audit->pipeline =
        prepare_pipeline(call, request, directory,
                         is_sample ? copy_sample(*sample, directory) : move_uploads(request, *audit));
  } catch (const HttpError& error) {
    refund_if_rejected(*audit, error);
    throw;
  }
  audit->pipeline.timeout_seconds = (settings_.installs_dependencies ? 8 : 6) * settings_.run_timeout_seconds;
  return audit;
}

Json AuditRoutes::execute_audit(PreparedAudit& audit, const EventHandler& on_event) {
  std::size_t sent_event_count = 0;
  audit.pipeline.on_line = [&](std::string_view line) {
    if (line.starts_with('{')) on_event("timeline", parse_json(line, "an event"));
    if (line.starts_with("run-case: still")) on_event("progress", line.substr(0, line.find(';')));
    sent_event_count += line.starts_with('{') ? 1 : 0;
  };
  Json ledger;
  try {
    ledger = run_referee(audit.pipeline);
  } catch (const HttpError& error) {
    refund_if_rejected(audit, error);
    throw;
  }
  const Path& directory = audit.directory.get_path();
  rename(Path(ledger["packet"].get_string()), directory / "packet");
  remove_tree(directory / audit.pipeline.arguments[1]);
  for (const auto* path : {"packet", "report"}) ledger.erase(path);
  const std::string findings =
      audit::describe_findings(from_json<audit::Ledger>(ledger, audit::Ledger::kFile));
  ledger.set("id", audit.id);
  Json status = summarize_ledger(ledger);
  status.set("findings", findings);
  status.set("files", audit.file_names);
  status.set("startedAt", audit.start_time.str());
  publish_file(directory / kResultFile, write_json(ledger, JsonLayout::line));
  publish_file(directory / kStatusFile, write_json(status, JsonLayout::line));
  finished_.insert(audit.directory, audit.id);
  const std::span timeline(ledger["timeline"].get_items());
  for (const Json& event : timeline.subspan(std::min(sent_event_count, timeline.size())))
    on_event("timeline", event);
  return ledger;
}

void AuditRoutes::run_audit(RequestContext& call, const std::string& name, bool use_event_stream) {
  const auto audit = prepare_audit(call, name);
  if (!use_event_stream)
    return call.send_json(200, execute_audit(*audit, [](std::string_view, const Json&) {}));
  call.send_event("audit-start", Json::make_object({{"id", audit->id}}));
  audit->pipeline.should_continue = [&, last_heartbeat = Instant::now()]() mutable {
    if (Instant::now().get_seconds_since(last_heartbeat) >= settings_.heartbeat_seconds) {
      last_heartbeat = Instant::now();
      call.send_event("", {});
    }
    return call.exchange.is_connected();
  };
  const Json ledger = execute_audit(
      *audit, [&](std::string_view event_name, const Json& data) { call.send_event(event_name, data); });
  call.send_event("audit-complete", ledger);
}

void AuditRoutes::start_audit(RequestContext& call, const std::string& name) {
  auto prepared = prepare_audit(call, name);
  const std::string id = prepared->id;
  Json status = Json::make_object({{"id", id},
                                   {"title", prepared->title},
                                   {"files", prepared->file_names},
                                   {"startedAt", prepared->start_time.str()}});
  background_.start(
      id, std::move(status),
      [this, prepared = std::move(prepared)](const std::stop_token& stop_token, AuditProgress& progress) {
        prepared->pipeline.should_continue = [&] { return !stop_token.stop_requested(); };
        execute_audit(*prepared, [&](std::string_view event_name, Json data) {
          audit::remove_nested_flag_hints(data);
          progress.record_event(event_name, data);
        });
      });
  call.send_json(202, Json::make_object({{"id", id}}));
}

void AuditRoutes::delete_audit(RequestContext& call, const std::string& id) {
  const bool was_cancelled = background_.cancel(id);
  if (!finished_.erase(id) && !was_cancelled) throw make_unknown_audit_error();
  call.send_json(200, Json::make_object({{"id", id}}));
}

void AuditRoutes::run_scan(RequestContext& call) {
  const SemaphoreGuard guard(job_semaphore_);
  const std::string client = get_client_id(call, settings_);
  const Json scan_result = scan_rate_.run_limited(client, [&] {
    const TemporaryDirectory temporary = finished_.make_temporary_directory();
    const Json request = call.read_json_body(kMaxBodyBytes);
    const std::string paper_name = save_paper(request["paper"], temporary.get_path());
    PipelineCall pipeline =
        prepare_pipeline(call, request, temporary.get_path(), {"scan", to_path_argument(paper_name)});
    if (request["sendPaperToModel"] != true) pipeline.arguments.emplace_back("--root=.");
    Json timeline = Json::make_array();
    pipeline.on_line = [&](std::string_view line) {
      if (line.starts_with('{')) timeline.push_back(parse_json(line, "an event"));
    };
    Json result = run_referee(pipeline);
    result.set("timeline", timeline);
    return result;
  });
  if (std::ranges::all_of(scan_result["papers"].get_items(),
                          [](const Json& paper) { return !paper["unread"].is_null(); }))
    scan_rate_.refund_request(client);
  call.send_json(200, scan_result);
}

void AuditRoutes::store_package(RequestContext& call) {
  require_uploads();
  const SemaphoreGuard guard(job_semaphore_);
  const std::string bytes = upload_rate_.run_limited(
      get_client_id(call, settings_), [&] { return read_package_body(call, settings_.max_package_bytes); });
  const TemporaryDirectory temporary = packages_.make_temporary_directory();
  publish_file(temporary.get_path() / "package", bytes);
  const std::string id = packages_.make_id();
  packages_.insert(temporary, id);
  call.send_json(201, Json::make_object({{"id", id}}));
}

std::optional<Json> AuditRoutes::find_status(const std::string& id) {
  // An audit is stored before it leaves the running state, so this order cannot miss it.
  if (auto status = background_.find_status(id)) return status;
  const std::optional<Path> directory = finished_.find_path(id);
  if (!directory) return std::nullopt;
  // Earlier releases stored no status file.
  Json status = exists(*directory / kStatusFile) ? load_json_file(*directory / kStatusFile)
                                                 : summarize_ledger(load_json_file(*directory / kResultFile));
  const std::optional<Instant> expiry_time = finished_.get_expiry_time(*directory);
  status.set("expiresAt", expiry_time ? Json(expiry_time->str()) : Json());
  return status;
}

void AuditRoutes::send_statuses(RequestContext& call) {
  const std::string ids = call.get_query_parameter("ids").value_or("");
  Json statuses = Json::make_array();
  for (const std::string_view id : split(ids, ',')) {
    if (auto status = find_status(std::string(id))) statuses.push_back(std::move(*status));
  }
  call.send_json(200, Json::make_object({{"audits", std::move(statuses)}}));
}

void AuditRoutes::send_letter(RequestContext& call, const Path& audit_directory) {
  const SemaphoreGuard guard(export_semaphore_, std::chrono::seconds(30));
  const Json result = run_referee({.arguments = {"letter", "packet"},
                                   .directory = audit_directory,
                                   .environment = system::inherit_variables({"HOME", "PATH"})});
  const TemporaryDirectory temporary = finished_.make_temporary_directory();
  publish_file(temporary.get_path() / "letter.md", audit::remove_flag_hints(result["letter"].get_string()));
  call.send_file(temporary.get_path(), "letter.md", ContentPolicy::untrusted, "letter.md");
}

void AuditRoutes::send_result(RequestContext& call, const std::string& id, const std::string& part) {
  const std::optional<Path> stored_path = finished_.find_path(id);
  if (!stored_path) throw make_unknown_audit_error();
  const Path& directory = *stored_path;
  if (part.empty()) return call.send_file(directory, std::string(kResultFile), ContentPolicy::untrusted);
  if (part == "report.html")
    return call.send_file(directory / "packet", part, ContentPolicy::report,
                          call.get_query_parameter("download") ? part : "");
  if (part == "letter.md") return send_letter(call, directory);
  if (part != "packet.zip") return call.send_file(directory / "packet", part, ContentPolicy::untrusted, part);
  if (const SemaphoreGuard guard(export_semaphore_, std::chrono::seconds(30)); !exists(directory / part)) {
    // Restores the directory's mtime, which determines when the audit expires.
    const auto creation_time = last_write_time(directory);
    zip_directory(directory / "packet", directory / part);
    last_write_time(directory, creation_time);
  }
  call.send_file(directory, part, ContentPolicy::untrusted, part);
}

void AuditRoutes::remove_expired() {
  background_.remove_ended();
  finished_.remove_expired();
  packages_.remove_expired();
}

}  // namespace referee
