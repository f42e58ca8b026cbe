#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "audit/alignment/read_output.hpp"
#include "core/base/text.hpp"
#include "scanned_paper.hpp"

namespace referee::audit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kWageTable = R"(Table 1. Wages

| | (1) |
|---|---|
| Education | 1.274*** |
| | (0.062) |
| Experience | 0.318*** |
| | (0.027) |
| Female | -2.145*** |
| | (0.391) |
| Treated | 0.937* |
| | (0.436) |
| Constant | 12.583*** |
| | (0.874) |
| Observations | 750 |
| R2 | 0.462 |

Note: Standard errors in parentheses. * p<0.05; ** p<0.01; *** p<0.001.
)";

ComputedTable make_wage_model() {
  return {.kind = ComputedKind::model,
          .file = "fit.R",
          .line = 7,
          .columns = {"estimate", "std_error", "term_sd"},
          .rows = {{"(Intercept)", {12.58312, 0.87391}},
                   {"educ", {1.27388, 0.06212, 2.5}},
                   {"exper", {0.31821, 0.02688, 8}},
                   {"female", {-2.14508, 0.39118, 0.5}},
                   {"treat", {0.93677, 0.43612, 0.5}}},
          .model = {{.estimator = "ols",
                     .outcome = "wage",
                     .statistics = {{{"n", 750},
                                     {"df_residual", 745},
                                     {"r_squared", 0.46211},
                                     {"adj_r_squared", 0.45922},
                                     {"outcome_sd", 6}}},
                     .fixed_effects = std::vector<std::string>(),
                     .clusters = std::vector<std::string>(),
                     .weights = "",
                     .data_columns = {{"wage", "firm", "region"}}}}};
}

ComputedModel& get_description(ComputedTable& table) {
  return table.model ? *table.model : table.model.emplace();
}

ComputedTable make_correlation_test(double r) {
  return {.kind = ComputedKind::test,
          .columns = {"r", "t", "df", "p"},
          .rows = {{"", {r, r * std::sqrt(238 / (1 - (r * r))), 238, 1e-9}}}};
}

// Returns "TEXT REASON" for each number that is not regenerated.
std::vector<std::string> list_exceptions(const ScannedPaper& paper,
                                         const std::vector<ComputedTable>& computed) {
  const Alignment alignment = paper.align_with(computed);
  std::vector<std::string> exceptions;
  for (std::size_t i = 0; i < paper.numbers.size(); ++i) {
    if (alignment.numbers[i].get_status() != AlignmentStatus::regenerated)
      exceptions.push_back(
          fmt::format("{} {}", paper.numbers[i].value, get_enum_name(alignment.numbers[i].reason)));
  }
  return exceptions;
}

std::vector<std::string> list_exceptions(const std::string& markdown,
                                         const std::vector<ComputedTable>& computed = {make_wage_model()}) {
  return list_exceptions(ScannedPaper(markdown), computed);
}

NumberAlignment align_number(const std::string& markdown, std::string_view value,
                             const std::vector<ComputedTable>& computed = {make_wage_model()}) {
  const ScannedPaper paper(markdown);
  const auto number = std::ranges::find(paper.numbers, value, &paper::InventoryEntry::value);
  return paper.align_with(computed).numbers.at(static_cast<std::size_t>(number - paper.numbers.begin()));
}

std::string edit_wage_table(std::string_view from, std::string_view to) {
  return replace_all(kWageTable, from, to);
}

TEST(AlignTable, RegeneratesARelabelledAndReorderedModel) {
  EXPECT_THAT(list_exceptions(kWageTable), IsEmpty());
}

TEST(AlignTable, GivesTheSourceOfACell) {
  EXPECT_EQ(
      write_json(to_json(align_number(kWageTable, "0.027").source), JsonLayout::line),
      R"({"table":0,"file":"fit.R","line":7,"row":"exper","column":"std_error","value":0.02688,"transformation":null})");
}

TEST(AlignTable, ContradictsAMisprintWhoseDigitsOccurElsewhere) {
  EXPECT_THAT(list_exceptions(edit_wage_table("0.318", "0.391")), ElementsAre("0.391 differs_from_model"));
}

