// The mechanical report that Palomar's verification workflow writes. These records have the fields that
// ReportFields lacks.
#pragma once

#include "registry/entry/report_fields.hpp"
#include "registry/profile/profile.hpp"
#include "registry/submission/submission.hpp"

namespace referee::registry {

struct PalomarSource {
  std::string repository;
  std::string repository_url;
  std::string commit;
  std::string tree_url;
  std::string project_path;
  REFEREE_RECORD(JsonField("repository", repository), JsonField("repository_url", repository_url),
                 JsonField("commit", commit), JsonField("tree_url", tree_url),
                 JsonField("project_path", project_path))
};

struct PalomarDependency {
  std::string repository;
  std::string provenance;
  REFEREE_RECORD(JsonField("repository", repository), JsonField("provenance", provenance))
};

struct PalomarChallenge {
  std::string module_name;
  std::string trust_level;
  Json line_count;
  Json byte_count;
  Json direct_imports;
  std::vector<JsonDocument<PalomarDependency>> dependencies;
  REFEREE_RECORD(JsonField("module", module_name), JsonField("trust_level", trust_level),
                 JsonField("lines", line_count), JsonField("bytes", byte_count),
                 JsonField("direct_imports", direct_imports), JsonField("dependencies", dependencies))
};

// A mathematical source, or a related formalization.
struct PalomarCitation {
  std::string relationship;
  std::string author_endorsement;
  Json note;
  Json author_contacted;
  REFEREE_RECORD(JsonField("relationship", relationship), JsonField("author_endorsement", author_endorsement),
                 JsonField("note", note), JsonField("author_contacted", author_contacted))
};

struct PalomarProvenance {
  Json declared;  // for each field name, whether formalization.yaml declares it
  std::string result_origin;
  std::string repository_role;
  std::vector<JsonDocument<PalomarCitation>> mathematical_sources;
  std::vector<JsonDocument<PalomarCitation>> related_formalizations;
  REFEREE_RECORD(JsonField("declared", declared), JsonField("result_origin", result_origin),
                 JsonField("repository_role", repository_role),
                 JsonField("mathematical_sources", mathematical_sources),
                 JsonField("related_formalizations", related_formalizations))
};

struct PalomarReport {
  struct Request {
    Authorization authorization;
    RequestedPaths requested_paths;
    REFEREE_RECORD(JsonField("authorization", authorization), JsonField("requested_paths", requested_paths))
  };
  struct Solution {
    std::string module_name;
    REFEREE_RECORD(JsonField("module", module_name))
  };
  struct Comparator {
    std::string challenge_module;
    std::string solution_module;
    REFEREE_RECORD(JsonField("challenge_module", challenge_module),
                   JsonField("solution_module", solution_module))
  };
  struct Lakefile {
    std::string format;
    REFEREE_RECORD(JsonField("format", format))
  };
  struct MathlibCache {
    std::optional<bool> required;
    std::optional<bool> available;
    REFEREE_RECORD(JsonField("required", required), JsonField("available", available))
  };

  Json schema_version;
  std::string stage;
  Request submission;
  PalomarSource source;
  PalomarChallenge challenge;
  Solution solution;
  Comparator comparator;
  Lakefile lakefile;
  std::string lean_toolchain_path;
  JsonDocument<PalomarProvenance> provenance;
  JsonDocument<MathlibCache> mathlib_cache;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("stage", stage),
                 JsonField("submission", submission), JsonField("source", source),
                 JsonField("challenge", challenge), JsonField("solution", solution),
                 JsonField("comparator", comparator), JsonField("lakefile", lakefile),
                 JsonField("lean_toolchain_path", lean_toolchain_path), JsonField("provenance", provenance),
                 JsonField("mathlib_cache", mathlib_cache))
};

std::string make_tree_url(const PalomarSource& source);

// Returns the fields of `report` that pin the verifier's tools.
Json select_tool_commits(const ReportDocument& report);

// Returns whether Mathlib's build cache was available, or nullopt if the proof does not require it.
std::optional<bool> find_mathlib_cache_availability(const ReportDocument& report);

// Checks the types of the fields of `report`, and that it verified exactly the `requested` paths. This needs
// no checkout of the source.
void check_palomar_report(const Profile& profile, const ReportDocument& report,
                          const RequestedPaths& requested);

}  // namespace referee::registry
