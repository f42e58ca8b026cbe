#include "../support.hpp"
#include "audit/matching/infer.hpp"
#include "audit/matching/match_model.hpp"

namespace referee::audit {
namespace {

using testing::IsEmpty;
using testing::Key;
using testing::Optional;

// It has no `method`, so matching it needs no data.
CapturedModel make_model(const std::string& outcome, CapturedValues estimates) {
  return {.call = "lmer(" + outcome + ")",
          .variables = {outcome, "age", "income"},
          .terms = {"age", "income"},
          .estimate = std::move(estimates),
          .n = 200,
          .errors = {{.source = "lmer", .std_error = {0.2134, 0.0871}}}};
}

std::vector<CapturedModel> make_models() {
  return {make_model("wage", {7.7712, 3.1234}), make_model("health", {1.2341, -0.5672})};
}

paper::Statistic make_cell(const std::string& row, const std::string& estimate, const std::string& std_error,
                           std::size_t column = 1) {
  return {.test = paper::Statistic::Test::coefficient,
          .estimate = estimate,
          .std_error = std_error,
          .table = paper::TableCell{.name = "Table 1", .row = row, .column = column}};
}

// The second of make_models(), as a paper would print it.
std::vector<paper::Statistic> make_column() {
  return {make_cell("Age", "1.234", "0.213"), make_cell("Income", "-0.567", "0.087")};
}

std::optional<ModelMatch> match_first(std::span<const paper::Statistic> results,
                                      const std::vector<CapturedModel>& models = make_models()) {
  return match_model(group_printed_models(results).at(0), results, models);
}

ModelMatch require_match(std::span<const paper::Statistic> results,
                         const std::vector<CapturedModel>& models = make_models()) {
  const auto match = match_first(results, models);
  EXPECT_TRUE(match);
  return match.value_or(ModelMatch());
}

TEST(GroupPrintedModels, GroupsTheCellsOfAColumnWithItsFitStatistics) {
  auto results = make_column();
  results.push_back(make_cell("Age", "7.771", "0.213", 2));
  results.push_back({.test = paper::Statistic::Test::n, .n = "200", .table = paper::TableCell{.column = 1}});
  const auto printed = group_printed_models(results);
  ASSERT_EQ(printed.size(), 2);
  EXPECT_THAT(printed[0].cell_indices, ElementsAre(0, 1));
  EXPECT_THAT(printed[0].fit_statistic_indices, ElementsAre(3));
  EXPECT_THAT(printed[1].cell_indices, ElementsAre(2));
}

TEST(GroupPrintedModels, SeparatesTheRowsOfATableOfTests) {
  auto results = make_column();
  for (auto& result : results) result.test = paper::Statistic::Test::t;
  EXPECT_EQ(group_printed_models(results).size(), 2);
}

TEST(MatchModel, FindsTheModelAndTheTermOfEachCell) {
  auto results = make_column();
  std::swap(results[0], results[1]);
  const ModelMatch match = require_match(results);
  EXPECT_EQ(match.model_index, 1);
  EXPECT_THAT(match.term_indices, ElementsAre(Optional(1), Optional(0)));
  EXPECT_THAT(match.label_conflicts, IsEmpty());
}

TEST(MatchModel, AssignsAMistypedCellToItsTerm) {
  auto results = make_column();
  results[1] = make_cell("Income", "-0.765", "0.078");
  EXPECT_THAT(require_match(results).term_indices, ElementsAre(Optional(0), Optional(1)));
}

TEST(MatchModel, RejectsLabelsWithoutMatchingNumbers) {
  EXPECT_FALSE(
      match_first(std::array{make_cell("Age", "9.99", "0.99"), make_cell("Income", "8.88", "0.88")}));
}

TEST(MatchModel, RejectsNumbersShortEnoughToMatchByChance) {
  EXPECT_FALSE(match_first(std::array{make_cell("Other", "1", "0.2")}));
}

TEST(MatchModel, RejectsAModelOfAnotherKindOfTest) {
  auto models = make_models();
  models[1].method = "anova";
  EXPECT_FALSE(match_first(make_column(), {models[1]}));
}

TEST(MatchModel, SelectsTheErrorsThatThePaperPrints) {
  auto models = make_models();
  models[1].errors.insert(models[1].errors.begin(), {.source = "default", .std_error = {0.5, 0.5}});
  EXPECT_EQ(require_match(make_column(), models).errors_index, 1);
}

TEST(MatchModel, PrefersRoundingToTruncation) {
  const std::vector models{make_model("a", {1.2348, -0.5672}), make_model("b", {1.2341, -0.5672})};
  EXPECT_EQ(require_match(make_column(), models).model_index, 1);
}

TEST(MatchModel, ReportsSwappedRowLabels) {
  const auto conflicts =
      require_match(std::array{make_cell("Income", "1.234", "0.213"), make_cell("Age", "-0.567", "0.087")})
          .label_conflicts;
  ASSERT_THAT(conflicts, ElementsAre(Key(0), Key(1)));
  EXPECT_EQ(conflicts.at(0), "But they belong to `age`, and the row is labelled `income`.");
}

TEST(MatchModel, ReportsAHeadingThatNamesAnotherOutcome) {
  auto results = make_column();
  results[0].table = paper::TableCell{.row = "Age", .column = 1, .heading = "Wage"};
  EXPECT_THAT(require_match(results).label_conflicts[0], HasSubstr("headed `wage`"));
}

TEST(InferClaimsFromPaper, ReportsAnUnsupportedEstimator) {
  const Matches matches = infer_claims_from_paper(make_column(), make_models(), {});
  ASSERT_EQ(matches.claims.size(), 2);
  EXPECT_EQ(matches.claims[1].id, "table-1-1-income");
  EXPECT_EQ(matches.claims[1].term, "income");
  EXPECT_EQ(matches.inferences[1].model_index, 1);
  EXPECT_THAT(matches.inferences[1].problem, Optional(HasSubstr("`lmer(health)`, an estimator")));
}

TEST(InferClaimsFromPaper, KeepsAnUnmatchedResultAsAClaim) {
  const Matches matches = infer_claims_from_paper(make_column(), {}, {});
  ASSERT_EQ(matches.inferences.size(), 2);
  EXPECT_FALSE(matches.inferences[0].model_index);
  EXPECT_THAT(matches.inferences[0].problem, Optional(HasSubstr("No model")));
}

TEST(InferClaimsFromPaper, MakesNoClaimOfAMeanThatTheInventoryLists) {
  auto results = make_column();
  for (auto& result : results) result.test = paper::Statistic::Test::mean;
  const std::array numbers{paper::InventoryEntry{.kind = paper::NumberKind::cell, .result = 0}};
  const Matches matches = infer_claims_from_paper(results, make_models(), {}, numbers);
  ASSERT_EQ(matches.claims.size(), 1);
  EXPECT_FALSE(matches.inferences[0].model_index);
}

TEST(MatchModel, DoesNotIdentifyACellOfACorrelationMatrixByItsSampleSizeOrLabel) {
  const std::array results{paper::Statistic{.test = paper::Statistic::Test::r,
                                            .n = "200",
                                            .statistic = "0.32",
                                            .table = paper::TableCell{.row = "Test score"}}};
  EXPECT_FALSE(match_first(
      results, {{.method = "correlation", .terms = {"cor"}, .estimate = {0.321}, .n = 200, .errors = {{}}}}));
}

TEST(InferClaimsFromPaper, MakesClaimIdsUnique) {
  const std::array results{make_cell("Age", "1", "1"), make_cell("Age", "2", "2")};
  EXPECT_EQ(infer_claims_from_paper(results, {}, {}).claims.at(1).id, "table-1-1-age-2");
}

TEST(InferClaimsFromModels, LimitsTheNumberOfModels) {
  const std::vector models(kMaxUnprintedModels + 1, make_model("wage", {1, 2}));
  EXPECT_EQ(infer_claims_from_models(models, {}).claims.size(), kMaxUnprintedModels);
}

TEST(FormatClaimsFile, CommentsOutAClaimWithAProblem) {
  const std::string text = format_claims_file(infer_claims_from_paper(make_column(), {}, {}), {}, {});
  EXPECT_THAT(text, HasSubstr("  # No model that referee captured gives this result.\n  # - id: "));
}

}  // namespace
}  // namespace referee::audit
