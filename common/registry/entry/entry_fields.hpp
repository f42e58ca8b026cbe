// The fields of entries/ID-vN.json that referee reads back. Every entry format uses the same keys for them.
// The database's own JSON Schema validates an entry, so this record is read leniently.
#pragma once

#include "registry/entry/report_fields.hpp"

namespace referee::registry {

struct EntryFields {
  struct Verification {
    std::string mechanical_report_sha256;
    Json lean_version;  // only from check-proof
    REFEREE_RECORD(JsonField("mechanical_report_sha256", mechanical_report_sha256),
                   JsonField("lean_version", lean_version))
  };
  struct Formalization {
    std::string comparator_config_path;
    REFEREE_RECORD(JsonField("comparator_config_path", comparator_config_path))
  };
  struct FileDigest {
    std::string sha256;
    REFEREE_RECORD(JsonField("sha256", sha256))
  };
  struct Review {
    FileDigest report;
    REFEREE_RECORD(JsonField("report", report))
  };
  struct Preservation {
    std::string receipt_sha256;
    Json repositories;
    REFEREE_RECORD(JsonField("receipt_sha256", receipt_sha256), JsonField("repositories", repositories))
  };

  std::string id;
  Json version;
  std::string first_registered_on;
  std::string registered_at;
  std::string status;
  std::string title;
  Json abstract;
  Json classification;
  SubmissionFields submission;
  JsonDocument<SourceFields> source;
  JsonDocument<Verification> verification;
  JsonDocument<Formalization> formalization;
  JsonDocument<Review>
      review;  // also has `reviewed_at`, `policy_commit` and `reviewer_models` of ReviewFields
  Preservation preservation;
  REFEREE_RECORD(JsonField("id", id), JsonField("version", version),
                 JsonField("first_registered_on", first_registered_on),
                 JsonField("registered_at", registered_at), JsonField("status", status),
                 JsonField("title", title), JsonField("abstract", abstract),
                 JsonField("classification", classification), JsonField("submission", submission),
                 JsonField("source", source), JsonField("verification", verification),
                 JsonField("formalization", formalization), JsonField("review", review),
                 JsonField("preservation", preservation))
};
using EntryDocument = JsonDocument<EntryFields>;

}  // namespace referee::registry
