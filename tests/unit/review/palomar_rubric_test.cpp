#include "review/palomar/rubric.hpp"

#include "../support.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "review/answer_schema.hpp"
#include "review/answer_validator.hpp"
#include "review/load_rubric.hpp"

namespace referee {
namespace {

Json parse_fixture_json(std::string_view text) { return parse_json(text, "test"); }

// Returns a minimal valid rubric of `version`.
Json make_palomar_rubric(int version) {
  const Json profile =
      parse_fixture_json(read_file(get_product_root() / "policies/profiles/palomar.json", kMaxDocumentBytes));
  Json steps;
  for (const auto& [id, scores] : {std::pair{"classification", R"(["classification"])"},
                                   {"statement_alignment", R"(["statement_alignment", "clarity"])"},
                                   {"definition_fidelity", R"(["definition_fidelity"])"},
                                   {"literature_notability", R"(["notability", "literature"])"},
                                   {"proof_account", R"(["proof_alignment"])"},
                                   {"synthesis", "[]"}}) {
    const std::string name = id;
    steps.push_back(Json::make_object(
        {{"id", id},
         {"prompt", "p.md"},
         {"required", name != "proof_account"},
         {"score_keys", parse_fixture_json(scores)},
         {"inputs", parse_fixture_json(R"(["policy:prompts/materiality.md"])")},
         {"requires_declaration_coverage", name.contains("_")},
         {"requires_classification_coverage", version > 7 && name == "classification"},
         {"requires_description_coverage", version == 9 && name == "statement_alignment"}}));
  }
  return Json::make_object(
      {{"schema_version", version},
       {version == 10 ? "minimum_score" : "minimum_accept_score", 4},
       {"finding_comment_policy", "all"},
       {"steps", steps},
       {"registry_scores", profile["rubric_dialect"]["registry_scores"]},
       {"step_result", profile["rubric_dialect"]["versions"][std::to_string(version)]["step_result"]}});
}

// Returns a passing answer in the format that the rubric requests.
Json make_passing_answer(const review::Rubric& rubric, const review::RubricStep& step) {
  const Json defaults = parse_fixture_json(
      R"({"verdict": "pass", "summary": "Fine.", "trust_level": null, "sources_checked": ["x"], "declarations_checked": ["a"],
      "codes_checked": ["c"], "internal_notes": [], "description_coverage": [{"declaration": "a", "coverage": "direct", "reason": "r"}],
      "outcome": "neutral", "warnings": [], "requested_changes": [], "findings": []})");
  const Json properties = review::make_request_schema(rubric, step)["properties"];
  Json answer;
  for (const auto& [key, schema] : properties.get_members())
    answer.set(key, key == "step" ? Json(step.id) : defaults[key]);
  Json scores;
  for (const auto& [name, schema] : properties["scores"]["properties"].get_members())
    scores.set(name, schema["minimum"].is_null() ? Json() : Json(4));
  answer.set("scores", scores);
  return answer;
}

std::string validate_palomar_review(const Json& document,
                                    const std::function<void(const std::string&, Json&)>& modify) {
  return get_error_message([&] {
    const review::Rubric rubric = review::load_rubric(document, "r");
    review::AnswerValidator validator(rubric, {.declarations = {"a"}, .codes = {"c"}});
    for (const auto& step : rubric.steps) {
      Json answer = make_passing_answer(rubric, step);
      modify(step.id.str(), answer);
      EXPECT_EQ(validator.accept_answer(step, answer).find("verdict"), nullptr);
    }
  });
}

TEST(PalomarRubric, AcceptsTheAnswerFormatOfVersionsEightToTen) {
  for (const int version : {8, 9, 10})
    EXPECT_EQ(validate_palomar_review(make_palomar_rubric(version), [](auto&, auto&) {}), "accepted");
  for (const int version : {6, 11})
    EXPECT_THAT(get_error_message([&] { review::load_rubric(make_palomar_rubric(version), "r"); }),
                HasSubstr("`schema_version`"));
}

TEST(PalomarRubric, VersionSevenConvertsInfoFindingsByCommentPolicy) {
  const auto add_info_finding = [](const std::string& step, Json& answer) {
    if (step == "classification")
      answer.set("findings",
                 parse_fixture_json(R"([{"severity": "info", "evidence": "e", "message": "m"}])"));
  };
  Json rubric = make_palomar_rubric(7);
  EXPECT_THAT(validate_palomar_review(rubric, [](auto&, auto&) {}), HasSubstr("`findings`"));
  EXPECT_THAT(validate_palomar_review(rubric, add_info_finding), StartsWith("review.warnings_copied"));
  rubric.erase("finding_comment_policy");
  EXPECT_EQ(validate_palomar_review(rubric, add_info_finding), "accepted");
}

TEST(PalomarRubric, LegacyNeutralReviewRejectsLowScoreOrFailedStep) {
  const auto validate_with_proof_account = [](const char* key, const Json& value) {
    return validate_palomar_review(make_palomar_rubric(8), [&](const std::string& step, Json& answer) {
      if (step == "proof_account") (value.get_integer() ? *answer.find("scores") : answer).set(key, value);
    });
  };
  EXPECT_EQ(validate_with_proof_account("verdict", "warn"), "accepted");
  EXPECT_THAT(validate_with_proof_account("verdict", "fail"), StartsWith("review.final_outcome"));
  EXPECT_THAT(validate_with_proof_account("proof_alignment", 3), StartsWith("review.final_outcome"));
}

TEST(PalomarRubric, VersionNineFailsAnUndescribedDeclaration) {
  for (const auto* coverage : {"[]", R"([{"declaration": "a", "coverage": "missing", "reason": "r"}])"}) {
    const auto modify = [&](const std::string& step, Json& answer) {
      if (step == "statement_alignment") answer.set("description_coverage", parse_fixture_json(coverage));
    };
    EXPECT_THAT(validate_palomar_review(make_palomar_rubric(9), modify), HasSubstr("`description_coverage`"));
  }
}

TEST(PalomarRubric, RejectsValuesThatViolateTheVersionConstraints) {
  const auto load_with_member = [](const char* key, const char* value, bool is_step_member) {
    Json rubric = make_palomar_rubric(10);
    (is_step_member ? rubric.find("steps")->get_if<Json::Array>()->at(1) : rubric)
        .set(key, parse_fixture_json(value));
    return get_error_message([&] { review::load_rubric(rubric, "r"); });
  };
  EXPECT_THAT(load_with_member("registry_scores", R"(["clarity"])", false), HasSubstr("`registry_scores`"));
  EXPECT_THAT(load_with_member("finding_comment_policy", R"("material")", false),
              HasSubstr("`finding_comment_policy`"));
  EXPECT_THAT(load_with_member("step_result", "{}", false), HasSubstr("`step_result."));
  EXPECT_THAT(load_with_member("inputs", "[]", true), HasSubstr("materiality"));
  EXPECT_THAT(load_with_member("requires_declaration_coverage", "false", true),
              HasSubstr("declaration_coverage"));
  EXPECT_THAT(load_with_member("score_keys", R"(["statement_alignment", "clarity", "charm"])", true),
              HasSubstr("unknown score"));
}

TEST(PalomarRubric, ProofAccountConditionMatchesOnlyInformalProofs) {
  const Regex pattern(
      review::load_rubric(make_palomar_rubric(10), "r").conditions.at("proof_account").pattern);
  for (const auto* text :
       {"x\n  InformalProof : y", "proof_description:", "A PROOF\n sketch.", "an informal proof"})
    EXPECT_TRUE(pattern.search(text)) << text;
  for (const auto* text :
       {"my informal_proof: y", "proof sketches", "waterproof outline", "éproof outline", "a proof"})
    EXPECT_FALSE(pattern.search(text)) << text;
}

}  // namespace
}  // namespace referee
