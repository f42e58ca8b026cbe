#include "paper/checks/consistency.hpp"

#include <random>

#include "paper/checks/record_check.hpp"
#include "scan_support.hpp"

namespace referee {
namespace {

std::optional<bool> check_starred_interval(const char* stars, const char* low, const char* high,
                                           std::optional<double> level,
                                           const paper::CheckContext& context = {}) {
  paper::Statistic result{.test = paper::Statistic::Test::coefficient,
                          .estimate = "0.50",
                          .ci_low = low,
                          .ci_high = high,
                          .stars = stars,
                          .ci_level = level,
                          .table = paper::TableCell{.legend = {{"*", 0.05}, {"+", 0.1}}}};
  paper::check_consistency(result, context);
  return result.consistent;
}

TEST(Consistency, ComparesStarsWithAnIntervalOfKnownLevel) {
  EXPECT_EQ(check_starred_interval("*", "-0.40", "1.40", 0.95), false);
  EXPECT_EQ(check_starred_interval("", "0.30", "0.70", 0.95), false);
  EXPECT_EQ(check_starred_interval("*", "0.30", "0.70", 0.95), true);
  EXPECT_EQ(check_starred_interval("+", "-0.04", "1.04", 0.95), true);
  EXPECT_EQ(check_starred_interval("*", "-0.40", "1.40", 0.99), true);
  EXPECT_EQ(check_starred_interval("*", "-0.40", "1.40", std::nullopt), true);
}

TEST(Consistency, AllowsAMarginOnlyIfStarsComeFromAPValue) {
  EXPECT_EQ(check_starred_interval("*", "-0.05", "1.05", 0.95), true);
  EXPECT_EQ(check_starred_interval("*", "-0.05", "1.05", std::nullopt, {.starred_null_value = 0}), false);
}

TEST(Consistency, ChecksBothBoundsAgainstTheStandardError) {
  expect_scan_results(
      {{"b = 0.50, SE = 0.10, 95% CI [0.30, 0.70]", "coefficient 0.50 0.10 0.30 0.70 +"},
       {"b = 0.50, SE = 0.10, 95% CI [-0.30, 0.70]", "coefficient 0.50 0.10 -0.30 0.70 -"},
       {"b = 0.50, SE = 0.10, 95% CI [0.30, 7.00]", "coefficient 0.50 0.10 0.30 7.00 -"},
       {"b = 0.50, SE = 0.10, bootstrap 95% CI [0.30, 1.20]", "coefficient 0.50 0.10 0.30 1.20 +"}});
}

TEST(Consistency, UsesThePrintedDfOfACoefficient) {
  expect_scan_results({{"b = 2.00, SE = 1.00, df = 450, p = .090", "coefficient 450 2.00 1.00 .090 -"},
                       {"b = 2.00, SE = 1.00, df = 6, p = .092", "coefficient 6 2.00 1.00 .092 +"}});
}

TEST(Consistency, AllowsAnUnstatedAdjustmentOnlyAmongSeveralPValues) {
  expect_scan_results(
      {{"t(28) = 2.20, p = .072.", "t 28 2.20 .072 -"},
       {"t(28) = 2.20, p = .072; t(28) = 0.10, p = .92.", "t 28 2.20 .072 ?; t 28 0.10 .92 +"},
       {"t(28) = 2.20, p = .50; t(28) = 0.10, p = .92.", "t 28 2.20 .50 -; t 28 0.10 .92 +"},
       {"t(28) = 2.20, p = .018; t(28) = 0.10, p = .92.", "t 28 2.20 .018 -; t 28 0.10 .92 +"}});
}

TEST(Consistency, AppliesGrimmerToAStandardDeviation) {
  expect_scan_results({{"Answers were integers (M = 3.44, SD = 2.47, n = 18).", "mean 3.44 2.47 -"},
                       {"Answers were integers (M = 3.44, SD = 2.45, n = 18).", "mean 3.44 2.45 +"}});
}

TEST(Consistency, NeverFlagsTheMomentsOfIntegerData) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const auto n = static_cast<double>(3 + (random() % 40));
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < n; ++i) {
      const double value = static_cast<double>(random() % 7) - 2;
      sum += value;
      squares += value * value;
    }
    const auto text = fmt::format("Answers were integers (M = {:.2f}, SD = {:.2f}, n = {}).", sum / n,
                                  std::sqrt((squares - (sum * sum / n)) / (n - 1)), n);
    ASSERT_THAT(scan_to_string(text), testing::EndsWith("+")) << text;
  }
}

