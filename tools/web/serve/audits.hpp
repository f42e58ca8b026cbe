// The routes that run audits and scans, and serve their results.
#pragma once

#include "background_audits.hpp"
#include "gate.hpp"
#include "pipeline.hpp"
#include "store.hpp"

namespace referee {

// In each function, `name` is the name of a sample, or "upload".
class AuditRoutes {
 public:
  explicit AuditRoutes(const ServeSettings& settings);

  // Responds when the audit ends, and cancels it if the client disconnects.
  void run_audit(RequestContext& call, const std::string& name, bool use_event_stream);
  // Responds with the audit's id, and runs it in the background.
  void start_audit(RequestContext& call, const std::string& name);
  // Cancels the audit if it is running.
  void delete_audit(RequestContext& call, const std::string& id);
  void run_scan(RequestContext& call);
  void store_package(RequestContext& call);
  // Omits each id of the `ids` query parameter that is unknown or has expired.
  void send_statuses(RequestContext& call);
  // `part` is empty for the ledger.
  void send_result(RequestContext& call, const std::string& id, const std::string& part);
  void remove_expired();

  const Json samples;

 private:
  // An audit whose request has been read, and the resources that it holds until it ends.
  struct PreparedAudit;
  using EventHandler = std::function<void(std::string_view name, const Json& data)>;

  std::unique_ptr<PreparedAudit> prepare_audit(RequestContext& call, const std::string& name);
  // Runs the pipeline, stores its result and returns the ledger.
  Json execute_audit(PreparedAudit& audit, const EventHandler& on_event);
  // Removes a rejected audit, and the upload that it consumed, from its client's rate limits.
  void refund_if_rejected(const PreparedAudit& audit, const HttpError& error);
  // Adds the language model's flag and key if `request` asks for it, the server has --read-with and `call`
  // has the token.
  PipelineCall prepare_pipeline(RequestContext& call, const Json& request, const Path& directory,
                                std::vector<std::string> arguments);
  std::vector<std::string> move_uploads(const Json& request, PreparedAudit& audit);
  std::optional<Json> find_status(const std::string& id);
  void send_letter(RequestContext& call, const Path& audit_directory);
  void require_uploads() const;

  const ServeSettings& settings_;
  ExpiringStore finished_;
  ExpiringStore packages_;
  RateLimiter audit_rate_;
  RateLimiter upload_rate_;
  RateLimiter scan_rate_;
  RateLimiter model_rate_;
  std::counting_semaphore<> job_semaphore_;
  std::counting_semaphore<> export_semaphore_{1};  // for writing a zip or a letter
  BackgroundAudits background_;                    // declared last, because its threads use the other members
};

}  // namespace referee
