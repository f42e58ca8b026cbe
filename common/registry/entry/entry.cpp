#include "registry/entry/entry.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"

#include "review/answers.hpp"

namespace referee::registry {
namespace {

struct PinnedDependency {
  std::string repository;
  CommitId revision;
  REFEREE_RECORD(JsonField("repository", repository), JsonField("revision", revision))
};

// Adds `contents` to `database` under `directory`/TREE_HASH/, and returns the entry's fields that locate it.
// A manifest in `contents` replaces the generated one.
Json add_bundle(FileMap& database, const std::string& directory, const FileMap& contents,
                std::string_view kind) {
  const TreeManifest manifest(contents, kind);
  const std::string path = fmt::format("{}/{}/", directory, manifest.tree_sha256);
  database[path + manifest.name] = write_json(manifest.document);
  for (const auto& [name, bytes] : contents) database[path + name] = bytes;
  return Json::make_object(
      {{fmt::format("{}_path", kind), path}, {fmt::format("{}_tree_sha256", kind), manifest.tree_sha256}});
}

// Lists every finding as a warning, so that the list does not reveal their severities.
Json summarize_review(const ReviewDocument& review, const std::string& public_bytes) {
  constexpr std::size_t kMaxWarnings = 100;
  constexpr std::size_t kMaxWarningLength = 2000;
  std::vector<std::string> warnings;
  for (const auto& check : review->checks) {
    for (const auto& finding : check.findings) warnings.push_back(finding.message);
  }
  for (const auto& warning : review->warnings) {
    if (!std::ranges::contains(warnings, warning)) warnings.push_back(warning);
  }
  warnings.resize(std::min(warnings.size(), kMaxWarnings));
  for (auto& warning : warnings) {
    if (truncate_utf8(warning, kMaxWarningLength) != warning)
      warning = truncate_utf8(warning, kMaxWarningLength - 1);
  }
  return merge_objects(
      review.select(&ReviewFields::reviewed_at, &ReviewFields::policy_commit, &ReviewFields::outcome,
                    &ReviewFields::reviewer_models),
      Json::make_object({{"warnings", to_json(warnings)},
                         {"report", Json::make_object({{"sha256", compute_sha256(public_bytes)}})}}));
}

Json describe_preservation(const Profile& profile, const EntryFormat& format,
                           const RegistrationAttempt& attempt) {
  Json rows = Json::make_array();
  const auto archived_sources = attempt.archived_sources.value_or(std::vector<ArchivedSource>{});
  for (const auto& archived : archived_sources) {
    rows.push_back(Json::make_object({{"source_repository", archived.source_repository},
                                      {"commit", archived.commit},
                                      {"ref", archived.ref},
                                      {std::string(format.archive_key), archived.archive}}));
  }
  Json preservation =
      Json::make_object({{"archived_at", attempt.registered_at.str()}, {"repositories", rows}});
  if (format.has_archive_owner) preservation.set("archive_owner", to_json(profile.github.archive_owner));
  return preservation;
}

}  // namespace

std::vector<Source> list_sources_to_archive(const ReportFields& report, bool is_stored) {
  std::map<std::pair<std::string, std::string>, Source> sources;
  const auto add_source = [&](const SourceRef& ref, bool is_in_state) {
    sources.try_emplace({fold_case(ref.repository), ref.commit.str()}, Source{ref, is_in_state});
  };
  add_source(from_json<SourceRef>(report.source.get_json(), "the report's `source`"), is_stored);
  for (const auto& dependency : report.project_dependencies) {
    if (dependency->path) continue;
    const auto pinned =
        from_json<PinnedDependency>(dependency.get_json(), "the dependency " + dependency->name);
    add_source({pinned.repository, pinned.revision}, false);
  }
  if (const Json& wrapped = report.provenance->substantive_formalization; !wrapped.is_null())
    add_source(from_json<SourceRef>(wrapped, "the report's `substantive_formalization`"), false);
  return sources | std::views::values | std::ranges::to<std::vector>();
}

FileMap build_entry(const Profile& profile, const Database& database, const RegistrationAttempt& attempt,
                    const EntryInputs& inputs) {
  const Json identifier = Json::make_object({{"id", attempt.id}, {"version", attempt.version}});
  const Json header = merge_objects(identifier, Json::make_object({{"schema_version", 1}}));
  Json preservation = describe_preservation(profile, database.format, attempt);
  const std::string receipt = write_json(merge_objects(header, preservation));
  preservation.set("receipt_sha256", compute_sha256(receipt));
  const std::string review = write_json(review::make_public_review(inputs.review.get_json()));

  FileMap files;
  Json render = add_bundle(files, "renders/" + attempt.get_entry_name(),
                           select_files_under(inputs.render, "bundle/"), "artifact");
  render.set("entrypoint", inputs.render_entrypoint);
  Json verification = add_bundle(files, "evidence/" + attempt.get_entry_name(),
                                 {{std::string(review::MechanicalReport::kFile), inputs.mechanical_report},
                                  {std::string(review::VerificationRun::kFile), inputs.workflow_run},
                                  {std::string(review::Review::kFile), review},
                                  {std::string(kArchiveReceiptFile), receipt}},
                                 "evidence");
  verification.set("verified_at", inputs.report->checked_at);
  verification.set("mechanical_report_sha256", compute_sha256(inputs.mechanical_report));
  const Json common_fields =
      Json::make_object({{"status", "registered"},
                         {"first_registered_on", attempt.first_registered_on},
                         {"registered_at", attempt.registered_at.str()},
                         {"submission", inputs.report->submission.select(&SubmissionFields::submission_id,
                                                                         &SubmissionFields::authorization)},
                         {"verification", verification},
                         {"review", summarize_review(inputs.review, review)},
                         {std::string(database.format.render_key), render},
                         {"preservation", preservation}});
  const EntryDocument entry(
      merge_objects(merge_objects(identifier, common_fields), database.format.make_fields(inputs)));
  files[attempt.get_entry_path().str()] = write_json(entry.get_json());
  if (!database.format.scores_schema.empty())
    files[fmt::format("scores/{}.json", attempt.get_entry_name())] = write_json(
        merge_objects(header, inputs.review.select(&ReviewFields::reviewed_at, &ReviewFields::policy_commit,
                                                   &ReviewFields::scores)));
  files.merge(build_index_files(database, entry));
  return files;
}

}  // namespace referee::registry
