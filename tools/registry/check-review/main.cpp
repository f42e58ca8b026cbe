#include "core/base/unicode.hpp"
#include "registry/entry/review_fields.hpp"
#include "registry/profile/profile.hpp"
#include "review/answer_validator.hpp"
#include "review/load_rubric.hpp"
#include "review/palomar/rubric.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "check-review",
    .summary =
        "Check a stored review against the rubric's rules and the mechanical report's coverage lists. "
        "Maximum scores "
        "are the named registry's, else Palomar's for a rubric of Palomar's.",
    .example = "referee check-review review.json --rubric policy/rubric.json --report mechanical-report.json",
    .options = {{"REVIEW", "", "The private review", true},
                {"--rubric", "FILE", "The rubric that it was made under", true},
                {"--report", "FILE", "The mechanical report that it reviews", true}},
};

Json load_json_file(const std::string& path) { return parse_json(read_file(path, kMaxDocumentBytes), path); }

ExitCode run(const Args& args) {
  const ReviewDocument review(load_json_file(args.get_string("REVIEW")));
  const Json rubric_document = load_json_file(args.get_string("--rubric"));
  review::Rubric rubric = review::load_rubric(rubric_document, args.get_string("--rubric"));
  Profile profile;
  if (const Path registry_path = args.get_registry_path(""); !registry_path.empty()) {
    profile = load_profile(find_profile(registry_path));
  } else if (review::is_palomar_rubric(rubric_document)) {
    profile.research = review::load_palomar_research_grants();
  }
  const std::string model = review->reviewer_models.empty() ? "" : review->reviewer_models.front();
  rubric.max_scores =
      llm::get_max_scores(profile.research, parse_enum<llm::EngineKind>(model.substr(0, model.find(':'))));

  review::AnswerValidator validator(
      rubric, review::get_required_coverage(rubric, load_json_file(args.get_string("--report"))),
      llm::SecretScanner::from_environment(profile.variables));
  try {
    validator.accept_review(review.get_json());
  } catch (const Error& error) {
    args.print_result(
        Json::make_object({{"status", "fail"}, {"code", error.code}, {"summary", error.summary}}),
        fmt::format("fail: {} [{}]\n", escape_control_characters(error.summary), error.code));
    return ExitCode::negative;
  }
  args.print_result(Json::make_object({{"status", "pass"}}), "pass: the review keeps every rule\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
