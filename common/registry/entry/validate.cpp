#include "registry/entry/validate.hpp"

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "core/schema/schema.hpp"
#include "provenance/packet/statement.hpp"
#include "registry/entry/entry.hpp"
#include "review/answers.hpp"

namespace referee::registry {
namespace {

void require_valid_addition(bool condition, std::string_view summary) {
  if (!condition)
    throw make_setup_error("registration.invalid", std::string(summary),
                           "correct the source or the database's schema, whichever is at fault; after an "
                           "upgrade, run `referee migrate`");
}

struct RenderFields {
  std::string entrypoint;
  REFEREE_RECORD(JsonField("entrypoint", entrypoint))
};

Json select_source(const JsonDocument<SourceFields>& source) {
  return source.select(&SourceFields::repository, &SourceFields::commit);
}

// Removes each file from the change as it is checked. A file that remains is a violation.
class AdditionValidator {
 public:
  AdditionValidator(const Database& before, FileMap files)
      : before_(before), remaining_files_(std::move(files)) {}

  void check_files() {
    const FileMap entries = select_files_under(remaining_files_, "entries/");
    require_valid_addition(entries.size() == 1,
                           fmt::format("a registration adds one record, not {}", entries.size()));
    entry_ =
        EntryDocument(extract_document("entries/" + entries.begin()->first, before_.format.entry_schema));
    const RegistrationAttempt attempt{.id = from_json<SafeName>(entry_->id, "the record's id"),
                                      .version = from_json<int>(entry_->version, "the record's version"),
                                      .first_registered_on = entry_->first_registered_on};
    entry_name_ = attempt.get_entry_name();
    require_valid_addition(
        entries.contains(entry_name_ + ".json") && !before_.find_file(attempt.get_entry_path().str()),
        fmt::format("the record {} is misnamed, or replaces another", entry_name_));
    check_identifier(attempt);
    if (const std::string path = get_signature_path(entry_name_); remaining_files_.contains(path))
      require_valid_addition(provenance::get_signed_subjects(parse_json(extract_file(path), path),
                                                             provenance::SignedSubjectKind::record) ==
                                 provenance::DigestMap{{attempt.get_entry_path().str(),
                                                        compute_sha256(entries.begin()->second)}},
                             fmt::format("{} is not a signature of this record", path));
    for (const auto& [path, bytes] : build_index_files(before_, entry_))
      require_valid_addition(parse_json(extract_file(path), path) == parse_json(bytes, path),
                             fmt::format("{} does not follow from the record", path));
    if (!before_.format.scores_schema.empty()) check_scores();
    const JsonDocument<RenderFields> render(entry_.get_json()[before_.format.render_key]);
    require_valid_addition(
        extract_bundle("renders", render.get_json(), "artifact").contains(render->entrypoint),
        fmt::format("the render lacks its entrypoint `{}`", render->entrypoint));
    check_evidence(extract_bundle("evidence", entry_->verification.get_json(), "evidence"));
    require_valid_addition(
        remaining_files_.empty(),
        fmt::format("the change also touches {}", format_truncated_list(get_keys(remaining_files_))));
  }

 private:
  std::string extract_file(const std::string& path) {
    auto file = remaining_files_.extract(path);
    require_valid_addition(!file.empty(), fmt::format("the change lacks {}", path));
    return std::move(file.mapped());
  }

  Json extract_document(const std::string& path, std::string_view schema) {
    Json document = parse_json(extract_file(path), path);
    require_valid_addition(before_.find_file(std::string(schema)).has_value(),
                           fmt::format("the database has no {}", schema));
    const auto violation =
        find_schema_violation(document, before_.read_document(std::string(schema)), schema);
    require_valid_addition(!violation,
                           fmt::format("{} does not fit {}: {}", path, schema, violation.value_or("")));
    return document;
  }

  void check_scores() {
    const std::string path = fmt::format("scores/{}.json", entry_name_);
    const Json scores = extract_document(path, before_.format.scores_schema);
    const auto are_equal = [&](const Json& expected, auto... members) {
      return select_fields(scores, members...) == select_fields(expected, members...);
    };
    require_valid_addition(
        are_equal(entry_.get_json(), &EntryFields::id, &EntryFields::version) &&
            are_equal(entry_->review.get_json(), &ReviewFields::reviewed_at, &ReviewFields::policy_commit),
        fmt::format("{} does not contain the scores of the record's review", path));
  }

