// The fields of mechanical-report.json that registration reads. `enqueue` and a hosted verifier use the same
// keys for them. A study's report has only `submission`, `source`, `checked_at` and `ledger`.
#pragma once

#include "core/json/document.hpp"

namespace referee::registry {

// `source` in a report or an entry.
struct SourceFields {
  std::string repository;
  std::string commit;
  std::string project_path;
  REFEREE_RECORD(JsonField("repository", repository), JsonField("commit", commit),
                 JsonField("project_path", project_path))
};

// `submission` in a report or an entry.
struct SubmissionFields {
  std::optional<std::string> submission_id;
  Json authorization;
  REFEREE_RECORD(JsonField("submission_id", submission_id), JsonField("authorization", authorization))
};

struct ReportedFile {
  std::string path;
  std::optional<std::string> sha256;
  REFEREE_RECORD(JsonField("path", path), JsonField("sha256", sha256))
};

struct ReportedComparator {
  std::string path;
  std::optional<std::string> sha256;
  std::vector<std::string> theorem_names;
  std::vector<std::string> definition_names;
  std::vector<std::string> permitted_axioms;
  REFEREE_RECORD(JsonField("path", path), JsonField("sha256", sha256),
                 JsonField("theorem_names", theorem_names), JsonField("definition_names", definition_names),
                 JsonField("permitted_axioms", permitted_axioms))
};

struct ReportedLicense {
  std::string path;
  std::optional<std::string> sha256;
  std::string declared_identifier;
  std::string detected_identifier;
  REFEREE_RECORD(JsonField("path", path), JsonField("sha256", sha256),
                 JsonField("declared_identifier", declared_identifier),
                 JsonField("detected_identifier", detected_identifier))
};

struct ReportedDependency {
  std::string name;
  std::optional<std::string> path;  // within the source; if nullopt, the next two locate it
  std::string repository;
  std::string revision;
  REFEREE_RECORD(JsonField("name", name), JsonField("path", path), JsonField("repository", repository),
                 JsonField("revision", revision))
};

struct ReportFields {
  struct Subject {
    Json code;
    REFEREE_RECORD(JsonField("code", code))
  };
  struct Classification {
    std::vector<Subject> arxiv;
    std::vector<Subject> msc2020;
    REFEREE_RECORD(JsonField("arxiv", arxiv), JsonField("msc2020", msc2020))
  };
  struct Provenance {
    std::vector<Json> responsible_maintainers;
    Json substantive_formalization;  // a SourceRef, if the source only wraps another repository
    REFEREE_RECORD(JsonField("responsible_maintainers", responsible_maintainers),
                   JsonField("substantive_formalization", substantive_formalization))
  };

  JsonDocument<SubmissionFields> submission;
  JsonDocument<SourceFields> source;
  Json checked_at;
  Json ledger;  // an audit::Ledger; null for a proof
  std::string status;
  std::string method;
  Json workflow_url;
  Json lean_version;
  Json lean_toolchain;
  Json axioms;
  ReportedFile challenge;
  ReportedFile solution;
  ReportedFile formalization;
  ReportedFile lakefile;
  JsonDocument<ReportedComparator> comparator;
  JsonDocument<ReportedLicense> license;
  std::vector<JsonDocument<ReportedDependency>> project_dependencies;
  Classification classification;
  JsonDocument<Provenance> provenance;
  REFEREE_RECORD(JsonField("submission", submission), JsonField("source", source),
                 JsonField("checked_at", checked_at), JsonField("ledger", ledger),
                 JsonField("status", status), JsonField("method", method),
                 JsonField("workflow_url", workflow_url), JsonField("lean_version", lean_version),
                 JsonField("lean_toolchain", lean_toolchain), JsonField("axioms", axioms),
                 JsonField("challenge", challenge), JsonField("solution", solution),
                 JsonField("formalization", formalization), JsonField("lakefile", lakefile),
                 JsonField("comparator", comparator), JsonField("license", license),
                 JsonField("project_dependencies", project_dependencies),
                 JsonField("classification", classification), JsonField("provenance", provenance))

  [[nodiscard]] bool is_proof() const { return ledger.is_null(); }
};
using ReportDocument = JsonDocument<ReportFields>;

}  // namespace referee::registry
