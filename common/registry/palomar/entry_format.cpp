#include "registry/palomar/entry_format.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "registry/entry/proof_fields.hpp"
#include "registry/palomar/render.hpp"
#include "registry/palomar/report.hpp"

namespace referee::registry {
namespace {

// The fields of workflow-run.json that an entry repeats.
struct RunFields {
  Json repository;
  Json run_id;
  Json workflow_path;
  Json workflow_url;
  Json workflow_commit;
  Json run_attempt;
  REFEREE_RECORD(JsonField("repository", repository), JsonField("run_id", run_id),
                 JsonField("workflow_path", workflow_path), JsonField("workflow_url", workflow_url),
                 JsonField("workflow_commit", workflow_commit), JsonField("run_attempt", run_attempt))
};

// Removes private fields and unknown endorsements, and maps unknown relationships to `other`.
void make_source_public(JsonDocument<PalomarCitation>& source) {
  constexpr auto kRelationships =
      std::to_array<std::string_view>({"formalizes", "adapts", "independently-proves", "background"});
  constexpr auto kEndorsements = std::to_array<std::string_view>(
      {"participated", "endorsed", "no-response", "not-contacted", "declined", "n/a"});
  source.erase(&PalomarCitation::note);
  source.erase(&PalomarCitation::author_contacted);
  if (!std::ranges::contains(kEndorsements, source->author_endorsement))
    source.erase(&PalomarCitation::author_endorsement);
  if (!source->relationship.empty() && !std::ranges::contains(kRelationships, source->relationship))
    source.set(&PalomarCitation::relationship, "other");
}

Json make_public_provenance(JsonDocument<PalomarProvenance> provenance) {
  constexpr auto kRelationships =
      std::to_array<std::string_view>({"builds-on", "adapts", "independent", "supersedes"});
  for (const auto& [field, is_declared] : provenance->declared.get_members())
    require_valid_metadata(is_declared == true, fmt::format("formalization.yaml does not declare {}", field));
  for (const auto member : {&PalomarProvenance::result_origin, &PalomarProvenance::repository_role})
    require_valid_metadata((*provenance).*member != "unspecified",
                           fmt::format("{} is unspecified", get_json_key(member)));
  provenance.erase(&PalomarProvenance::declared);

  auto sources = provenance->mathematical_sources;
  std::ranges::for_each(sources, make_source_public);
  provenance.set(&PalomarProvenance::mathematical_sources, sources);

  auto formalizations = provenance->related_formalizations;
  for (auto& formalization : formalizations) {
    if (!formalization.get_json().get_members().empty() &&
        !std::ranges::contains(kRelationships, formalization->relationship))
      formalization.set(&PalomarCitation::relationship, "other");
  }
  provenance.set(&PalomarProvenance::related_formalizations, formalizations);
  return provenance.get_json();
}

Json describe_trust(const PalomarChallenge& challenge) {
  constexpr int kPreferredMaxLines = 300;
  constexpr int kPreferredMaxBytes = 32 << 10;
  const std::map<std::string, std::string> qualified_libraries{{"leanprover/cslib", "CSLib"},
                                                               {"taucetiproject/tauceti", "Tau Ceti"}};
  std::set<std::string> imports;
  Json dependencies = Json::make_array();
  for (const auto& dependency : challenge.dependencies) {
    dependencies.push_back(dependency.select(&PalomarDependency::repository, &PalomarDependency::provenance));
    const auto library = qualified_libraries.find(to_lower(dependency->repository));
    if (library != qualified_libraries.end() && challenge.trust_level == "qualified")
      imports.insert("Challenge imports " + library->second);
  }
  Json::Array reasons(imports.begin(), imports.end());
  if (challenge.line_count.get_integer() > kPreferredMaxLines ||
      challenge.byte_count.get_integer() > kPreferredMaxBytes)
    reasons.emplace_back("Challenge exceeds the preferred audit surface");
  return Json::make_object({{"level", challenge.trust_level},
                            {"challenge_lines", challenge.line_count},
                            {"challenge_bytes", challenge.byte_count},
                            {"challenge_imports", challenge.direct_imports},
                            {"challenge_dependencies", dependencies},
                            {"reasons", reasons}});
}

Json describe_verification(const ReportDocument& report, const JsonDocument<RunFields>& run) {
  return merge_objects(
      merge_objects(run.select(&RunFields::repository, &RunFields::run_id, &RunFields::workflow_path,
                               &RunFields::workflow_url, &RunFields::workflow_commit),
                    select_tool_commits(report)),
      Json::make_object({{"workflow_run_attempt", run->run_attempt},
                         {"challenge_sha256", to_json(report->challenge.sha256)},
                         {"solution_sha256", to_json(report->solution.sha256)}}));
}

Json make_palomar_fields(const EntryInputs& inputs) {
  const auto report = read_lenient<PalomarReport>(inputs.report.get_json());
  const Json description = make_proof_description(inputs);
  const auto render = inputs.render.find(PalomarRenderManifest::kFile);
  require_valid_metadata(
      render != inputs.render.end(),
      fmt::format("the render has no {} from Palomar's renderer", PalomarRenderManifest::kFile));
  Json source = select_fields(inputs.report->source.get_json(), &PalomarSource::repository,
                              &PalomarSource::repository_url, &PalomarSource::commit,
                              &PalomarSource::tree_url, &PalomarSource::project_path);
  source.set("license", inputs.report->license.get_json());
  const Json provenance = make_public_provenance(report.provenance);
  const JsonDocument<RunFields> run(parse_json(inputs.workflow_run, review::VerificationRun::kFile));
  const Json render_fields =
      select_fields(parse_json(render->second, render->first), &PalomarRenderManifest::format,
                    &PalomarRenderManifest::verso_commit, &PalomarRenderManifest::renderer_commit,
                    &PalomarRenderManifest::landrun_commit, &PalomarRenderManifest::rendered_at);
  return merge_objects(
      description,
      Json::make_object({{"schema_version", 3},
                         {"title", find_declared_title(inputs.metadata).value_or(inputs.fallback_title)},
                         {"provenance", provenance},
                         {"source", source},
                         {"verification", describe_verification(inputs.report, run)},
                         {"challenge_render", render_fields},
                         {"trust", describe_trust(report.challenge)}}));
}

}  // namespace

const EntryFormat& get_palomar_format() {
  static constexpr EntryFormat kFormat{.entry_schema = "schema-v3.json",
                                       .scores_schema = "scores-v1.json",
                                       .render_key = "challenge_render",
                                       .archive_key = "fork_repository",
                                       .has_archive_owner = true,
                                       .make_fields = make_palomar_fields};
  return kFormat;
}

}  // namespace referee::registry
