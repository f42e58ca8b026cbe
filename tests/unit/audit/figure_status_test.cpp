#include "audit/inspection/figure_status.hpp"
#include "package_scenario.hpp"

namespace referee::audit {
namespace {

constexpr std::string_view kFigurePaperText = "Figure 1: Wages over the life cycle\n\nMore text.\n";

std::vector<Exhibit> assess_paper(const PackageScenario& package,
                                  std::string_view paper_text = kFigurePaperText) {
  return assess_figures(match_paper_figures(package.get_files(), {.name = "paper.pdf", .text = paper_text}),
                        package.inventory, package.run, package.index_code());
}

FileMap make_latex_package() {
  return {{"ms/paper.tex",
           "% \\begin{figure}\\includegraphics{old}\\caption{Wages over the life "
           "cycle}\\end{figure}\n\\input{body}"},
          {"ms/body.tex",
           "\\begin{figure}\\includegraphics[width=5cm]{../out/wages}\n"
           "\\caption{\\label{w}Wages over the \\emph{life} cycle}\\end{figure}"},
          {"out/wages.pdf", "deposited"},
          {"fit.R", "ggsave('out/wages.pdf')"}};
}

TEST(FindPrintedCaptions, SkipsReferencesAndAListOfFigures) {
  const auto captions = find_printed_captions(
      "Figure 1: Wages . . . . . . 3\nFigure 2 shows wages.\nFig. 3 Hours by age\n\nFIGURE A1\nPrices\n");
  ASSERT_EQ(captions.size(), 2U);
  EXPECT_EQ(captions[0].name, "Figure 3");
  EXPECT_EQ(captions[1].name, "Figure A1");
}

TEST(AssessFigures, IsFullIfTheRunWroteTheFileThatTheSourceIncludes) {
  PackageScenario package(make_latex_package());
  package.add_written_file("out/wages.pdf");
  const Exhibit figure = assess_paper(package).at(0);
  EXPECT_EQ(figure.status, ExhibitStatus::full);
  EXPECT_THAT(figure.scripts, ElementsAre("fit.R"));
  EXPECT_EQ(figure.files.at(0).deposited_path, "out/wages.pdf");
  EXPECT_FALSE(figure.files.at(0).is_identical);
}

TEST(AssessFigures, DoesNotCountACopiedFile) {
  PackageScenario package(make_latex_package());
  package.add_written_file("out/wages.pdf", "it is a copy of a file that came with the package");
  EXPECT_EQ(assess_paper(package).at(0).status, ExhibitStatus::none);
}

TEST(AssessFigures, IsPartialIfTheRunWroteThatNameElsewhere) {
  PackageScenario package(make_latex_package());
  package.add_written_file("tmp/wages.png");
  const Exhibit figure = assess_paper(package).at(0);
  EXPECT_EQ(figure.status, ExhibitStatus::partial);
  EXPECT_THAT(figure.note, HasSubstr("`tmp/wages.png` in place of `out/wages.pdf`"));
}

TEST(AssessFigures, IsUnknownIfItsScriptWasNotRun) {
  FileMap contents = make_latex_package();
  contents["plot.R"] = std::exchange(contents["fit.R"], "");
  const Exhibit figure = assess_paper(PackageScenario(contents)).at(0);
  EXPECT_EQ(figure.status, ExhibitStatus::unknown);
  EXPECT_THAT(figure.scripts, ElementsAre("plot.R"));
}

TEST(AssessFigures, FindsTheImageOfTheChunkThatIsEvaluated) {
  PackageScenario package(FileMap{
      {"paper.Rmd",
       "(ref:w) Wages over the life cycle\n\n```{r old, eval=FALSE, fig.cap='(ref:w)'}\nplot(x)\n```\n"
       "```{r wages, fig.cap='(ref:w)'}\nplot(y)\n```\n"}});
  package.run.plan = Command{.command = {"rmarkdown", "paper.Rmd"}};
  package.add_written_file("figure/wages-1.pdf");
  const Exhibit figure = assess_paper(package).at(0);
  EXPECT_EQ(figure.status, ExhibitStatus::full);
  EXPECT_EQ(figure.files.at(0).written_path, "figure/wages-1.pdf");
}

TEST(AssessFigures, DoesNotConcludeFromAFileNameAlone) {
  PackageScenario package(FileMap{{"fit.R", "png('fig_01.png')"}});
  package.add_written_file("fig_01.png");
  package.add_written_file("fig_10.png");
  const Exhibit figure = assess_paper(package).at(0);
  EXPECT_EQ(figure.status, ExhibitStatus::unknown);
  EXPECT_THAT(figure.note, HasSubstr("wrote `fig_01.png`, named after it"));
}

TEST(MatchPaperFigures, NumbersTheFiguresOfALatexPaper) {
  const PackageScenario package({});
  const std::string figure = R"(\begin{figure}\caption{Wages}\end{figure})";
  const auto figures = match_paper_figures(package.get_files(),
                                           {.name = "a.tex", .source_text = figure + "\\appendix" + figure})
                           .figures;
  ASSERT_EQ(figures.size(), 2U);
  EXPECT_EQ(figures[1].name, "Appendix Figure 1");
}

}  // namespace
}  // namespace referee::audit
