// proof.json, the result of check-proof. A key that a hosted verifier's report also has means the same there.
#pragma once

#include "core/base/instant.hpp"
#include "core/json/record.hpp"

namespace referee::proof {

// The only axioms that a configuration may permit.
inline constexpr auto kStandardAxioms =
    std::to_array<std::string_view>({"propext", "Quot.sound", "Classical.choice"});

// An error or a warning for the author. `code`, `summary` and `next_action` are as in Error.
struct ProofDiagnostic {
  std::string code;
  std::string summary;
  std::string next_action;
  std::optional<std::string> declaration;
  std::optional<std::string> file;
  std::optional<std::size_t> line;
  std::optional<std::string> evidence;
  REFEREE_RECORD(JsonField("code", code), JsonField("summary", summary),
                 JsonField("next_action", next_action), JsonField("declaration", declaration),
                 JsonField("file", file), JsonField("line", line), JsonField("evidence", evidence))
};
using ProofDiagnostics = std::vector<ProofDiagnostic>;

struct PinnedFile {
  RelativePath path;
  Digest sha256;
  REFEREE_RECORD(JsonField("path", path), JsonField("sha256", sha256))
};

// The contents of comparator.json. The Challenge module states the targets, and the Solution module proves
// them.
struct Comparator {
  RelativePath path;
  Digest sha256;
  std::string challenge_module;
  std::string solution_module;
  std::vector<std::string> theorem_names;
  std::vector<std::string> definition_names;
  std::vector<std::string> permitted_axioms;
  REFEREE_RECORD(JsonField("path", path), JsonField("sha256", sha256),
                 JsonField("challenge_module", challenge_module),
                 JsonField("solution_module", solution_module), JsonField("theorem_names", theorem_names),
                 JsonField("definition_names", definition_names),
                 JsonField("permitted_axioms", permitted_axioms))

  // Returns `theorem_names` followed by `definition_names`.
  [[nodiscard]] std::vector<std::string> list_targets() const;
};

// The 1-based, inclusive line range of a target declaration in the Challenge.
struct DeclarationLocation {
  std::string name;
  std::size_t first_line = 0;
  std::size_t last_line = 0;
  REFEREE_RECORD(JsonField("name", name), JsonField("first_line", first_line),
                 JsonField("last_line", last_line))
};

struct ChallengeFile {
  RelativePath path;
  Digest sha256;
  std::size_t line_count = 0;
  std::size_t byte_count = 0;
  std::vector<std::string> direct_imports;
  std::vector<DeclarationLocation> declarations;  // the targets that are named explicitly in the file
  REFEREE_RECORD(JsonField("path", path), JsonField("sha256", sha256), JsonField("lines", line_count),
                 JsonField("bytes", byte_count), JsonField("direct_imports", direct_imports),
                 JsonField("declarations", declarations))
};

// A package in lake-manifest.json.
struct ProjectDependency {
  std::string name;
  std::optional<std::string> path;  // set for a path dependency; the next two for a Git one
  std::optional<std::string> repository;
  std::optional<CommitId> revision;
  bool trusted = false;  // supplied by the operator, so the Challenge may import it
  REFEREE_RECORD(JsonField("name", name), JsonField("path", path), JsonField("repository", repository),
                 JsonField("revision", revision), JsonField("trusted", trusted))
};

// The licence file, with the SPDX identifiers from formalization.yaml and from the file's text.
struct LicenceFile {
  RelativePath path;
  Digest sha256;
  std::string declared_identifier;
  std::string detected_identifier;
  REFEREE_RECORD(JsonField("path", path), JsonField("sha256", sha256),
                 JsonField("declared_identifier", declared_identifier),
                 JsonField("detected_identifier", detected_identifier))
};

// The subject codes in formalization.yaml, for each classification scheme.
struct Classification {
  struct Subject {
    std::string code;
    REFEREE_RECORD(JsonField("code", code))
  };
  std::vector<Subject> arxiv;
  std::vector<Subject> msc2020;
  REFEREE_RECORD(JsonField("arxiv", arxiv), JsonField("msc2020", msc2020))
};

struct ProofReport {
  static constexpr std::string_view kFile = "proof.json";
  static constexpr std::string_view kJudgementFile = "lean/judgement.jsonl";
  static constexpr std::string_view kMethod = "local-single-kernel";

  std::string status;  // "pass" or "fail"
  std::string method{kMethod};
  std::string scope =
      "This is a local, single-kernel check: one machine, and Lean's own kernel alone. No second kernel has "
      "confirmed it, and it does not show that the statements mean what their authors say.";
  Instant checked_at;
  std::string lean_version;                   // the version that ran
  std::optional<std::string> lean_toolchain;  // contents of the lean-toolchain file
  bool toolchain_honoured = false;
  std::optional<std::string> minimum_lean_version;          // the minimum that was enforced
  std::optional<std::string> default_minimum_lean_version;  // before any override by the operator
  Comparator comparator;
  ChallengeFile challenge;
  PinnedFile solution;
  std::optional<PinnedFile> lakefile;
  std::optional<PinnedFile> formalization;
  std::optional<LicenceFile> license;
  std::optional<Classification> classification;
  std::vector<ProjectDependency> project_dependencies;
  std::vector<std::string> axioms;  // the axioms that the targets depend on
  ProofDiagnostics diagnostics;     // errors: the check passes only if this is empty
  ProofDiagnostics warnings;
  REFEREE_RECORD(JsonField("status", status), JsonField("method", method), JsonField("scope", scope),
                 JsonField("checked_at", checked_at), JsonField("lean_version", lean_version),
                 JsonField("lean_toolchain", lean_toolchain),
                 JsonField("toolchain_honoured", toolchain_honoured),
                 JsonField("minimum_lean_version", minimum_lean_version),
                 JsonField("default_minimum_lean_version", default_minimum_lean_version),
                 JsonField("comparator", comparator), JsonField("challenge", challenge),
                 JsonField("solution", solution), JsonField("lakefile", lakefile),
                 JsonField("formalization", formalization), JsonField("license", license),
                 JsonField("classification", classification),
                 JsonField("project_dependencies", project_dependencies), JsonField("axioms", axioms),
                 JsonField("diagnostics", diagnostics), JsonField("warnings", warnings))

  [[nodiscard]] bool is_passing() const { return status == "pass"; }
};

// Splits a Lean name at its dots and removes guillemets: `A.«b.c»` gives {"A", "b.c"}.
std::vector<std::string> split_lean_name(std::string_view name);

}  // namespace referee::proof
