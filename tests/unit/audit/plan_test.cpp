#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "audit/planning/planned_scripts.hpp"
#include "languages/scripts/file_names.hpp"

namespace referee {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

languages::Script make_script(const std::string& path, std::string_view text) {
  static const languages::RunPolicy policy = languages::RunPolicy::load_default();
  return {path, text, *languages::select_runner(policy, path, text)};
}

std::vector<std::string> list_script_paths(const languages::ScriptList& scripts) {
  std::vector<std::string> paths;
  paths.reserve(scripts.size());
  for (const languages::Script* script : scripts) paths.push_back(script->path);
  return paths;
}

TEST(DocumentCode, HasInlineCodeButNoDisabledOrForeignChunk) {
  const languages::Script script =
      make_script("a.qmd",
                  "`r one()` and `{r} two()`\n```{r, eval=FALSE}\nno()\n```\n"
                  "```{r}\n#| eval: false\nno()\n```\n```{python}\nno()\n```\n```{r}\nthree()\n```\n");
  EXPECT_EQ(script.code, "one()\ntwo()\nthree()\n");
}

TEST(DocumentCode, HasSweaveChunksAndExpressions) {
  EXPECT_EQ(make_script("a.Rnw", "<<a, echo=FALSE>>=\none()\n@\n\\Sexpr{two({1})}\n% \\Sexpr{no()}\n").code,
            "one()\ntwo({1})\n");
}

TEST(FindPlannedScripts, FollowsChildDocumentsAndIncludes) {
  const std::array scripts{make_script("a.qmd", "{{< include _b.qmd >}}\n```{r, child='c.Rmd'}\n```\n"),
                           make_script("_b.qmd", ""), make_script("c.Rmd", ""), make_script("d.Rmd", "")};
  EXPECT_THAT(list_script_paths(audit::find_planned_scripts(scripts, {{"rmarkdown", "a.qmd"}})),
              ElementsAre("a.qmd", "_b.qmd", "c.Rmd"));
}

TEST(FindPlannedScripts, FollowsOnlyTheNamedMakeGoal) {
  const std::array scripts{make_script("Makefile", "all: fit\n\tpython3 b.py\nfit:\n\tRscript a.R\n"),
                           make_script("a.R", ""), make_script("b.py", ""), make_script(".Rprofile", "")};
  EXPECT_THAT(list_script_paths(audit::find_planned_scripts(scripts, {{"make", "-B", "fit"}})),
              ElementsAre("a.R", ".Rprofile"));
}

TEST(FindPlannedScripts, FollowsImportsButNoDocstringOrMessage) {
  const std::array scripts{make_script("a.py",
                                       "'''\nimport b\n'''\nimport subprocess\nfrom lib import "
                                       "c\nprint('b.py')\nlabel = 'made by x/b.py'\n"),
                           make_script("b.py", ""), make_script("lib/__init__.py", ""),
                           make_script("lib/c.py", "from .d import x"), make_script("lib/d.py", "")};
  EXPECT_THAT(list_script_paths(audit::find_planned_scripts(scripts, {{"python3", "a.py"}})),
              UnorderedElementsAre("a.py", "lib/__init__.py", "lib/c.py", "lib/d.py"));
}

TEST(FindPlannedScripts, FollowsASourcedDirectory) {
  const std::array scripts{make_script("a.R", "lapply(list.files('R', full.names = TRUE), source)"),
                           make_script("R/b.R", ""), make_script("c.R", "")};
  EXPECT_THAT(list_script_paths(audit::find_planned_scripts(scripts, {{"Rscript", "a.R"}})),
              ElementsAre("a.R", "R/b.R"));
}

TEST(FindPlannedScripts, ReadsADeclaredShellCommand) {
  const std::array scripts{make_script("a.R", ""), make_script("sub/a.R", "")};
  EXPECT_THAT(list_script_paths(audit::find_planned_scripts(
                  scripts, {{"sh", "-c", "cd sub && Rscript -e 'source(\"a.R\")'"}})),
              ElementsAre("sub/a.R"));
}

TEST(FindStepScripts, ResolvesAStepAfterCd) {
  const std::array scripts{make_script("a.R", ""), make_script("sub/a.R", "")};
  const audit::Command plan{.command = {"Rscript", "a.R"},
                            .later_steps = {{"cd", "sub"}, {"Rscript", "a.R"}}};
  EXPECT_THAT(audit::find_step_scripts(scripts, plan, 1), ElementsAre());
  EXPECT_THAT(list_script_paths(audit::find_step_scripts(scripts, plan, 2)), ElementsAre("sub/a.R"));
}

TEST(AreSimilarFileNames, AcceptsSeparatorsInflectionsAndTypos) {
  EXPECT_TRUE(languages::are_similar_file_names("Survey Data 2019.csv", "survey_data_2019.CSV"));
  EXPECT_TRUE(languages::are_similar_file_names("x_clean.rda", "x_cleaned.RData"));
  EXPECT_TRUE(languages::are_similar_file_names("analsis.dta", "analysis.dta"));
}

TEST(AreSimilarFileNames, RejectsNamesThatMayMeanOtherData) {
  for (const auto& [name, other_name] : {std::pair("x_clean.csv", "x.csv"),
                                         {"wave1.csv", "wave2.csv"},
                                         {"s1_2.csv", "s12.csv"},
                                         {"wave_ii.csv", "wave_iii.csv"},
                                         {"gambia.csv", "zambia.csv"},
                                         {"iceland.csv", "ireland.csv"},
                                         {"male.csv", "female.csv"},
                                         {"sample.csv", "sampleb.csv"},
                                         {"survey.csv", "survey.dta"},
                                         {"lag_1.csv", "lag_-1.csv"}})
    EXPECT_FALSE(languages::are_similar_file_names(name, other_name)) << name;
}

}  // namespace
}  // namespace referee
