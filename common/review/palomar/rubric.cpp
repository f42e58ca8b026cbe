#include "review/palomar/rubric.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/fs/file.hpp"
#include "review/palomar/legacy_answers.hpp"

namespace referee::review {
namespace {

constexpr std::string_view kPalomarProfilePath = "policies/profiles/palomar.json";

// The values that one version of the rubric must have.
struct VersionConstraints {
  Json step_result;
  std::vector<std::string> comment_policies;  // "" allows the key to be absent
  std::vector<std::string> classification_coverage;
  std::vector<std::string> description_coverage;
  std::vector<std::string> inputs_of_every_step;
  REFEREE_RECORD(JsonField("step_result", step_result), JsonField("comment_policies", comment_policies),
                 JsonField("classification_coverage", classification_coverage),
                 JsonField("description_coverage", description_coverage),
                 JsonField("inputs_of_every_step", inputs_of_every_step))
};

struct RubricDialect {
  Json defaults;  // values for the keys of a Rubric that the document omits
  std::vector<std::string> registry_scores;
  std::vector<std::string> declaration_coverage;
  std::map<std::string, VersionConstraints> versions;
  REFEREE_RECORD(JsonField("implied", defaults), JsonField("registry_scores", registry_scores),
                 JsonField("declaration_coverage", declaration_coverage), JsonField("versions", versions))
};

struct PalomarReviewProfile {
  RubricDialect dialect;
  std::vector<llm::ResearchGrant> research;
  REFEREE_RECORD(JsonField("rubric_dialect", dialect), JsonField("research", research))
};

// The keys of a Palomar rubric that are needed to convert it to a Rubric.
struct PalomarRubricFields {
  Json schema_version;
  Json step_result;
  Json minimum_accept_score;  // `minimum_score` before version 10
  std::optional<std::string> finding_comment_policy;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("step_result", step_result),
                 JsonField("minimum_accept_score", minimum_accept_score),
                 JsonField("finding_comment_policy", finding_comment_policy))
};

PalomarReviewProfile load_palomar_profile() {
  return parse_record<PalomarReviewProfile>(
      read_file(get_product_root() / kPalomarProfilePath, kMaxDocumentBytes), kPalomarProfilePath);
}

std::string format_names(const std::vector<std::string>& names) { return "[" + join(names, ", ") + "]"; }

void check_constraints(const Rubric& rubric, const std::string& comment_policy, const RubricDialect& dialect,
                       const VersionConstraints& constraints, std::string_view origin) {
  const auto require = [&](bool is_valid, std::string_view reason) {
    if (!is_valid) throw make_rubric_error(origin, reason);
  };
  const auto require_flag = [&](std::optional<bool> RubricStep::* flag, std::string_view kind,
                                const std::vector<std::string>& expected) {
    std::vector<std::string> flagged;
    for (const auto& step : rubric.steps) {
      if ((step.*flag).value_or(false)) flagged.push_back(step.id.str());
    }
    require(std::ranges::is_permutation(flagged, expected),
            fmt::format("`requires_{}_coverage` must be set on exactly the steps {}, got {}", kind,
                        format_names(expected), format_names(flagged)));
  };
  require_flag(&RubricStep::requires_declaration_coverage, "declaration", dialect.declaration_coverage);
  require_flag(&RubricStep::requires_classification_coverage, "classification",
               constraints.classification_coverage);
  require_flag(&RubricStep::requires_description_coverage, "description", constraints.description_coverage);
  require(std::ranges::is_permutation(rubric.registry_scores, dialect.registry_scores),
          fmt::format("`registry_scores` must be {}, got {}", format_names(dialect.registry_scores),
                      format_names(rubric.registry_scores)));
  require(std::ranges::contains(constraints.comment_policies, comment_policy),
          fmt::format("`finding_comment_policy` cannot be `{}` in version {}", comment_policy,
                      rubric.schema_version));
  for (const auto& step : rubric.steps) {
    if (step.is_synthesis()) continue;
    require(!step.get_score_keys().empty(),
            fmt::format("`score_keys` of the step `{}` must not be empty", step.id));
    for (const auto& input : constraints.inputs_of_every_step)
      require(std::ranges::contains(step.inputs, input),
              fmt::format("`inputs` of the step `{}` must contain `{}`", step.id, input));
  }
}

}  // namespace

Rubric parse_palomar_rubric(const Json& document, std::string_view origin) {
  const RubricDialect dialect = load_palomar_profile().dialect;
  const std::string version = write_json(document["schema_version"], JsonLayout::line);
  if (!dialect.versions.contains(version)) {
    throw make_rubric_error(origin, fmt::format("`schema_version` must be one of {}, got {}",
                                                format_names(get_keys(dialect.versions)), version));
  }
  const VersionConstraints& constraints = dialect.versions.at(version);
  const auto fields = from_json<PalomarRubricFields>(document, origin);
  for (const auto& [key, expected] : constraints.step_result.get_members()) {
    if (fields.step_result[key] == expected) continue;
    throw make_rubric_error(origin, fmt::format("`step_result.{}` must be {}, got {}", key,
                                                write_json(expected, JsonLayout::line),
                                                write_json(fields.step_result[key], JsonLayout::line)));
  }

  const bool is_legacy = fields.schema_version != Rubric::kVersion;
  Json converted = document;
  if (is_legacy) converted.set("minimum_score", fields.minimum_accept_score);
  for (const auto& [key, value] : dialect.defaults.get_members()) {
    if (converted[key].is_null()) converted.set(key, value);
  }
  auto rubric = from_json<Rubric>(converted, origin);
  const std::string comment_policy = fields.finding_comment_policy.value_or("");
  check_constraints(rubric, comment_policy, dialect, constraints, origin);
  rubric.uses_legacy_rules = is_legacy;
  if (is_legacy)
    rubric.answer_adapter = make_legacy_answer_adapter(rubric.schema_version, comment_policy == "all");
  return rubric;
}

std::vector<llm::ResearchGrant> load_palomar_research_grants() { return load_palomar_profile().research; }

}  // namespace referee::review
