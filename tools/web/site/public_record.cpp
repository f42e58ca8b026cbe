#include "public_record.hpp"

#include <ranges>

#include "core/json/or_empty.hpp"

namespace referee {
namespace {

struct PublishedEntry {
  struct Author {
    std::string name;
    REFEREE_RECORD(JsonField("name", name))
  };
  struct Source {
    std::string repository;
    std::string commit;
    REFEREE_RECORD(JsonField("repository", repository), JsonField("commit", commit))
  };
  struct Review {
    OrEmpty<std::vector<std::string>> reviewer_models;
    OrEmpty<std::vector<std::string>> warnings;
    REFEREE_RECORD(JsonField("reviewer_models", reviewer_models), JsonField("warnings", warnings))
  };
  struct Verification {
    std::optional<std::string> verdict;  // absent in Palomar's format, whose entries are all passing proofs
    std::string evidence_directory;
    REFEREE_RECORD(JsonField("verdict", verdict), JsonField("evidence_path", evidence_directory))
  };

  SafeName id;
  int version = 0;
  Instant registered_at;
  std::string title;
  std::optional<std::string> abstract;
  OrEmpty<std::vector<Author>> authors;
  Source source;
  Review review;
  Verification verification;
  REFEREE_RECORD(JsonField("id", id), JsonField("version", version),
                 JsonField("registered_at", registered_at), JsonField("title", title),
                 JsonField("abstract", abstract), JsonField("authors", authors), JsonField("source", source),
                 JsonField("review", review), JsonField("verification", verification))
};

struct PublishedRender {
  std::string directory;
  std::string entrypoint;
  REFEREE_RECORD(JsonField("artifact_path", directory), JsonField("entrypoint", entrypoint))
};

}  // namespace

PublicRecord parse_public_record(const Json& entry, std::string_view render_key, std::string_view origin) {
  const auto fields = from_json<PublishedEntry>(entry, origin);
  const auto render =
      from_json<PublishedRender>(entry[render_key], fmt::format("`{}` of {}", render_key, origin));
  const std::string verdict = fields.verification.verdict.value_or("pass");
  return {.id = fields.id,
          .version = fields.version,
          .registered_at = fields.registered_at,
          .title = fields.title,
          .abstract = fields.abstract.value_or(""),
          .authors = fields.authors | std::views::transform(&PublishedEntry::Author::name) |
                     std::ranges::to<std::vector>(),
          .source_repository = fields.source.repository,
          .source_commit = fields.source.commit,
          .reviewer_models = fields.review.reviewer_models,
          .review_warnings = fields.review.warnings,
          .verdict = verdict == "pass" ? "proved" : verdict,
          .render_directory = render.directory,
          .render_entrypoint = render.entrypoint,
          .evidence_directory = fields.verification.evidence_directory};
}

}  // namespace referee
