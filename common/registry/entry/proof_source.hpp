// The source of a proof: its formalization.yaml, and its agreement with the mechanical report.
#pragma once

#include "core/tree/tree.hpp"
#include "registry/entry/report_fields.hpp"

namespace referee::registry {

// formalization.yaml. The submitter writes it, so the Json members accept any YAML value.
struct ProofMetadata {
  struct Project {
    std::string name;
    std::string description;
    std::string license;
    Json title;
    Json authors;
    REFEREE_RECORD(JsonField("name", name), JsonField("description", description),
                   JsonField("license", license), JsonField("title", title), JsonField("authors", authors))
  };
  struct Result {
    Json title;
    REFEREE_RECORD(JsonField("title", title))
  };
  struct Classification {
    std::vector<Json> arxiv;
    std::vector<Json> msc2020;
    REFEREE_RECORD(JsonField("arxiv", arxiv), JsonField("msc2020", msc2020))
  };
  struct Revision {
    std::string id;  // OWNER/NAME, or its URL
    std::string revision;
    REFEREE_RECORD(JsonField("id", id), JsonField("revision", revision))
  };
  struct Repository {
    Revision substantive_formalization;
    REFEREE_RECORD(JsonField("substantive_formalization", substantive_formalization))
  };

  Project project;
  Result result;
  Json authors;
  Classification classification;
  Repository repository;
  REFEREE_RECORD(JsonField("project", project), JsonField("result", result), JsonField("authors", authors),
                 JsonField("classification", classification), JsonField("repository", repository))
};

// `origin` names `yaml` in errors.
ProofMetadata parse_proof_metadata(const std::string& yaml, const std::string& origin);

// Throws `mechanical.invalid` with `reason` unless `condition` is true.
void require_valid_report(bool condition, std::string_view reason);

// Checks the files and the licence that `report` names against `source`. Returns the source's metadata.
ProofMetadata check_proof_source(const ReportFields& report, const Tree& source);

}  // namespace referee::registry