TEST(Consistency, ChecksAPercentageAgainstItsCount) {
  expect_scan_results({{"6/27 (22.2%)", "count +"},
                       {"9/116 (7.7%)", "count +"},
                       {"6/27 (32.2%)", "count -"},
                       {"6/27 (77.8%) did not", "count ?"},
                       {"The weighted share was 6/27 (32.2%)", "count ?"}});
}

TEST(Consistency, SkipsOnlyTheChecksThatNeedAnUnknownSign) {
  expect_scan_results({{"b = \uFFFD0.50, 95% CI [\uFFFD0.70, \uFFFD0.60]", "coefficient 0.50 0.70 0.60 ?"},
                       {"t(28) = \uFFFD2.20, p = .50", "t 28 2.20 .50 -"}});
}

TEST(Consistency, OmitsANumberOfUnknownSignFromAClaim) {
  paper::Paper paper = make_paper("b = \uFFFD0.50, SE = 0.10", "paper.txt");
  EXPECT_THAT(get_keys(paper::scan_paper(paper).results.at(0).to_reported_fields()),
              testing::ElementsAre("std_error"));
}

TEST(Consistency, NeverFlagsAResultThatWasReadByOcr) {
  paper::Paper paper = make_paper(
      "t(28) = 2.20,\np = .50.\n\nt(28) = 2.20,\np = .036.\n\nt(28) = 2.20, p = .50.", "paper.txt");
  for (auto& entry : paper.source_map) entry.is_ocr = entry.page_or_line == 2 || entry.page_or_line == 5;
  const auto results = paper::scan_paper(paper).results;
  EXPECT_EQ(results.at(0).consistent, std::nullopt);
  EXPECT_EQ(results.at(0).is_ocr, true);
  EXPECT_EQ(results.at(1).consistent, true);
  EXPECT_EQ(results.at(2).consistent, false);
}

TEST(Consistency, FlagsAPValueThatGrosslyContradictsTheInterval) {
  expect_scan_results({{"b = 0.50, 95% CI [0.40, 0.60], p = .90", "coefficient 0.50 0.40 0.60 .90 -"},
                       {"b = -0.50, 95% CI [-0.60, -0.40], p = .90", "coefficient -0.50 -0.60 -0.40 .90 -"},
                       {"OR = 1.50, 95% CI 1.40 to 9.60, p = .90", "ratio 1.50 1.40 9.60 .90 -"},
                       {"OR = 1.05, 95% CI 0.70 to 1.58, p < .001", "ratio 1.05 0.70 1.58 .001 -"}});
}

TEST(Consistency, AllowsAPValueFromAnotherMethodOrHypothesis) {
  expect_scan_results(
      {{"b = 0.50, 95% CI [0.02, 0.98], p = .08", "coefficient 0.50 0.02 0.98 .08 +"},
       {"No heterogeneity (OR = 1.50, 95% CI 1.40 to 1.61, p = .90)", "ratio 1.50 1.40 1.61 .90 +"},
       {"It was noninferior, by noninferiority test (HR = 1.05, 95% CI 0.90 to 1.22, p < .001)",
        "ratio 1.05 0.90 1.22 .001 +"}});
}

TEST(Consistency, DoesNotConfirmAVeryAsymmetricInterval) {
  expect_scan_results({{"b = 0.41, 95% CI [0.40, 0.90]", "coefficient 0.41 0.40 0.90 ?"},
                       {"OR = 4.00, 95% CI [1.00, 16.00]", "ratio 4.00 1.00 16.00 +"}});
}

TEST(Consistency, FlagsAnImpossibleStandardizedDifference) {
  expect_scan_results({{"t(28) = 2.20, p = .036, d = 8.00", "t 28 2.20 .036 -"},
                       {"t(28) = 2.20, p = .036, d = 0.80", "t 28 2.20 .036 +"}});
}

TEST(Consistency, NamesTheUncheckedNumbersOfAConsistentResult) {
  paper::Paper paper = make_paper("t(28) = 2.20, p = .036, d = 0.80", "paper.txt");
  const paper::Statistic result = paper::scan_paper(paper).results.at(0);
  EXPECT_EQ(result.explanation, "Not checked: d.");
  EXPECT_EQ(paper::get_check_explanation(result), std::nullopt);
}

TEST(Consistency, ReadsTheTailsInTheNameOfAPValue) {
  expect_scan_results({{"Related t-test (50) = 2.12, p(2-t) = 0.04", "t 50 2.12 0.04 +"},
                       {"Related t-test (50) = 2.12, p(1-t) = 0.02", "t 50 2.12 0.02 +"}});
}

}  // namespace
}  // namespace referee
