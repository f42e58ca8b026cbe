#include "paper/extraction/table_statistics.hpp"

#include "paper/extraction/table_notes.hpp"
#include "scan_support.hpp"

namespace referee {
namespace {

// Returns a Markdown table. `rows` has one line for each row, with cells separated by `|`, and starts with
// the headings.
std::string make_markdown_table(std::string_view rows, std::string_view notes = "",
                                std::string_view caption = "Results") {
  std::string text = fmt::format("Table 1: {}\n\n", caption);
  const auto lines = split(rows, '\n');
  for (const std::string_view& line : lines) {
    text += fmt::format("| {} |\n", replace_all(replace_all(line, "|", " | "), "¦", "\\|"));
    if (&line != lines.data()) continue;
    for (std::size_t index = 0; index < split(line, '|').size(); ++index) text += "|---";
    text += "|\n";
  }
  return fmt::format("{}\n{}\n", text, replace_all(notes, "*", "\\*"));
}

std::vector<paper::Statistic> extract_table_results(const std::string& markdown) {
  paper::Paper paper = make_paper(markdown, "paper.md");
  std::vector<paper::Statistic> results = paper::scan_paper(paper).results;
  std::erase_if(results, [](const paper::Statistic& result) { return !result.table; });
  return results;
}

// Returns each result's test and numbers, with `!` if it is inconsistent.
std::string summarize_table(std::string_view rows, std::string_view notes = "",
                            std::string_view caption = "Results") {
  std::vector<std::string> summaries;
  for (const paper::Statistic& result : extract_table_results(make_markdown_table(rows, notes, caption))) {
    std::string summary(get_enum_name(result.test));
    if (result.df) summary += fmt::format("({})", join(*result.df, ","));
    for (const auto& [prefix, value] : {std::pair("", result.estimate),
                                        {"", result.count},
                                        {"", result.r_squared},
                                        {"se=", result.std_error},
                                        {"sd=", result.sd},
                                        {"ci=", result.ci_low},
                                        {"..", result.ci_high},
                                        {"range=", result.range_low},
                                        {"..", result.range_high},
                                        {"%=", result.percent},
                                        {"stat=", result.statistic},
                                        {"p=", result.p},
                                        {"n=", result.n}}) {
      if (value)
        summary += fmt::format("{}{}{}", std::string_view(prefix) == ".." ? "" : " ", prefix, *value);
    }
    summaries.push_back(summary + (result.consistent == false ? " !" : ""));
  }
  return join(summaries, "; ");
}

// Returns `block.column` for each result.
std::string list_model_keys(std::string_view rows) {
  std::vector<std::string> keys;
  for (const paper::Statistic& result : extract_table_results(make_markdown_table(rows))) {
    const paper::TableCell cell = result.table.value_or(paper::TableCell{});
    keys.push_back(fmt::format("{}.{}", cell.block, cell.column));
  }
  return join(keys, " ");
}

TEST(TableStatistics, ReadsDescriptiveFormatsFromRowLabels) {
  EXPECT_EQ(summarize_table("|Treated (n = 60)\nAge, mean (SD)|41.2 (8.3)\nFemale, n (%)|33 (55.0)\nDays, "
                            "median (IQR)|4 (2-9)"),
            "mean 41.2 sd=8.3 n=60; count 33 %=55.0 n=60; median 4 range=2..9 n=60");
}

TEST(TableStatistics, ReadsDescriptiveFormatsFromNotes) {
  EXPECT_EQ(summarize_table("|A\nAge|41.2 ± 8.3\nFemale|33 (55%)", "Note. Values are mean ± SD or n (%)."),
            "mean 41.2 sd=8.3; count 33 %=55");
}

TEST(TableStatistics, ReadsDescriptiveColumns) {
  EXPECT_EQ(summarize_table("|N|Mean|Median|SD|Min|Max\nAge|120|41.2|40|8.3|18|77"),
            "mean 41.2 sd=8.3 range=18..77 n=120");
}

TEST(TableStatistics, ReadsNoCoefficientInADescriptiveTable) {
  EXPECT_EQ(
      summarize_table("|Men|Women|p\nAge|41.2 (8.3)|44.0 (7.1)*|.04", "* p < .05", "Sample characteristics"),
      "mean 41.2 sd=8.3; mean 44.0 sd=7.1");
}

TEST(TableStatistics, AssignsAComparisonsPValueToNeitherGroup) {
  EXPECT_EQ(summarize_table("|Control|Treated|p\nAge|41.2 (0.3)|41.4 (0.4)|.69",
                            "Note. Standard errors in parentheses."),
            "mean 41.2 se=0.3; mean 41.4 se=0.4");
}

TEST(TableStatistics, UsesADenominatorOnlyIfMostPercentagesAgreeWithIt) {
  EXPECT_EQ(summarize_table("|No. (%) (n = 50)\nA|10 (20.0)\nB|15 (30.0)\nC|25 (40.0)"),
            "count 10 %=20.0 n=50; count 15 %=30.0 n=50; count 25 %=40.0 n=50 !");
  EXPECT_EQ(summarize_table("|No. (%) (n = 50)\nA|10 (12.5)\nB|15 (7.5)"), "count 10 %=12.5; count 15 %=7.5");
}

TEST(TableStatistics, FlagsOnlyExcessStarsInACorrelationMatrix) {
  EXPECT_EQ(summarize_table("|1|2|3\n1. Age|1.00||\n2. Pay|.05**|1.00|\n3. Tenure|.40*|.30|1.00",
                            "Note. N = 100. * p < .05, ** p < .01", "Correlations"),
            "r stat=.05 n=100 !; r stat=.40 n=100; r stat=.30 n=100");
}

TEST(TableStatistics, ReadsUnexplainedBracketsOnlyWithEvidenceOfAModel) {
  constexpr std::string_view kRows = "|Before|After\nAge|0.48 (0.15)|";
  EXPECT_EQ(summarize_table(kRows, "", "Probit estimates"), "coefficient 0.48 se=0.15");
  EXPECT_EQ(summarize_table(kRows), "");
}

TEST(TableStatistics, ReadsAnErrorAfterPlusMinus) {
  EXPECT_EQ(summarize_table("|b ± SE|p\nRain|0.50 ± 0.10|.90"), "coefficient 0.50 se=0.10 p=.90 !");
}

TEST(TableStatistics, ReadsCompanionRows) {
  EXPECT_EQ(summarize_table("|Yield\nEstimate|0.50\nSE|0.20\np-value|0.013\n# Observations|400"),
            "coefficient 0.50 se=0.20 p=0.013 n=400; n n=400");
}

TEST(TableStatistics, ReadsAShortLabelWithAnErrorAsATerm) {
  EXPECT_EQ(summarize_table("|(1)\nz|0.50** (0.20)\nN|0.10 (0.30)"),
            "coefficient 0.50 se=0.20; coefficient 0.10 se=0.30");
}

TEST(TableStatistics, ReadsTheHeadingsOfStatisticsPrograms) {
  for (const std::string_view headings :
       {"Coef.|Std. Err.|t|P>¦t¦|[95% Conf.|Interval]", "coef|std err|t|P>¦t¦|[0.025|0.975]",
        "Value|Std.Error|t-value|p-value|95% CI lower|95% CI upper",
        "estimate|SE|t.ratio|p.value|lower.CL|upper.CL", "Estimates|std. Error|Statistic|p|CI|CI",
        "estimate|std.error|statistic|p.value|conf.low|conf.high",
        "B|Std. Error|t|Sig.|Lower Bound|Upper Bound"}) {
    EXPECT_EQ(summarize_table(fmt::format("|{}\nRain|0.50|0.20|2.50|0.013|0.11|0.89", headings)),
              "coefficient 0.50 se=0.20 ci=0.11..0.89 stat=2.50 p=0.013")
        << headings;
  }
}

TEST(TableStatistics, AssignsAnIntervalToTheRatioBeforeIt) {
  EXPECT_EQ(
      summarize_table("|B|S.E.|Wald|df|Sig.|Exp(B)|Lower|Upper\nRain|0.50|0.20|6.25|1|.012|1.65|1.11|2.44"),
      "coefficient 0.50 se=0.20 p=.012; ratio 1.65 ci=1.11..2.44");
}

TEST(TableStatistics, AssignsNoIntervalOfBetaToTheUnstandardizedCoefficient) {
  EXPECT_EQ(summarize_table("|B|SE|β|95% CI\nRain|5.0|2.0|.25|[.05, .45]"), "coefficient 5.0 se=2.0");
}

TEST(TableStatistics, TakesTheDenominatorDfFromTheErrorRow) {
  EXPECT_EQ(summarize_table("Source|df|MS|F|P\nShade|1|84.0|8.40|0.006\nError|44|10.0||\nTime|2|4.0|2.00|0."
                            "9\nResidual|88|2.0||"),
            "F(1,44) stat=8.40 p=0.006; F(2,88) stat=2.00 p=0.9 !");
}

TEST(TableStatistics, IgnoresAnErrorRowThatTheMeanSquaresContradict) {
  EXPECT_EQ(summarize_table("Source|df|MS|F|P\nSite|1|84.0|2.10|0.28\nError|44|10.0||"),
            "F stat=2.10 p=0.28");
}

TEST(TableStatistics, ChecksPAgainstTheEstimateOnlyIfThePrintedFAgreesWithIt) {
  EXPECT_EQ(summarize_table("|B|SE|F|P\nIron|0.500|0.100|3.50|0.06\nZinc|0.500|0.100|25.0|0.06"),
            "coefficient 0.500 se=0.100 p=0.06; coefficient 0.500 se=0.100 p=0.06 !");
}

TEST(TableStatistics, FlagsCompleteTTestsEvenIfMostAreWrong) {
  EXPECT_EQ(summarize_table("|t|df|p\nA|6.00|450|.500\nB|1.00|450|.001\nC|0.50|450|.002"),
            "t(450) stat=6.00 p=.500 !; t(450) stat=1.00 p=.001 !; t(450) stat=0.50 p=.002 !");
}

TEST(TableStatistics, AllowsOneConventionThatExplainsAllTTests) {
  for (const auto* rows : {"|t|df|p\nA|2.00|450|.023\nB|1.00|450|.159\nC|0.50|450|.309",
                           "|t|df|p\nA|2.00|450|.230\nB|2.50|450|.064\nC|3.00|450|.014"})
    EXPECT_THAT(summarize_table(rows), testing::Not(testing::HasSubstr("!"))) << rows;
}

TEST(TableStatistics, AppliesTheNOfARowToAllItsEstimates) {
  EXPECT_EQ(summarize_table("|Age|Income|N\nFrance|0.50 (0.20)|0.10 (0.30)|527", "", "Regressions"),
            "coefficient 0.50 se=0.20 n=527; coefficient 0.10 se=0.30 n=527");
}

TEST(TableStatistics, ReadsSphericityCorrectedDfColumns) {
  EXPECT_EQ(summarize_table("Effect|F|df^GG|df_res^GG|MSE|p\nValence|3.46|1.62|24.36|2.62|.056"),
            "F(1.62,24.36) stat=3.46 p=.056");
}

TEST(TableStatistics, ExpectsNoStarsOnARowOfCounts) {
  EXPECT_THAT(summarize_table("|(1)\nTotal plots (shaded)|988 (280)\nRain|0.50** (0.10)",
                              "Note. Standard errors in parentheses. ** p < 0.01"),
              testing::Not(testing::HasSubstr("!")));
}

TEST(TableStatistics, ReadsAnFRow) {
  EXPECT_EQ(summarize_table("|(1)\nConstant|0.50 (0.20)\nF Statistic|9.10*** (df = 1; 30)"),
            "coefficient 0.50 se=0.20; F(1,30) stat=9.10");
}

TEST(TableStatistics, AppliesANoteAboutRatiosOnlyToItsColumns) {
  constexpr std::string_view kRows = "|(1)|(2)|(3)\nA|0.85* (0.05)|1.10* (0.40)|-0.30 (0.40)";
  EXPECT_EQ(summarize_table(kRows, "Note. Column (1) reports odds ratios."),
            "ratio 0.85 se=0.05; coefficient 1.10 se=0.40; coefficient -0.30 se=0.40");
  EXPECT_EQ(summarize_table(kRows, "Note. Odds ratios where applicable."),
            "ratio 0.85 se=0.05; ratio 1.10 se=0.40; coefficient -0.30 se=0.40");
}

TEST(TableStatistics, InfersRatiosFromIntervalsThatAreSymmetricOnALogScale) {
  EXPECT_EQ(summarize_table("|Model 1\nA|2.00 (1.00-4.00)\nB|0.50 (0.25-1.00)"),
            "ratio 2.00 ci=1.00..4.00; ratio 0.50 ci=0.25..1.00");
}

TEST(TableStatistics, ChecksAPValueWithAtLeastFiveDegreesOfFreedom) {
  EXPECT_EQ(summarize_table("|b|SE|p\nA|3.00|1.00|0.030\nB|3.00|1.00|0.200"),
            "coefficient 3.00 se=1.00 p=0.030; coefficient 3.00 se=1.00 p=0.200 !");
}

TEST(TableStatistics, StoresNoAdjustedPValue) {
  EXPECT_EQ(summarize_table("|b|SE|p.adj\nA|3.00|1.00|0.200"), "coefficient 3.00 se=1.00");
}

TEST(TableStatistics, UsesNoMalformedNumber) {
  EXPECT_EQ(summarize_table("|b|SE|p\nA|3.00|1..00|0.900\nB|7..60|1.00|0.900"), "coefficient 3.00 p=0.900");
}

TEST(TableStatistics, TakesNFromTheNotes) {
  EXPECT_EQ(summarize_table("|b|SE\nA|0.50|0.20", "Note. N = 1,200."), "coefficient 0.50 se=0.20 n=1200");
}

TEST(TableStatistics, GroupsTheCellsOfOneModelByBlockAndColumn) {
  EXPECT_EQ(list_model_keys("|b|SE|b|SE\nA|0.5|0.2|0.6|0.2\nB|0.1|0.2|0.3|0.2\nN|90||80|"),
            "1.1 1.2 1.1 1.2 1.1 1.2");
  EXPECT_EQ(list_model_keys("|(3)\nA|0.5* (0.2)\nN|90\nB|0.1 (0.2)\nN|80"), "1.3 1.3 2.3 2.3");
}

TEST(TableStatistics, ReadsAModelInEachRow) {
  constexpr std::string_view kRows = "Outcome|Coef.|SE|N\nPay|0.50|0.20|90\nHours|0.10|0.30|80";
  EXPECT_EQ(summarize_table(kRows),
            "coefficient 0.50 se=0.20 n=90; n n=90; coefficient 0.10 se=0.30 n=80; n n=80");
  EXPECT_EQ(list_model_keys(kRows), "1.1 1.1 2.1 2.1");
}

TEST(TableStatistics, SkipsAnUnknownColumnBetweenAnEstimateAndItsError) {
  EXPECT_EQ(summarize_table("|B|Shrinkage|SE\nA|2.50|-0.01|0.80"), "coefficient 2.50 se=0.80");
}

TEST(TableStatistics, ReadsUnnamedPlusMinusCellsAsMeans) {
  EXPECT_EQ(
      summarize_table("|Day 7|Day 49\nMass|36.8 ± 0.5|38.1 ± 0.6*", "* p < .05", "Effect of rest on mass"),
      "mean 36.8 sd=0.5; mean 38.1 sd=0.6");
}

TEST(TableStatistics, DoesNotFlagABracketedPValueThatFollowsAStandardError) {
  EXPECT_EQ(summarize_table("|(1)\nA|4.80 (5.80) [0.03]",
                            "Note. Standard errors in parentheses, p-values in brackets."),
            "coefficient 4.80 se=5.80 p=0.03");
}

TEST(TableStatistics, DoesNotFlagAColumnThatHasNoStars) {
  EXPECT_EQ(summarize_table("|(1)|(2)\nScore|596.4 (77.2)|9.76** (0.32)",
                            "Note. Standard errors in parentheses. ** p < .05"),
            "coefficient 596.4 se=77.2; coefficient 9.76 se=0.32");
}

TEST(TableStatistics, ReadsNothingFromMergedCells) {
  EXPECT_EQ(summarize_table("|Change (95% CI)\nA|6.5 (6.1 to 86.3 7.0)\nB|-3.1 (-1.9"), "");
}

TEST(TableStatistics, DoesNotFlagACappedPValue) {
  EXPECT_EQ(summarize_table("|F(16, 57)|p\nA|0.28|0.99"), "F(16,57) stat=0.28 p=0.99");
}

TEST(TableStatistics, ReadsNoIntervalFromAMisprintedStandardError) {
  EXPECT_EQ(summarize_table("|(1)\nA|108.4* (41,9)\nB|1.5 (1.1)\nC|2.5 (2.1)\nD|3.5 (3.1)"),
            "coefficient 108.4; coefficient 1.5 se=1.1; coefficient 2.5 se=2.1; coefficient 3.5 se=3.1");
}

TEST(TableNotes, ParsesLegendsInEachForm) {
  const std::map<std::string, double> expected{{"*", 0.1}, {"**", 0.05}, {"***", 0.01}};
  for (const std::string_view text :
       {"* p<0.1; ** p<0.05; *** p<0.01", "Significance levels are * 0.10, ** 0.05, *** 0.01.",
        "*** 1%, ** 5%, * 10%",
        "***, **, and * denote significance at the one, five, and ten percent levels.",
        "p < .10* p < .05** p < .01***", "Significant at 10% (*), 5% (**) and 1% (***).",
        "Significance at the 10, 5 and 1 percent levels is shown by *, ** and ***.",
        "Signif. Codes: ***: 0.01, **: 0.05, *: 0.1", "*/**/*** significant at 90/95/99% confidence",
        "One asterisk denotes p < 0.1, two asterisks p < 0.05, and three asterisks p < 0.01."})
    EXPECT_EQ(paper::TableNotes::parse_notes(text).legend, expected) << text;
}

TEST(TableNotes, ParsesAStarThatRefersToTheInterval) {
  EXPECT_EQ(paper::TableNotes::parse_notes("* 0 outside the confidence interval.").starred_null_value,
            std::optional(std::optional(0.0)));
}

}  // namespace
}  // namespace referee
