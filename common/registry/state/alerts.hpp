// The outbox of alerts for the operator: `operator_alerts` in a submission's state.
#pragma once

#include "registry/state/state_change.hpp"

namespace referee::registry {

struct Alert {
  std::string key;  // stable, so that a reader can recognize a repeated message
  Diagnostic diagnostic;
  std::optional<std::string> run_url;
  std::optional<std::int64_t> message_id;
  REFEREE_RECORD(JsonField("key", key), JsonField("diagnostic", diagnostic), JsonField("run_url", run_url),
                 JsonField("message_id", message_id))
};

std::vector<Alert> list_unsent_alerts(const Submission& submission);

// These three only edit `change`.
void raise_alert(const Diagnostic& diagnostic, const std::string& run_url, StateChange& change);
// Raises an alert if `change` sets a status that only an operator can leave.
void raise_alert_if_blocked(const Submission& before, StateChange& change);
void acknowledge_alert(const std::string& key, std::int64_t message_id, StateChange& change);

}  // namespace referee::registry
