// The layout of a database, and the index files that let a registration read a constant number of paths.
#pragma once

#include <functional>

#include "registry/entry/attempt.hpp"
#include "registry/entry/entry_fields.hpp"
#include "registry/entry/format.hpp"

namespace referee::registry {

inline constexpr auto kEntryDirectories = std::to_array<std::string_view>(
    {"entries", "scores", "renders", "evidence", "registrations", "signatures"});

inline std::string get_signature_path(std::string_view entry_name) {
  return fmt::format("signatures/{}.json", entry_name);
}

// Two submissions with equal identities are versions of one result.
struct ResultIdentity {
  std::string source_repository;
  std::optional<std::string> project_path;
  std::optional<std::string> comparator_config_path;
  REFEREE_RECORD(JsonField("source_repository", source_repository), JsonField("project_path", project_path),
                 JsonField("comparator_config_path", comparator_config_path))
  bool operator==(const ResultIdentity&) const = default;

  static ResultIdentity from_report(const ReportFields& report);
  static ResultIdentity from_entry(const EntryFields& entry);
  [[nodiscard]] std::string get_path() const;
};

// registrations/results/ID.json: the versions of one result.
struct ResultIndex {
  struct Version {
    std::string submission_id;
    std::string path;  // of the entry
    REFEREE_RECORD(JsonField("submission_id", submission_id), JsonField("path", path))
  };

  std::string id;
  std::string first_registered_on;
  JsonDocument<ResultIdentity> identity;
  std::vector<JsonDocument<Version>> versions;
  REFEREE_RECORD(JsonField("id", id), JsonField("first_registered_on", first_registered_on),
                 JsonField("identity", identity), JsonField("versions", versions))
};
using ResultDocument = JsonDocument<ResultIndex>;

// The database at one commit. Each file is read once.
class Database {
 public:
  using Reader = std::function<std::optional<std::string>(const RelativePath&)>;
  Database(CommitId commit, const EntryFormat& format, Reader reader)
      : commit(std::move(commit)), format(format), reader_(std::move(reader)) {}

  [[nodiscard]] const std::optional<std::string>& find_file(const std::string& path) const;
  // These three return a null document if the file does not exist.
  [[nodiscard]] Json read_document(const std::string& path) const;
  [[nodiscard]] EntryDocument read_entry(const std::string& path) const;
  [[nodiscard]] ResultDocument read_result(const SafeName& id) const;
  [[nodiscard]] int get_last_serial(std::string_view date) const;
  [[nodiscard]] int count_versions(const SafeName& id) const;

  const CommitId commit;
  const EntryFormat& format;

 private:
  Reader reader_;
  mutable std::map<std::string, std::optional<std::string>> file_cache_;
};

struct RegistrationCandidate {
  SubmissionId submission;
  ResultIdentity identity;
  CommitId commit;
  std::optional<SafeName> existing_id;
};

// Throws if `candidate` is already registered or is an invalid update. Returns the result that it updates, or
// a null document for a first version.
ResultDocument require_unregistered(const Database& database, const RegistrationCandidate& candidate);
// Returns whether the serial or version of `attempt` is the next one that `database` accepts.
bool is_next_identifier(const Database& database, const RegistrationAttempt& attempt);
int parse_serial(const SafeName& identifier);

// Returns the files under registrations/ that `entry` adds or changes.
FileMap build_index_files(const Database& database, const EntryDocument& entry);

}  // namespace referee::registry
