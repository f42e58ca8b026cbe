#include <algorithm>

#include "audit/matching/infer.hpp"
#include "audit/recompute/data_finder.hpp"
#include "audit/schema/llm_call.hpp"
#include "core/base/text.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "match-claims",
    .summary =
        "If no claims were declared, match the paper's numbers to the models that the run fitted, and write "
        "them as claims.",
    .example = "referee match-claims --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto declared = stage.load<Claims>();
  if (declared.claims.empty()) {
    auto reading = stage.contains(paper::PaperReading::kFile) ? stage.load<paper::PaperReading>()
                                                              : paper::PaperReading();
    auto& results = reading.results;
    const auto numbers = std::move(reading.numbers).value_or(std::vector<paper::InventoryEntry>());
    if (stage.contains(ProposedResults::kFile))
      std::ranges::move(stage.load<ProposedResults>().results, std::back_inserter(results));
    const auto models = stage.contains(kFirstRun.get_models_path())
                            ? stage.load<Captures>(kFirstRun.get_models_path()).models
                            : std::vector<CapturedModel>();
    const DataFinder find_data = make_data_finder(stage, kFirstRun);
    const Matches matches = results.empty() ? infer_claims_from_models(models, find_data)
                                            : infer_claims_from_paper(results, models, find_data, numbers);
    const auto matched_count = std::ranges::count_if(
        matches.inferences, [](const Inference& inference) { return inference.model_index.has_value(); });
    if (!results.empty())
      stage.log_event(fmt::format("Tied {} of {} to a model", matched_count,
                                  format_count(matches.claims.size(), "printed result")));
    if (results.empty() && models.size() > kMaxUnprintedModels)
      stage.log_event(fmt::format("With no printed result to go by, refitted only the first {} of {} models",
                                  kMaxUnprintedModels, models.size()),
                      "", provenance::EventStatus::warning);
    stage.save(matches);
    stage.write_file(Matches::kEditableFile, format_claims_file(matches, declared, stage.load<Run>().plan));
  }
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