  // `fields` has the keys KIND_path and KIND_tree_sha256.
  FileMap extract_bundle(std::string_view directory, const Json& fields, std::string_view kind) {
    const std::string& path = fields[fmt::format("{}_path", kind)].get_string();
    FileMap bundle = select_files_under(remaining_files_, path);
    const TreeManifest manifest(bundle, kind);
    require_valid_addition(
        path == fmt::format("{}/{}/{}/", directory, entry_name_, manifest.tree_sha256) &&
            fields[fmt::format("{}_tree_sha256", kind)] == manifest.tree_sha256 &&
            parse_json(extract_file(path + manifest.name), manifest.name) == manifest.document,
        fmt::format("the files under {}/{} are not those of their manifest and tree hash", directory,
                    entry_name_));
    for (const auto& name : get_keys(bundle)) remaining_files_.erase(path + name);
    return bundle;
  }

  void check_identifier(const RegistrationAttempt& attempt) const {
    const std::string& date = attempt.first_registered_on;
    const bool is_dated = attempt.version == 1 ? entry_->registered_at.starts_with(date)
                                               : before_.read_result(attempt.id)->first_registered_on == date;
    require_valid_addition(is_dated && attempt.id.str().contains("-" + date + "-"),
                           fmt::format("the dates of {} disagree", entry_name_));
    require_valid_addition(is_next_identifier(before_, attempt),
                           fmt::format("{} is not the next serial or version", entry_name_));
    require_valid_addition(entry_->title.find_first_of("\r\n") == std::string::npos,
                           fmt::format("the `title` of {} is more than one line", entry_name_));
  }

  void check_evidence(FileMap evidence) const {
    constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20;
    constexpr std::size_t kMaxTotalBytes = std::size_t{24} << 20;
    std::size_t total_bytes = 0;
    for (const auto& [name, bytes] : evidence)
      require_valid_addition(
          bytes.size() <= kMaxFileBytes && (total_bytes += bytes.size()) <= kMaxTotalBytes,
          fmt::format("the evidence file {} ({}) exceeds the limit of 16 MiB per file or 24 MiB in total",
                      name, format_bytes(bytes.size())));
    const auto parse_cited_file = [&](std::string_view name, const std::string& digest) {
      const std::string& bytes = evidence[std::string(name)];
      require_valid_addition(digest == compute_sha256(bytes).str(),
                             fmt::format("the evidence's {} is not the one that the record cites", name));
      return parse_json(bytes, name);
    };
    const ReportDocument report(
        parse_cited_file(review::MechanicalReport::kFile, entry_->verification->mechanical_report_sha256));
    const ReviewDocument review(parse_cited_file(review::Review::kFile, entry_->review->report.sha256));
    const auto receipt = read_lenient<EntryFields::Preservation>(
        parse_cited_file(kArchiveReceiptFile, entry_->preservation.receipt_sha256));
    const Json source = select_source(entry_->source);
    const auto& submission_id = entry_->submission.submission_id;
    require_valid_addition(
        select_source(report->source) == source && report->submission->submission_id == submission_id &&
            review->source == source && review->submission_id == submission_id &&
            review->outcome == get_enum_name(review::ReviewOutcome::neutral),
        fmt::format("the report and the review are not a passing pair for the source and submission of {}",
                    entry_name_));
    require_valid_addition(
        review::make_public_review(review.get_json()) == review.get_json(),
        fmt::format("the published review of {} contains a score, a severity or a private note",
                    entry_name_));
    require_valid_addition(
        receipt.repositories == entry_->preservation.repositories,
        fmt::format("`repositories` in {} differs from that in {}", kArchiveReceiptFile, entry_name_));
  }

  const Database& before_;
  FileMap remaining_files_;
  EntryDocument entry_;
  std::string entry_name_;
};

}  // namespace

void check_addition(const Database& before, const FileMap& files) {
  AdditionValidator(before, files).check_files();
}

}  // namespace referee::registry
