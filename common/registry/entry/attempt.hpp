// One attempt to register a submission: the identifier that it reserved, and its publication stage.
#pragma once

#include <algorithm>

#include "core/base/instant.hpp"
#include "registry/profile/repository.hpp"

namespace referee::registry {

// From `started` on, the identifier may be public, and is replaced only with an operator's authorization.
enum class PublicationStage : std::uint8_t { reserved, started, published, merging, registered };
REFEREE_ENUM(PublicationStage, "reserved", "publication-started", "published", "merging", "registered")

struct RegistrationAttempt {
  static constexpr int kVersion = 3;

  int schema_version = kVersion;
  SafeName id;
  int version = 1;
  std::string first_registered_on;
  Instant registered_at;
  Digest review_sha256;
  std::string source_repository;
  CommitId source_commit;
  std::optional<std::string> existing_id;
  // Schema version 2 has none of the following fields.
  std::optional<PublicationStage> publication;
  std::optional<Digest> mechanical_report_sha256;
  std::optional<std::vector<ArchivedSource>> archived_sources;
  std::optional<Digest> entry_sha256;
  std::optional<Digest> change_sha256;  // of every path and blob that was validated
  std::optional<Instant> replaceable_since;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("id", id),
                 JsonField("version", version), JsonField("first_registered_on", first_registered_on),
                 JsonField("registered_at", registered_at), JsonField("review_sha256", review_sha256),
                 JsonField("source_repository", source_repository), JsonField("source_commit", source_commit),
                 JsonField("existing_id", existing_id), JsonField("publication", publication),
                 JsonField("mechanical_report_sha256", mechanical_report_sha256),
                 JsonField("preserved", archived_sources), JsonField("entry_sha256", entry_sha256),
                 JsonField("change_sha256", change_sha256), JsonField("replaceable_since", replaceable_since))

  // An attempt of schema version 2 records no stage, so its identifier is assumed to be public.
  [[nodiscard]] PublicationStage get_stage() const { return publication.value_or(PublicationStage::started); }
  void advance_to(PublicationStage stage) {
    publication = std::max(get_stage(), stage);
    schema_version = kVersion;
  }
  [[nodiscard]] bool is_same_as(const RegistrationAttempt& other) const {
    return id == other.id && version == other.version && registered_at == other.registered_at &&
           review_sha256 == other.review_sha256;
  }

  [[nodiscard]] std::string get_entry_name() const { return fmt::format("{}-v{}", id, version); }
  [[nodiscard]] RelativePath get_entry_path() const {
    return RelativePath(fmt::format("entries/{}.json", get_entry_name()));
  }
  [[nodiscard]] std::string get_branch_name(const SubmissionId& submission) const {
    return fmt::format("submission-{}-v{}", submission, version);
  }
  [[nodiscard]] std::string get_commit_subject() const { return fmt::format("Add {} v{}", id, version); }
};

}  // namespace referee::registry
