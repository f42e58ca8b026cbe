#include "registry/entry/database.hpp"

#include <cstdlib>

#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"

namespace referee::registry {
namespace {

constexpr int kIndexVersion = 2;
constexpr std::size_t kMaxVersions = 500;

// registrations/days/DATE.json
struct DayIndex {
  Json date;
  int last_serial = 0;
  REFEREE_RECORD(JsonField("date", date), JsonField("last_serial", last_serial))
};

// registrations/identities/DIGEST.json
struct IdentityIndex {
  ResultIdentity identity;
  std::string registration_id;
  REFEREE_RECORD(JsonField("identity", identity), JsonField("registration_id", registration_id))
};

// registrations/submissions/ID.json
struct SubmissionIndex {
  std::string submission_id;
  std::string id;
  Json version;
  std::string entry_path;
  REFEREE_RECORD(JsonField("submission_id", submission_id), JsonField("id", id),
                 JsonField("version", version), JsonField("entry_path", entry_path))
};

std::string get_day_path(std::string_view date) { return fmt::format("registrations/days/{}.json", date); }
std::string get_result_path(const SafeName& id) { return fmt::format("registrations/results/{}.json", id); }
std::string get_binding_path(const SubmissionId& id) {
  return fmt::format("registrations/submissions/{}.json", id);
}

ResultIdentity make_identity(const SourceFields& source, const std::string& comparator_config_path) {
  const auto to_optional = [](const std::string& path) {
    return path.empty() ? std::nullopt : std::optional(path);
  };
  return {fold_case(source.repository), to_optional(source.project_path),
          to_optional(comparator_config_path)};
}

Error make_duplicate_error(std::string summary, std::string next_action) {
  return make_input_error("registration.duplicate", std::move(summary), std::move(next_action));
}

// Returns the item of `versions` for `entry`, which repeats the fields that a listing shows.
JsonDocument<ResultIndex::Version> make_version_item(const EntryDocument& entry,
                                                     const SubmissionId& submission_id,
                                                     const std::string& entry_path) {
  Json item = to_json(ResultIndex::Version{.submission_id = submission_id.str(), .path = entry_path});
  const Json repeated =
      entry.select(&EntryFields::version, &EntryFields::registered_at, &EntryFields::title,
                   &EntryFields::status, &EntryFields::abstract, &EntryFields::classification);
  for (const auto& [key, value] : repeated.get_members()) {
    if (!value.is_null()) item.set(key, value);
  }
  return JsonDocument<ResultIndex::Version>(std::move(item));
}

}  // namespace

const std::optional<std::string>& Database::find_file(const std::string& path) const {
  if (!file_cache_.contains(path)) file_cache_.emplace(path, reader_(RelativePath(path)));
  return file_cache_.at(path);
}

Json Database::read_document(const std::string& path) const {
  const auto& text = find_file(path);
  return text ? parse_json(*text, path) : Json();
}

EntryDocument Database::read_entry(const std::string& path) const {
  return EntryDocument(read_document(path));
}

ResultDocument Database::read_result(const SafeName& id) const {
  return ResultDocument(read_document(get_result_path(id)));
}

int Database::get_last_serial(std::string_view date) const {
  const std::string path = get_day_path(date);
  return find_file(path) ? from_json<DayIndex>(read_document(path), path).last_serial : 0;
}

int Database::count_versions(const SafeName& id) const {
  return static_cast<int>(read_result(id)->versions.size());
}

ResultIdentity ResultIdentity::from_report(const ReportFields& report) {
  return make_identity(*report.source, report.comparator->path);
}
ResultIdentity ResultIdentity::from_entry(const EntryFields& entry) {
  return make_identity(*entry.source, entry.formalization->comparator_config_path);
}

std::string ResultIdentity::get_path() const {
  return fmt::format("registrations/identities/{}.json",
                     compute_sha256(source_repository + '\0' + project_path.value_or("") + '\0' +
                                    comparator_config_path.value_or("")));
}

int parse_serial(const SafeName& identifier) {
  return static_cast<int>(
      std::strtol(identifier.str().c_str() + identifier.str().rfind('-') + 1, nullptr, 10));
}

ResultDocument require_unregistered(const Database& database, const RegistrationCandidate& candidate) {
  const JsonDocument<SubmissionIndex> binding(database.read_document(get_binding_path(candidate.submission)));
  if (!binding.is_null())
    throw make_duplicate_error(
        fmt::format("submission {} is already in the database as {}", candidate.submission, binding->id),
        "run `referee finalize`");
  if (!candidate.existing_id) {
    const JsonDocument<IdentityIndex> existing(database.read_document(candidate.identity.get_path()));
    if (existing.is_null()) return {};
    throw make_duplicate_error(
        fmt::format("this source is already registered as {}", existing->registration_id),
        "withdraw this submission; a new version is submitted as an update");
  }
  const SafeName& id = *candidate.existing_id;
  const auto make_update_error = [&](std::string_view reason) {
    return make_input_error("registration.bad_update",
                            fmt::format("this cannot be a new version of {}: {}", id, reason),
                            "submit it as a separate result");
  };
  ResultDocument result = database.read_result(id);
  if (result.is_null()) throw make_update_error("there is no such result");
  if (from_json<ResultIdentity>(result->identity.get_json(), get_result_path(id)) != candidate.identity)
    throw make_update_error("that result has another repository, project path or comparator configuration");
  if (result->versions.size() >= kMaxVersions)
    throw make_update_error(fmt::format("it has the {} versions that a result may have", kMaxVersions));
  for (const auto& version : result->versions) {
    if (database.read_entry(version->path)->source->commit == candidate.commit.str())
      throw make_duplicate_error(
          fmt::format("commit {} is already registered as {}", candidate.commit, version->path),
          "submit a changed source");
  }
  return result;
}

bool is_next_identifier(const Database& database, const RegistrationAttempt& attempt) {
  if (attempt.version > 1) return attempt.version == database.count_versions(attempt.id) + 1;
  const int step = parse_serial(attempt.id) - database.get_last_serial(attempt.first_registered_on);
  return step == 1 || (step > 1 && database.format.allows_serial_gaps);
}

FileMap build_index_files(const Database& database, const EntryDocument& entry) {
  const auto id = from_json<SafeName>(entry->id, "the record's id");
  const bool is_first = entry->version == 1;
  const RegistrationCandidate candidate{
      from_json<SubmissionId>(to_json(entry->submission.submission_id), "the record's submission"),
      ResultIdentity::from_entry(*entry), from_json<CommitId>(entry->source->commit, "the record's commit"),
      is_first ? std::nullopt : std::optional(id)};
  ResultDocument result = require_unregistered(database, candidate);
  FileMap files;
  const auto add_index = [&](const std::string& path, const auto& index) {
    Json document = to_json(index);
    document.set("schema_version", kIndexVersion);
    files[path] = write_json(document);
  };
  if (is_first) {
    result.set(&ResultIndex::id, entry->id);
    result.set(&ResultIndex::first_registered_on, entry->first_registered_on);
    result.set(&ResultIndex::identity, JsonDocument<ResultIdentity>(to_json(candidate.identity)));
    add_index(get_day_path(entry->first_registered_on),
              DayIndex{.date = entry->first_registered_on, .last_serial = parse_serial(id)});
    add_index(candidate.identity.get_path(),
              IdentityIndex{.identity = candidate.identity, .registration_id = entry->id});
  }
  const std::string entry_path =
      fmt::format("entries/{}-v{}.json", id, entry->version.get_integer().value_or(0));
  auto versions = result->versions;
  versions.push_back(make_version_item(entry, candidate.submission, entry_path));
  result.set(&ResultIndex::versions, versions);
  add_index(get_result_path(id), result);
  add_index(get_binding_path(candidate.submission),
            SubmissionIndex{.submission_id = candidate.submission.str(),
                            .id = entry->id,
                            .version = entry->version,
                            .entry_path = entry_path});
  return files;
}

}  // namespace referee::registry