TEST(AlignTable, FindsTwoTermsAmongTheLevelsOfALargeFactor) {
  ComputedTable model = make_wage_model();
  model.rows = {{"x1", {-0.0233, 0.0320}}, {"x2", {0.0438, 0.0336}}};
  for (int level = 0; level < 400; ++level)
    model.rows.push_back(
        {fmt::format("block{}", level), {0.05 * std::sin(level), 0.03 + (0.01 * std::cos(7 * level))}});
  std::vector<ComputedTable> computed(30, make_correlation_test(0.5));
  computed.push_back(model);
  EXPECT_THAT(list_exceptions("Table 1. Sales\n\n| | (1) |\n|---|---|\n| Signal | -0.023 |\n| | (0.032) |\n"
                              "| Contract | 0.044 |\n| | (0.034) |\n| Observations | 750 |\n",
                              computed),
              IsEmpty());
}

TEST(AlignTable, DoesNotContradictOneRowOfATableThatTheRunOtherwiseLacks) {
  const std::string header = "| | N | Mean | Lower | Upper |\n|---|---|---|---|---|\n";
  const std::string rows =
      "| Screened | 861 | 12.14 | 8.21 | 16.13 |\n| Flagged | 564 | 4.93 | 0.32 | 9.51 |\n| Strict | 1258 | "
      "9.66 | 6.42 | 12.87 |\n";
  const auto computed = read_computed_tables("other.md", header + "| Full | 1425 | 9.46 | 6.43 | 12.49 |\n");
  const std::string paper =
      "Table 1. Effects\n\n" + header + "| Full | 1425 | 9.46 | 6.48 | 12.49 |\n" + rows;
  EXPECT_EQ(align_number(paper, "6.48", computed).reason, AlignmentReason::weak_correspondence);
}

TEST(AlignTable, RejectsALogarithmUnderTheHeadingOfARatio) {
  EXPECT_EQ(align_number(edit_wage_table("| (1) |", "| IRR |"), "1.274").reason,
            AlignmentReason::label_conflict);
}

TEST(AlignTable, ContradictsAWrongSampleSize) {
  EXPECT_THAT(list_exceptions(edit_wage_table("750", "950")), ElementsAre("950 differs_from_model"));
}

TEST(AlignTable, ContradictsAWrongSign) {
  EXPECT_THAT(list_exceptions(edit_wage_table("-2.145", "2.145")), ElementsAre("2.145 differs_from_model"));
}

TEST(AlignTable, AllowsDoubleRounding) {
  ComputedTable model = make_wage_model();
  model.rows[2].values[0] = 0.31746;
  EXPECT_THAT(list_exceptions(kWageTable, {model}), IsEmpty());
}

TEST(AlignTable, RegeneratesAReversedDummy) {
  EXPECT_THAT(list_exceptions(edit_wage_table("Female | -", "Male | ")), IsEmpty());
}

TEST(AlignTable, RejectsADummyWithTheOtherLevelsLabel) {
  EXPECT_THAT(list_exceptions(edit_wage_table("Female", "Male")),
              ElementsAre("-2.145 label_conflict", "0.391 label_conflict"));
}

TEST(AlignTable, RejectsSwappedRows) {
  const std::string swapped = replace_all(
      replace_all(edit_wage_table("Education", "@"), "Experience", "Education"), "@", "Experience");
  EXPECT_THAT(list_exceptions(swapped), ElementsAre("1.274 label_conflict", "0.062 label_conflict",
                                                    "0.318 label_conflict", "0.027 label_conflict"));
}

TEST(AlignTable, DoesNotAcceptTheAdjustedRSquaredForRSquared) {
  EXPECT_NE(align_number(edit_wage_table("0.462", "0.459"), "0.459").get_status(),
            AlignmentStatus::regenerated);
}

TEST(AlignTable, RejectsAHeadingThatNamesAnotherEstimator) {
  EXPECT_THAT(align_number(edit_wage_table("(1)", "Logit"), "1.274").detail, HasSubstr("estimator is `ols`"));
}

TEST(AlignTable, RejectsAHeadingThatNamesTheOtherSubsample) {
  ComputedTable model = make_wage_model();
  get_description(model).subset = "urban == 1";
  EXPECT_THAT(list_exceptions(edit_wage_table("(1)", "Urban"), {model}), IsEmpty());
  EXPECT_THAT(align_number(edit_wage_table("(1)", "Rural"), "1.274", {model}).detail,
              HasSubstr("urban == 1"));
}

TEST(AlignTable, RejectsFixedEffectsThatTheModelDoesNotHave) {
  EXPECT_THAT(
      align_number(edit_wage_table("| Observations", "| Firm fixed effects | Yes |\n| Observations"), "1.274")
          .detail,
      HasSubstr("no fixed effects"));
}

