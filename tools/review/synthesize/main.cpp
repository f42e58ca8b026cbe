#include <algorithm>

#include "provenance/packet/stage.hpp"
#include "review/derive_review.hpp"

namespace referee::review {
namespace {

const Usage kUsage{
    .name = "synthesize",
    .summary =
        "Validate the passes and the synthesis against the rubric, and write the review. Prints its path, "
        "never its outcome.",
    .example = "referee synthesize --packet .referee/a1b2c3d4e5f6",
    .options = {provenance::kPacketOption,
                {"--spend-only", "",
                 "After a failed pass: write only spend.json, and remove any earlier review"}},
};

// Removes the outputs of the steps that an earlier rubric ran and the current plan does not have.
void remove_unplanned_passes(provenance::Stage& stage, const ReviewContext& context) {
  const auto plan = context.list_planned_steps();
  for (const auto& receipt : stage.get_receipts()) {
    const auto is_output_of = [&](const RubricStep* step) {
      return receipt.outputs.contains(PassFiles(*step).prompt);
    };
    if (receipt.name.starts_with("run-engine/") && std::ranges::none_of(plan, is_output_of))
      stage.remove_outputs(receipt);
  }
}

void save_spend(provenance::Stage& stage, const ReviewContext& context, const Json& spend) {
  stage.save(spend, kSpendFile);
  if (context.request.engine.get_provider()) log_message("synthesize: spend: " + format_spend(spend));
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  recover_unfinished_call(stage);
  ReviewContext context(stage);
  if (args.has_option("--spend-only")) {
    std::vector<EngineCall> accepted_calls;
    for (const RubricStep* step : context.list_planned_steps()) {
      if (!context.is_answered(*step)) break;
      accepted_calls.push_back(context.load_answer(*step));
    }
    save_spend(stage, context,
               make_spend_record(context.request.engine.get_model_id(), accepted_calls, context.calls));
    stage.commit();
    return ExitCode::ok;
  }
  const DerivedReview derived = derive_review(context);
  stage.save(derived.review, Review::kFile);
  stage.save(derived.public_review, Review::kPublicFile);
  save_spend(stage, context, derived.spend);
  remove_unplanned_passes(stage, context);
  stage.commit();

  const Path review = stage.get_path() / Review::kFile;
  if (!args.has_option("--json"))
    log_message(fmt::format("synthesize: to deliver the review, run: referee run --submission {} --apply",
                            context.submission.submission_id));
  args.print_result(Json::make_object({{"id", context.submission.submission_id},
                                       {"packet", absolute(stage.get_path()).native()},
                                       {"review", absolute(review).native()}}),
                    review.native() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::review

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::review::kUsage, referee::review::run);
}
