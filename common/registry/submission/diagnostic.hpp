// Why a submission could not be verified or rendered, as its state and its status page show it.
#pragma once

#include "core/json/document.hpp"

namespace referee::registry {

struct Diagnostic {
  std::string code;
  std::string stage;
  std::string owner;
  std::string summary;
  std::string explanation;
  std::string next_action;
  bool retryable = false;
  bool repairable = false;
  REFEREE_RECORD(JsonField("code", code), JsonField("stage", stage), JsonField("owner", owner),
                 JsonField("summary", summary), JsonField("explanation", explanation),
                 JsonField("next_action", next_action), JsonField("retryable", retryable),
                 JsonField("repairable", repairable))

  [[nodiscard]] bool is_submitter_error() const { return owner == "submitter"; }
};
// Also retains the optional keys `field` and `location`.
using DiagnosticDocument = JsonDocument<Diagnostic>;

// The fields of a verifier's report that say whether it passed.
struct VerifierOutcome {
  std::string status;
  std::string stage;
  std::vector<Diagnostic> diagnostics;
  REFEREE_RECORD(JsonField("status", status), JsonField("stage", stage),
                 JsonField("diagnostics", diagnostics))
};

struct RunReference {
  Json id;  // an integer for a workflow run; for `submit`, a commit in the state repository
  std::optional<std::string> url;
  REFEREE_RECORD(JsonField("id", id), JsonField("url", url))
};

// `failure` in a submission's state.
struct StoredFailure {
  std::int64_t schema_version = 0;
  std::string mode;
  std::string phase;
  Json run;
  Json profile_version;
  std::vector<DiagnosticDocument> diagnostics;
  Json repair_draft;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("mode", mode),
                 JsonField("phase", phase), JsonField("run", run),
                 JsonField("profile_version", profile_version), JsonField("diagnostics", diagnostics),
                 JsonField("repair_draft", repair_draft))
};

// What render-check writes instead of a render, if the submitter must change the source.
struct RenderFailure {
  static constexpr std::string_view kFile = "render-failure.json";

  std::optional<RunReference> run;
  std::vector<Diagnostic> diagnostics;
  REFEREE_RECORD(JsonField("run", run), JsonField("diagnostics", diagnostics))
};

}  // namespace referee::registry
