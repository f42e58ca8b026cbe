#include "registry/entry/proof_fields.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::registry {
namespace {

struct AuthorFields {
  Json name;
  Json full_name;
  Json github;
  Json orcid;
  REFEREE_RECORD(JsonField("name", name), JsonField("full_name", full_name), JsonField("github", github),
                 JsonField("orcid", orcid))
};

bool is_blank(const Json& value) { return value.is_null() || value == "" || value == Json::make_array(); }

// Returns nullopt if `value` is blank. A value that is not a string is serialized.
std::optional<std::string> to_optional_text(const Json& value) {
  if (is_blank(value)) return std::nullopt;
  return value.get_if<std::string>() != nullptr ? value.get_string() : write_json(value, JsonLayout::line);
}

// Falls back to the maintainers, and never to the submitter, who did not consent to being named.
Json list_authors(const ProofMetadata& metadata, const ReportFields& report) {
  const Json& declared = is_blank(metadata.project.authors) ? metadata.authors : metadata.project.authors;
  const Json::Array& people =
      declared.get_items().empty() ? report.provenance->responsible_maintainers : declared.get_items();
  Json authors = Json::make_array();
  for (const Json& person : people) {
    const auto fields = person.get_if<std::string>() != nullptr ? AuthorFields{.name = person}
                                                                : read_lenient<AuthorFields>(person);
    const auto name =
        to_optional_text(fields.name).or_else([&] { return to_optional_text(fields.full_name); });
    if (!name) continue;
    Json author;
    set_field(author, &AuthorFields::name, *name);
    if (const auto login = to_optional_text(fields.github))
      set_field(author, &AuthorFields::github, login->substr(login->starts_with('@') ? 1 : 0));
    if (const auto orcid = to_optional_text(fields.orcid)) set_field(author, &AuthorFields::orcid, *orcid);
    authors.push_back(author);
  }
  require_valid_metadata(!authors.get_items().empty(), "formalization.yaml names no author or maintainer");
  return authors;
}

void require_verified_codes(std::string_view scheme, const std::vector<Json>& declared,
                            const std::vector<ReportFields::Subject>& verified) {
  require_valid_metadata(std::ranges::equal(declared, verified, {}, {}, &ReportFields::Subject::code),
                         fmt::format("`classification.{}` is not what was verified", scheme));
}

Json describe_formalization(const ReportFields& report) {
  Json dependencies = Json::make_array();
  for (const auto& dependency : report.project_dependencies) {
    dependencies.push_back(dependency.select(&ReportedDependency::name, &ReportedDependency::path,
                                             &ReportedDependency::repository, &ReportedDependency::revision));
  }
  return merge_objects(
      report.comparator.select(&ReportedComparator::theorem_names, &ReportedComparator::definition_names,
                               &ReportedComparator::permitted_axioms),
      Json::make_object({{"lean_toolchain", report.lean_toolchain},
                         {"challenge_path", report.challenge.path},
                         {"solution_path", report.solution.path},
                         {"comparator_config_path", report.comparator->path},
                         {"formalization_metadata_path", report.formalization.path},
                         {"lakefile_path", report.lakefile.path},
                         {"project_dependencies", dependencies}}));
}

}  // namespace

void require_valid_metadata(bool condition, std::string_view reason) {
  if (!condition)
    throw make_input_error("registration.bad_metadata", fmt::format("no record can be made: {}", reason),
                           "correct it and submit a new commit");
}

std::optional<std::string> find_declared_title(const ProofMetadata& metadata) {
  return to_optional_text(metadata.project.title).or_else([&] {
    return to_optional_text(metadata.result.title);
  });
}

Json make_proof_description(const EntryInputs& inputs) {
  const ProofMetadata& metadata = inputs.metadata;
  const std::string_view abstract = trim(metadata.project.description);
  require_valid_metadata(!abstract.empty(), "formalization.yaml has no `project.description`");
  const Json authors = list_authors(metadata, *inputs.report);
  require_verified_codes("arxiv", metadata.classification.arxiv, inputs.report->classification.arxiv);
  require_verified_codes("msc2020", metadata.classification.msc2020, inputs.report->classification.msc2020);
  return Json::make_object({{"abstract", abstract},
                            {"authors", authors},
                            {"classification", to_json(metadata.classification)},
                            {"formalization", describe_formalization(*inputs.report)}});
}

}  // namespace referee::registry
