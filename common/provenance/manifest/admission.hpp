// Verifies referee's installed files against the manifest that the build wrote. This detects drift, such as a
// partial upgrade or an edited policy. Only a pinned digest detects a manifest that was rewritten too.
#pragma once

#include "core/json/record.hpp"

namespace referee::provenance {

// The identity of the build that created a packet.
struct BuildSummary {
  std::string version;
  std::string commit;           // a commit id, optionally followed by `-dirty`, or `unknown`
  std::string commit_known_by;  // the source of `commit`, which does not authenticate it
  Digest manifest_sha256;
  bool admitted = false;  // false if the tool was started directly instead of through `referee`
  REFEREE_RECORD(JsonField("version", version), JsonField("commit", commit),
                 JsonField("commit_known_by", commit_known_by), JsonField("manifest_sha256", manifest_sha256),
                 JsonField("admitted", admitted))
};

struct BuildRecord {
  static constexpr std::string_view kFile = "build.json";

  BuildSummary build;
  std::map<std::string, Digest> files;
  REFEREE_RECORD(JsonField("build", build), JsonField("files", files))
};

enum class RehashPolicy : std::uint8_t { if_touched, always };

// Returns the manifest's digest, and exports it as kAdmittedVariable for child processes. Throws if a file is
// changed, added, missing or a symbolic link, or if the digest differs from REFEREE_BUILD_SHA256 or
// kAdmittedVariable.
Digest admit_build(RehashPolicy rehash);
// Returns the digest that admit_build exported in this process or an ancestor.
std::optional<Digest> get_admitted_build();
BuildRecord describe_build();

inline constexpr const char* kAdmittedVariable = "REFEREE_ADMITTED_BUILD";

}  // namespace referee::provenance