TEST(AlignTable, RejectsAnotherClusterLevel) {
  ComputedTable model = make_wage_model();
  get_description(model).clusters = {{"firm"}};
  EXPECT_THAT(list_exceptions(edit_wage_table("errors in", "errors clustered by firm in"), {model}),
              IsEmpty());
  EXPECT_THAT(
      align_number(edit_wage_table("errors in", "errors clustered by region in"), "0.062", {model}).detail,
      HasSubstr("clusters by `firm`"));
}

TEST(AlignTable, DoesNotContradictASimilarModel) {
  ComputedTable model = make_wage_model();
  model.rows[0].values = {12.7012, 0.8893};
  model.rows[4].values[0] = 0.9512;
  const Alignment alignment = ScannedPaper(kWageTable).align_with(std::array{model});
  for (const NumberAlignment& number : alignment.numbers)
    EXPECT_EQ(number.get_status(), AlignmentStatus::unchecked);
  EXPECT_THAT(alignment.tables.at(0).stale_sources, ElementsAre(0));
}

TEST(AlignTable, LeavesStandardErrorsOfAnotherTypeUnchecked) {
  ComputedTable model = make_wage_model();
  for (ComputedRow& row : model.rows) row.values[1] = 1.13 * row.values[1].value_or(0);
  EXPECT_THAT(list_exceptions(kWageTable, {model}),
              testing::AllOf(testing::SizeIs(5), testing::Each(testing::Not(HasSubstr("differs")))));
}

TEST(AlignTable, PairsAStaleTableWithTheModelThatHasItsTerms) {
  ComputedTable model = make_wage_model();
  for (ComputedRow& row : model.rows)
    row.values = {1.04 * row.values[0].value_or(0), 1.03 * row.values[1].value_or(0)};
  get_description(model).statistics = {{{"n", 744}, {"r_squared", 0.4701}}};
  const NumberAlignment count = align_number(kWageTable, "750", {model});
  EXPECT_EQ(count.reason, AlignmentReason::probably_stale);
  EXPECT_EQ(count.source.value_or(ComputedSource()).value, 744);
}

TEST(AlignTable, DoesNotApplyAnUnstatedTransformation) {
  const std::string table =
      "Table 1. Wages\n\n| | (1) |\n|---|---|\n| Education | 127.4 (6.2) |\n| Experience | 31.8 (2.7) |\n";
  EXPECT_THAT(list_exceptions(table), testing::SizeIs(4));
  EXPECT_EQ(align_number(table + "\nNote: In percentage points.\n", "31.8").reason,
            AlignmentReason::matches_model);
}

TEST(AlignTable, NeverContradictsARecognizedNumber) {
  ScannedPaper paper(edit_wage_table("0.318", "0.818"));
  for (paper::InventoryEntry& number : paper.numbers) number.is_ocr = true;
  EXPECT_THAT(list_exceptions(paper, {make_wage_model()}), ElementsAre("0.818 ocr_mismatch"));
}

TEST(AlignTable, LeavesAMalformedNumberUnchecked) {
  EXPECT_THAT(list_exceptions(edit_wage_table("-2.145", "-2..145")), ElementsAre(" unreadable"));
}

TEST(AlignTable, ChecksStarsAgainstTheModel) {
  EXPECT_EQ(align_number(kWageTable, "0.937").has_correct_stars, true);
  EXPECT_EQ(align_number(edit_wage_table("0.937*", "0.937***"), "0.937").has_correct_stars, false);
}

TEST(AlignTable, DoesNotConfirmMoreDigitsThanTheOutputHas) {
  const std::string output = "term,a,b\nx,1.274,5.381\ny,0.32,7.926\nz,4.118,2.053\n";
  const std::string table =
      "Table 1. Means\n\n| | a | b |\n|---|---|---|\n| x | 1.274 | 5.381 |\n| y | 0.318 | 7.926 |\n| z | "
      "4.118 | 2.053 |\n";
  EXPECT_THAT(list_exceptions(table, read_computed_tables("means.csv", output)),
              ElementsAre("0.318 insufficient_precision"));
}

TEST(AlignTable, AcceptsInconsistentSizesInAComputedTable) {
  ComputedTable model = make_wage_model();
  model.rows.push_back({"short", {}, std::vector<std::string>{"x", "y", "z", "w"}});
  model.rows.push_back({"long", {1e308, -1e308, 0, 0, 0, 0}});
  EXPECT_THAT(list_exceptions(kWageTable, {ComputedTable{.kind = ComputedKind::model}, model}), IsEmpty());
}

