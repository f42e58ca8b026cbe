#include "scan_support.hpp"

namespace referee {
namespace {

paper::Statistic scan_one_result(std::string_view text) {
  paper::Paper paper = make_paper(text, "paper.txt");
  const auto results = paper::scan_paper(paper).results;
  EXPECT_EQ(results.size(), 1) << text;
  return results.at(0);
}

std::string format_effect_sizes(std::string_view text) {
  std::vector<std::string> parts;
  for (const auto& effect : scan_one_result(text).effect_sizes)
    parts.push_back(effect.name + " " + effect.value + (effect.ci_low ? " " + *effect.ci_low : ""));
  return join(parts, "; ");
}

TEST(Sentences, ReadsTheEffectSizesOfATest) {
  EXPECT_EQ(format_effect_sizes("t(28) = 2.20, p = .036, d = 0.80, 95% CI [0.05, 1.54]"), "d 0.80 0.05");
  EXPECT_EQ(format_effect_sizes("F(1, 31) = 9.40, MSE = 2.1, p = .004, ηp² = .23"), "MSE 2.1; ηp^2 .23");
  EXPECT_EQ(format_effect_sizes("z = 2.10, p = .036, r = .30"), "r .30");
  EXPECT_EQ(format_effect_sizes("It was reliable (Cronbach's α = .92)."), "α .92");
}

TEST(Sentences, DoesNotClaimAnIntervalWithoutAnEstimate) {
  const auto result = scan_one_result("t(28) = 2.20, p = .036, 95% CI [0.05, 1.54]");
  EXPECT_EQ(result.ci_low, "0.05");
  EXPECT_FALSE(result.to_reported_fields().contains("ci_low"));
}

TEST(Sentences, ReadsEstimatesThatHaveNoName) {
  expect_scan_results(
      {{"Pay rose by 6.8% (std. err. 1.0%).", "coefficient 6.8 1.0 ?"},
       {"It was low (0.025, std.\nerr. 0.029).", "estimate 0.025 0.029 ?"},
       {"The effect is -$5.72 with a standard error of 2.76.", "coefficient -5.72 2.76 ?"},
       {"The estimate becomes -2.17 (2.32).", "coefficient -2.17 2.32 ?"},
       {"The difference is -6.0 points ([-9.2, -2.8]).", "coefficient -6.0 -9.2 -2.8 +"},
       {"They had 9.2 ± 5.0 SD leaves and 2.9 ± 0.03 SE shoots.", "mean 9.2 5.0 ?; mean 2.9 0.03 ?"},
       {"The mean (SD) age was 54.7 (7.1) years.", "mean 54.7 7.1 ?"},
       {"It fell by 3.8 pp (from 14.8% to 11.0%; 95% CI, 1.4-6.1).", "coefficient 3.8 1.4 6.1 +"},
       {"The rate was 6.2% (95% CI: 16.1-23.0%).", "estimate 6.2 16.1 23.0 -"}});
}

TEST(Sentences, DetachesAnIntervalThatMayDescribeAnotherQuantity) {
  expect_scan_results({{"It rose from 5.5% to 7.5% (95% CI 1.1-3.0).", "estimate 1.1 3.0 ?"},
                       {"Risk fell by 26.0% (95% CI 0.65-0.85).", "estimate 0.65 0.85 ?"},
                       {"It fell by 3.8 (95% CI -6.1 to -1.4).", "estimate -6.1 -1.4 ?"},
                       {"Scores near 9.5 (1.5, 2.5) were rare.", ""}});
}

TEST(Sentences, DoesNotFlagAResultWhoseRolesAreGuessed) {
  expect_scan_results(
      {{"It held (b = 0.42 (2.10), p = .04).", "coefficient 0.42 2.10 .04 ?"},
       {"It rose by 4.1 (SE = 1.2, p = .40 for the interaction).", "coefficient 4.1 1.2 .40 ?"},
       {"It rose by 4.1 (SE = 1.2, p = .40).", "coefficient 4.1 1.2 .40 -"}});
}

TEST(Sentences, ReadsAMedianWithItsRange) {
  const auto result = scan_one_result("The median stay was 13 days (IQR 2–28).");
  EXPECT_EQ(result.test, paper::Statistic::Test::median);
  EXPECT_EQ(result.range_high, "28");
  expect_scan_results({{"Mdn = 31.5, range 2 to 28.", "median 31.5 -"}});
}

TEST(Sentences, ReadsNamedAndSpacedPValues) {
  expect_scan_results({{"t(44) = 0.88, pHolm = .024", "t 44 0.88 .024 -"},
                       {"t(44) = 2.20, p_adj = .099", "t 44 2.20 .099 +"},
                       {"t(44) = 9.12, p << .001", "t 44 9.12 .001 +"},
                       {"t(44) = 9.12, p ≪ .001", "t 44 9.12 .001 +"},
                       {"t(44) = 2.88, p = .0 0 6.", "t 44 2.88 .006 +"},
                       {"F_1,40 = 0.51, MS = 0.004, P = 0.48", "F 1 40 0.51 0.48 +"},
                       {"(HR 1.50, 95% CI 1.10-2.05; P-trend, 0.41)", "ratio 1.50 1.10 2.05 +; p 0.41 ?"}});
}

TEST(Sentences, ReadsALonePValueButNoSignificanceLevel) {
  expect_scan_results({{"The groups differed (p = .017).", "p .017 ?"},
                       {"We considered p < .05 significant.", ""},
                       {"* p < 0.10, ** p < 0.05, *** p < 0.01.", ""}});
}

TEST(Sentences, PairsTheValuesOfListsThatEndInRespectively) {
  expect_scan_results(
      {{"t(28) = 2.20 and 0.10, p = .036 and .92, respectively.", "t 28 2.20 .036 +; t 28 0.10 .92 +"},
       {"t(28) = 2.20 and t(30) = 0.10, p = .036 and .01, respectively.",
        "t 28 2.20 .036 +; t 30 0.10 .01 -"},
       {"t(28) = 2.20, p = .036 and .92, respectively.", "t 28 2.20 ?"}});
}

TEST(Sentences, JoinsAResultAcrossAPageBreak) {
  expect_scan_results({{"t(28) = 2.20,\n\np = .036", "t 28 2.20 .036 +"},
                       {"(t(28) = 2.20, p =\n\n.036).", "t 28 2.20 .036 +"}});
}

TEST(Sentences, ReadsCountsInEachNotation) {
  for (const auto* text :
       {"6/27 (22.2%)", "6 of the 27 patients (22.2%)", "6 (22.2%) of 27", "22.2% (6/27)"}) {
    const auto result = scan_one_result(text);
    EXPECT_EQ(result.count.value_or("") + "/" + result.n.value_or("") + " " + result.percent.value_or(""),
              "6/27 22.2");
  }
  expect_scan_results({{"It peaked in 2010 (45%) and in Model 2 (30%).", ""}});
}

TEST(Sentences, FindsTheSameResultsInEveryChunk) {
  std::string text;
  for (int i = 0; i < 3000; ++i)
    text += "The two groups of households differed in their income, t(28) = 2.20, p = .036.\n\n";
  paper::Paper paper = make_paper(text, "paper.txt");
  EXPECT_EQ(std::ranges::count(paper::scan_paper(paper).results, true, &paper::Statistic::consistent), 3000);
}

}  // namespace
}  // namespace referee
