#include "paper/extraction/scan.hpp"

#include <random>

#include "core/base/text.hpp"
#include "paper/formats/page_layout.hpp"
#include "scan_support.hpp"
#include "stats/numeric/distributions.hpp"

namespace referee {
namespace {

TEST(Scan, AttachesAnIntervalToTheUnknownStatisticBeforeIt) {
  expect_scan_results(
      {{"OR = 2.9, 95% CI = [1.5, 5.3]", "ratio 2.9 1.5 5.3 +"},
       {"OR = 2.9, λ_LR = 17.3, 95% CI = [14.9, 29.3]", "ratio 2.9 ?; estimate 17.3 14.9 29.3 +"}});
}

// Lays out each of `texts` as a PDF page, and returns the p-value of the first result. A word that starts
// with `#` is a line number in the margin.
std::string scan_first_p_value(std::initializer_list<std::string_view> texts) {
  std::vector<paper::Page> pages;
  for (const auto text : texts) {
    paper::Page& page = pages.emplace_back(paper::Page{.width = 600, .height = 800});
    double top = 200;
    for (const auto line : split(text, '\n')) {
      top += 12;
      for (const auto word : split(line, ' ')) {
        const bool is_margin = word.starts_with('#');
        const double left = is_margin ? 10 : 60 + (5 * static_cast<double>(word.data() - line.data()));
        page.words.push_back({std::string(word.substr(is_margin ? 1 : 0)),
                              {left, top, left + (5 * static_cast<double>(word.size())), top + 10}});
      }
    }
  }
  paper::Paper paper{.summary = {.name = "p.pdf", .pages = pages.size(), .files = {{.name = "p.pdf"}}}};
  paper::append_pages(paper, std::move(pages));
  return paper::scan_paper(paper).results.at(0).p.value_or("none");
}

TEST(Scan, ReadsNoAxisOrLineNumberAsPartOfAResult) {
  EXPECT_EQ(scan_first_p_value({"It held, F(5, 16) = 133.2, p <", ".001 in all."}), ".001");
  EXPECT_EQ(scan_first_p_value({"It held, F(5, 16) = 133.2, p <", "1\n2\n3"}), "none");
  EXPECT_EQ(scan_first_p_value({"#89 No effect,\n#90 F(2, 15) = 2.97,\n#91 p = .082."}), ".082");
}

TEST(Scan, ParsesCommonNotations) {
  expect_scan_results(
      {{"t₁₇ = −2·56; P = 0·020", "t 17 -2.56 0.020 +"},
       {"(P = 0.02, t = 2.56, d.f. = 17)", "t 17 2.56 0.02 +"},
       {"F = 4.61, df = 2, 57, p = .014", "F 2 57 4.61 .014 +"},
       {"F(1,2418) = 7,300; p = 0,007", "F 1 2418 7.300 0.007 +"},
       {"X-squared = 9.12, df = 2, p-value = 0.01046", "chi2 2 9.12 0.01046 +"},
       {"𝜒²(3) = 48.60, 𝑝 < 10⁻⁹", "chi2 3 48.60 1e-9 +"},
       {"r = .31, n = 120, p = <.001", "r .31 .001 +"},
       {"F(1, 31) = 9.40, ηp² = .23, p = .004", "F 1 31 9.40 .004 +"},
       {"F-statistic: 91.38 on 1 and 30 DF,  p-value: 1.294e-10", "F 1 30 91.38 1.294e-10 +"},
       {"(hazard ratio, 0.74; 95% CI, 0.65 to 0.85; P<0.001)", "ratio 0.74 0.65 0.85 0.001 +"},
       {"t(28) ⫽ ⫺2.20, p ⬍ .05", "t 28 -2.20 .05 +"},
       {"b = -0.30, 95% CI [−0.50 −0.10]", "coefficient -0.30 -0.50 -0.10 +"},
       {"OR = 1.50, SE = 0.30, z = 2.03, p = .043", "z 1.50 0.30 2.03 .043 +"},
       {"z = 2.10, r = .30, p = .50; Q(12) = 30.1, p = .003", "z 2.10 .50 -; chi2 12 30.1 .003 +"},
       {"OR 2.5 (95% CI 1.1–2.2)", "ratio 2.5 1.1 2.2 -"},
       {"(M = 3.2 kg, SD = 1.1), t(28) = 2.20, p = .036", "mean 3.2 1.1 ?; t 28 2.20 .036 +"}});
  expect_scan_results(
      {{R"(*t*(28) = 2.20, _p_ = .036; *F*~3,96~ = 5.47, *p* \< .01; &chi;<sup>2</sup>(1) = 4.90, $p = .03$)",
        "t 28 2.20 .036 +; F 3 96 5.47 .01 +; chi2 1 4.90 .03 +"}},
      "paper.md");
  expect_scan_results(
      {{"\\newcommand{\\tt}[2]{$t(#1) = #2$}\\tt{28}{2.20}\\footnote{A note}, \\emph{p}~=~.036 % "
        "t(9) = 9.0, p = .9",
        "t 28 2.20 .036 +"}},
      "paper.tex");
}

TEST(Scan, FindsAResultAtAnyOffsetAfterEqualsSigns) {
  for (std::size_t length = 1; length < 400; ++length) {
    EXPECT_EQ(scan_to_string(std::string(length, '=') + "\nt(28) = 2.20, p = .036"), "t 28 2.20 .036 +")
        << length;
    EXPECT_EQ(scan_to_string("=" + std::string(length, ' ') + "t(28) = 2.20, p = .036"), "t 28 2.20 .036 +")
        << length;
  }
}

TEST(Scan, IgnoresNonStatisticsAndAmbiguousPairs) {
  expect_scan_results({{"With F(0, 1) = 0.5 and t(1) = 0.25, at z = 2.3.", ""},
                       {"(x = -22, y = -4, z = -18, p = .003)", "p .003 ?"},
                       {"U = 31, p = .04, with B = 1000 draws and M = 5.", "effect_size .04 ?"},
                       {"t(28) = 2.20, U = 31, p = .9", "t 28 2.20 ?; effect_size .9 ?"},
                       {"t(28) = 2.20 and t(30) = 0.10, p = .036 and .92", "t 28 2.20 ?; t 30 0.10 ?"},
                       {"t(28) = 2.20, p =\n\n5 things were seen", "t 28 2.20 ?"}});
}

TEST(Scan, AppliesOnlyTheCaveatsThatThePaperStates) {
  expect_scan_results(
      {{"So t(25) = 1.86, p = .037.", "t 25 1.86 .037 -"},
       {"All tests are one-tailed. So t(25) = 1.86, p = .037.", "t 25 1.86 .037 +"},
       {"So z = 1.86, p = .031, one-tailed. But t(25) = 1.86, p = .037.", "z 1.86 .031 +; t 25 1.86 .037 -"},
       {"So t(28) = 2.20, p = .11, Bonferroni-corrected.", "t 28 2.20 .11 +"},
       {"So t(28) = 2.20, p = .01, Bonferroni-corrected.", "t 28 2.20 .01 -"},
       {"We used Holm's method. So t(28) = 2.20, p = .11.", "t 28 2.20 .11 ?"},
       {"No correction for multiple comparisons was made. So t(28) = 2.20, p = .11.", "t 28 2.20 .11 -"},
       {"We did not use one-tailed tests. So t(25) = 1.86, p = .037.", "t 25 1.86 .037 -"},
       {"b = 0.50, SE = 0.20, p = .03", "coefficient 0.50 0.20 .03 ?"},
       {"b = 0.50, SE = 0.20, t(90) = 3.50, p < .001", "t 90 0.50 0.20 3.50 .001 -"},
       {"It was low (M = 5.19, SD = 1.3, n = 28).", "mean 5.19 1.3 ?"},
       {"Answers were whole numbers. It was low (M = 5.19, SD = 1.3, n = 28).", "mean 5.19 1.3 -"},
       {"Answers were whole numbers. It was low (M = 5.18, SD = 1.3, n = 28).", "mean 5.18 1.3 +"},
       {"Three items took whole numbers (M = 5.19, SD = 1.3, n = 28).", "mean 5.19 1.3 +"}});
}

TEST(Scan, NeverFlagsARoundingDifference) {
  std::mt19937 random(8);
  for (int i = 0; i < 500; ++i) {
    const double t = std::normal_distribution(0.0, 2.5)(random);
    const double error = std::uniform_real_distribution(0.01, 3.0)(random);
    const stats::Distribution distribution{stats::Distribution::Family::t,
                                           static_cast<double>(2 + (random() % 200))};
    const auto get_random_precision = [&] { return 1 + (random() % 4); };
    const auto text = fmt::format("b = {:.{}f}, SE = {:.{}f}, t({}) = {:.{}f}, p = {:.{}f}", t * error,
                                  get_random_precision(), error, get_random_precision(), distribution.df, t,
                                  get_random_precision(), 2 * distribution.compute_upper_tail(std::abs(t)),
                                  get_random_precision());
    ASSERT_THAT(scan_to_string(text), testing::EndsWith("+")) << text;
  }
}

constexpr std::string_view kRSummaryOutput = R"(Coefficients:
            Estimate Std. Error t value Pr(>|t|)
(Intercept)  37.2851     1.8776  19.858  < 2e-16 ***
wave 2       -5.3445     0.5591  -9.559 1.29e-10 ***
---
Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
Multiple R-squared:  0.7528,	Adjusted R-squared:  0.7446
)";

TEST(Scan, InterpretsTablesByTheirHeadingsAndNotes) {
  expect_scan_results(
      {{kRSummaryOutput,
        "coefficient 37.2851 1.8776 19.858 2e-16 +; coefficient -5.3445 0.5591 -9.559 1.29e-10 +; "
        "r_squared 0.7528 ?; adj_r_squared 0.7446 ?"}});
  expect_scan_results({{"Effect\tF\tdf1\tdf2\tp\nA\t4.84\t1\t28\t.036\nB\t1.00\t1\t28\t.001",
                        "F 1 28 4.84 .036 +; F 1 28 1.00 .001 -"},
                       {"\tM\tSD\tt(28)\tp\nA\t4.1\t1.0\t2.20\t.50", "mean 4.1 1.0 ?; t 28 2.20 .50 -"},
                       {"\tr\tp\tN\nA\t.31\t<.001\t120", "r .31 .001 +"},
                       {"\tb\tSE\tt\nA\t-1.090\t0.152\t-7.140\nB\t0.105\t0.100\t1.050",
                        "coefficient -1.090 0.152 -7.140 +; coefficient 0.105 0.100 1.050 +"}});
  const auto scan_with_note = [](std::string_view note) {
    return scan_to_string(fmt::format("| | (1) |\n|--|--|\n| Age | 0.42** |\n| | (2.80) |\n\n{}", note),
                          "paper.md");
  };
  EXPECT_EQ(scan_with_note("t statistics in parentheses; ** p<.05"), "coefficient 0.42 2.80 +");
  EXPECT_EQ(scan_with_note("Standard errors in parentheses; ** p<.05"), "coefficient 0.42 2.80 -");
  EXPECT_EQ(scan_with_note("Standard errors in parentheses."), "coefficient 0.42 2.80 ?");
  EXPECT_EQ(scan_with_note("Odds ratios. Standard errors in parentheses; ** p<.05"), "ratio 0.42 2.80 ?");
  EXPECT_EQ(scan_with_note("Standard deviations in parentheses."), "mean 0.42 2.80 ?");
}

TEST(ReadPaper, NamesTheFileThatIsUnreadable) {
  for (const auto& [name, bytes] : {std::pair("empty.txt", ""),
                                    {"latin.md", "caf\351"},
                                    {"truncated.pdf", "%PDF-1.4"},
                                    {"text.docx", "text"},
                                    {"paper.rtf", "text"}})
    EXPECT_THAT(make_paper(bytes, name).summary.unreadable_reason.value_or(""), HasSubstr(name));
}

TEST(Scan, HandlesEveryTruncationOfEveryTextFormat) {
  const std::string text =
      std::string(kRSummaryOutput) +
      R"(\def\a#1{#1}\begin{tabular}{ll}\multicolumn{2}{c}{é}\\ x & \a{1.5}$^{*}$\\ & (0.2) \end{tabular} <table><tr><td>a</td></table> |a|*t*(2)=3.1, p<.5|)";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    for (const auto* name : {"a.txt", "a.md", "a.tex"}) {
      paper::Paper paper = make_paper(text.substr(0, size), name);
      for (const auto& result : paper::scan_paper(paper).results)
        ASSERT_LE(result.location.end, paper.text.size());
    }
  }
}

}  // namespace
}  // namespace referee