TEST(AlignSentence, RegeneratesATermOfAModel) {
  EXPECT_THAT(list_exceptions("Schooling paid, b = 1.27, SE = 0.06, t(745) = 20.51, p < .001.\n"), IsEmpty());
}

TEST(AlignSentence, ContradictsAnEstimateThatTheTableHasOtherwise) {
  EXPECT_THAT(list_exceptions("Treatment raised wages (b = 1.94, SE = 0.44).\n\n" + kWageTable),
              ElementsAre(testing::StartsWith("1.94 differs_from")));
}

TEST(AlignSentence, ContradictsAPValueBesideATablesEstimate) {
  EXPECT_THAT(list_exceptions("The effect was clear (b = 0.937, p < .001).\n\n" + kWageTable),
              ElementsAre(".001 differs_from_model"));
}

TEST(AlignSentence, RegeneratesAStatedStandardizedCoefficient) {
  EXPECT_THAT(list_exceptions("Education mattered, standardized β = 0.53, t(745) = 20.51, p < .001.\n"),
              IsEmpty());
}

TEST(AlignSentence, ContradictsTheOnlyTestOfItsKind) {
  const std::string sentence = "The two were correlated, r(238) = .44, p < .001.\n";
  EXPECT_THAT(list_exceptions(sentence, {make_correlation_test(0.421)}),
              ElementsAre(".44 differs_from_model"));
  EXPECT_THAT(list_exceptions(sentence, {make_correlation_test(0.421), make_correlation_test(0.503)}),
              testing::Each(HasSubstr("no_counterpart")));
}

TEST(AlignSentence, ComparesABareCorrelationWithTheTestThatFollowsIt) {
  EXPECT_THAT(list_exceptions("They were related, r = 0.82, t(238) = 7.16, p < .001.\n",
                              {make_correlation_test(0.421)}),
              ElementsAre("0.82 differs_from_model"));
}

TEST(AlignSentence, DoesNotSearchForTheDigitsOfOneNumber) {
  EXPECT_THAT(list_exceptions("The ratio of the two groups was 0.318 in the end.\n"),
              ElementsAre("0.318 no_counterpart"));
}

const std::string kKnittedText =
    "On average, the participants rated the first advertisement\n5.76\npoints on the scale of trust.\n";

TEST(AlignText, DecidesANumberByTheWordsAroundIt) {
  const auto computed = read_computed_tables("paper.knit.md", kKnittedText);
  EXPECT_THAT(list_exceptions(kKnittedText, computed), IsEmpty());
  EXPECT_THAT(list_exceptions(replace_all(kKnittedText, "5.76", "5.16"), computed),
              ElementsAre("5.16 differs_from_output"));
}

TEST(AlignText, DoesNotAcceptANumberThatIsCopiedFromTheSource) {
  const auto computed = read_computed_tables("paper.knit.md", kKnittedText + "\nIn all, 91 left.\n",
                                             std::array{0UZ, kKnittedText.size()});
  EXPECT_THAT(list_exceptions(kKnittedText, computed), ElementsAre("5.76 typed_in_source"));
}

TEST(ReadComputedTables, ReadsALatexTableInStandardOutputWithItsLines) {
  const auto tables = read_computed_tables(
      "stdout", "done\n\\begin{tabular}{lc}\n & (1) \\\\\nx & 0.52 \\\\\ny & 1.75 \\\\\n\\end{tabular}\n");
  ASSERT_EQ(tables.size(), 1U);
  EXPECT_EQ(tables[0].rows.at(1).values.at(0), 1.75);
  EXPECT_EQ(tables[0].rows.at(1).line, 5);
}

TEST(ReadComputedTables, ReadsOnlyTheOutputsOfANotebook) {
  const auto tables = read_computed_tables(
      "a.ipynb", R"({"cells": [{"source": ["x = 9.99"], "outputs": [{"data": {"text/html":
    ["<table><tr><th></th><th>mean</th></tr>", "<tr><th>age</th><td>41.25</td></tr><tr><th>pay</th><td>3.5</td></tr></table>"]}}]}]})");
  ASSERT_EQ(tables.size(), 1U);
  EXPECT_EQ(tables[0].rows.at(0).values.at(0), 41.25);
}

TEST(ReadComputedTables, ReturnsNothingForATruncatedNotebook) {
  EXPECT_THAT(read_computed_tables("a.ipynb", R"({"cells": [1)"), IsEmpty());
}

}  // namespace
}  // namespace referee::audit
