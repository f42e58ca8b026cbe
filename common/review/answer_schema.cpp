#include "review/answer_schema.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "review/answers.hpp"

namespace referee::review {
namespace {

constexpr int kMaxScore = 5;

// Every property is required, and no other is allowed.
Json make_object_schema(const Json& properties) {
  return Json::make_object({{"type", "object"},
                            {"additionalProperties", false},
                            {"required", to_json(get_keys(properties.get_members()))},
                            {"properties", properties}});
}

Json make_text_schema() { return Json::make_object({{"type", "string"}, {"minLength", 1}}); }
Json make_enum_schema(Json choices) { return Json::make_object({{"enum", std::move(choices)}}); }

Json make_array_schema(const Json& items, bool is_nonempty = false) {
  Json schema = Json::make_object({{"type", "array"}, {"items", items}});
  if (is_nonempty) schema.set("minItems", 1);
  return schema;
}

Json make_score_schema(const Rubric& rubric, const std::string& name) {
  const int max_score = rubric.max_scores.contains(name) ? rubric.max_scores.at(name) : kMaxScore;
  return Json::make_object({{"type", "integer"}, {"minimum", 1}, {"maximum", max_score}});
}

Json make_finding_schema() {
  return make_object_schema(
      Json::make_object({{"severity", make_enum_schema(to_json(list_enum_names<Severity>()))},
                         {"evidence", make_text_schema()},
                         {"message", make_text_schema()}}));
}

Json make_synthesis_properties(const Rubric& rubric) {
  Json scores = Json::make_object();
  for (const auto& name : rubric.registry_scores) scores.set(name, make_score_schema(rubric, name));
  return Json::make_object({{"outcome", make_enum_schema(to_json(list_enum_names<ReviewOutcome>()))},
                            {"summary", make_text_schema()},
                            {"scores", make_object_schema(scores)},
                            {"warnings", make_array_schema(make_text_schema())},
                            {"requested_changes", make_array_schema(make_text_schema())}});
}

Json make_step_properties(const Rubric& rubric, const RubricStep& step) {
  Json scores = Json::make_object();
  for (const auto& name : rubric.list_score_names())
    scores.set(name, std::ranges::contains(step.get_score_keys(), name)
                         ? make_score_schema(rubric, name)
                         : Json::make_object({{"type", "null"}}));
  Json properties = Json::make_object(
      {{"step", Json::make_object({{"type", "string"}})},
       {"outcome", make_enum_schema(to_json(list_enum_names<StepOutcome>()))},
       {"summary", make_text_schema()},
       {"findings", make_array_schema(make_finding_schema())},
       {"scores", make_object_schema(scores)},
       {"trust_level", make_enum_schema(Json::make_array({"high", "qualified", nullptr}))},
       {"sources_checked", make_array_schema(Json::make_object({{"type", "string"}}), true)},
       {"declarations_checked", make_array_schema(make_text_schema())},
       {"codes_checked", make_array_schema(make_text_schema())},
       {"internal_notes", make_array_schema(make_object_schema(Json::make_object(
                              {{"evidence", make_text_schema()}, {"message", make_text_schema()}})))}});
  if (step.requires_description_coverage.value_or(false)) {
    properties.set("description_coverage",
                   make_array_schema(make_object_schema(Json::make_object(
                       {{"declaration", make_text_schema()},
                        {"coverage", make_enum_schema(Json::make_array({"direct", "collective", "missing"}))},
                        {"reason", make_text_schema()}}))));
  }
  return properties;
}

}  // namespace

Json make_stored_schema(const Rubric& rubric, const RubricStep& step) {
  return make_object_schema(step.is_synthesis() ? make_synthesis_properties(rubric)
                                                : make_step_properties(rubric, step));
}

Json make_request_schema(const Rubric& rubric, const RubricStep& step) {
  if (!rubric.answer_adapter || step.is_synthesis()) return make_stored_schema(rubric, step);
  return make_object_schema(
      rubric.answer_adapter->adapt_properties(step, make_step_properties(rubric, step)));
}

}  // namespace referee::review
