#include "registry/state/alerts.hpp"

namespace referee::registry {
std::vector<Alert> list_unsent_alerts(const Submission& submission) {
  std::vector<Alert> unsent;
  for (const auto& alert : submission.operator_alerts) {
    if (alert->message_id.is_null())
      unsent.push_back(from_json<Alert>(alert.get_json(), fmt::format("an alert of {}", submission.id)));
  }
  return unsent;
}

void raise_alert(const Diagnostic& diagnostic, const std::string& run_url, StateChange& change) {
  const Alert alert{.key = fmt::format("{}-{}", change.get_json(&Submission::id).get_string(),
                                       change.get(&Submission::operator_alerts).size() + 1),
                    .diagnostic = diagnostic,
                    .run_url = run_url.empty() ? std::nullopt : std::optional(run_url)};
  Json item = to_json(alert);
  set_field(item, &AlertStatus::raised_at, change.now);
  change.append(&Submission::operator_alerts, std::move(item));
}

void raise_alert_if_blocked(const Submission& before, StateChange& change) {
  const std::string new_status = change.get(&Submission::status);
  const bool is_review = new_status == status::kReviewFailed;
  if (new_status == before.status || (!is_review && new_status != status::kPaused)) return;
  const std::string stage = is_review ? "review" : "registration";
  // The error itself may quote a private review.
  raise_alert({.code = stage + ".stopped",
               .stage = stage,
               .owner = "operator",
               .summary = fmt::format("The submission is {}.", new_status),
               .explanation = fmt::format("`{}_error` in its record says why.", stage),
               .next_action = fmt::format("Correct the cause, then: referee {} --submission {}",
                                          is_review ? "run" : "retry-registration", before.id),
               .retryable = true},
              "", change);
}

void acknowledge_alert(const std::string& key, std::int64_t message_id, StateChange& change) {
  auto alerts = change.get(&Submission::operator_alerts);
  for (auto& alert : alerts) {
    if (alert->key != key || !alert->message_id.is_null()) continue;
    alert.set(&AlertStatus::message_id, message_id);
    alert.set(&AlertStatus::sent_at, change.now);
    change.set(&Submission::operator_alerts, alerts);
  }
}

}  // namespace referee::registry
