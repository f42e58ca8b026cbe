#include "package_scenario.hpp"

#include "audit/documentation/documentation_checks.hpp"
#include "audit/inspection/file_checks.hpp"
#include "audit/inspection/personal_data.hpp"
#include "audit/inspection/software_checks.hpp"
#include "data/formats/formats.hpp"

namespace referee::audit {
namespace {

PackageCheck run_documentation_check(std::string_view id, FileMap contents,
                                     std::string_view paper_text = "") {
  const PackageScenario package(std::move(contents));
  const auto checks = check_documentation(package.get_files(), package.read_readme(), paper_text);
  return *std::ranges::find(checks, id, &PackageCheck::id);
}

std::string_view get_readme_outcome(std::string_view id, const std::string& readme) {
  return get_enum_name(run_documentation_check(id, {{"README.md", readme}}).outcome);
}

TEST(DocumentationChecks, FindAReadmeUnderAnyUsualName) {
  for (const std::string name :
       {"README", "readme.TXT", "Read_Me.md", "00_README_FIRST.txt", "ReadMe.docx", "pkg/README.md"})
    EXPECT_EQ(run_documentation_check("readme", {{name, "Text."}}).outcome, CheckOutcome::passed) << name;
}

TEST(DocumentationChecks, DoNotTakeANestedReadmeForTheMainOne) {
  EXPECT_THAT(run_documentation_check("readme", {{"data/README.md", "Text."}, {"fit.R", ""}}).finding,
              HasSubstr("no README"));
}

TEST(DocumentationChecks, RecognizeInstructionsWithoutAHeading) {
  for (const std::string text :
       {"Run `fit.R`.", "KNIT THE\r\nRMD FILE", "    python -u main.py", "master.do runs everything.",
        "Open the project and then source the scripts.", "Type make all"})
    EXPECT_EQ(get_readme_outcome("run-instructions", text), "passed") << text;
}

TEST(DocumentationChecks, DoNotTakeTheWordReplicationForInstructions) {
  EXPECT_EQ(get_readme_outcome("run-instructions", "Replication materials for our paper."), "flagged");
}

TEST(DocumentationChecks, RecognizeADataStatementInAnyWording) {
  for (const std::string text :
       {"DATA AVAILABILITY", "The data was retrieved\nfrom the census.", "We collected survey answers.",
        "[Files](https://dataverse.harvard.edu/x)", "**Source:** the census"})
    EXPECT_EQ(get_readme_outcome("data-availability", text), "passed") << text;
}

TEST(DocumentationChecks, SearchTheDocumentsThatTheReadmeNames) {
  EXPECT_EQ(
      run_documentation_check("data-availability", {{"README.md", "See [notes](docs/notes.md)."},
                                                    {"docs/notes.md", "The data come from the census."}})
          .outcome,
      CheckOutcome::passed);
}

TEST(DocumentationChecks, OnlySuggestAStatementThatThePaperAlreadyHas) {
  const auto get_level = [](std::string_view paper_text) {
    return run_documentation_check("data-availability", {{"README.md", "Hello."}}, paper_text)
        .action.value_or(Action())
        .level;
  };
  EXPECT_EQ(get_level(""), ActionLevel::required);
  EXPECT_EQ(get_level("Data Availability Statement"), ActionLevel::suggested);
}

TEST(DocumentationChecks, AskForACitationOnlyOfOtherPeoplesData) {
  EXPECT_EQ(get_readme_outcome("data-citation", "The data come from the census."), "flagged");
  EXPECT_EQ(
      get_readme_outcome("data-citation", "The data come from the census, https://census.example/2010."),
      "passed");
  EXPECT_EQ(get_readme_outcome("data-citation", "We collected the data."), "passed");
}

TEST(DocumentationChecks, DoNotFlagAReadmeThatCannotBeSearched) {
  EXPECT_EQ(get_readme_outcome("run-instructions",
                               "Este es el paquete de la tesis, para que los datos de la encuesta sirvan."),
            "not_checked");
  EXPECT_THAT(run_documentation_check("run-instructions", {{"README.pdf", "%PDF"}}).finding,
              HasSubstr("it is damaged"));
}

TEST(DocumentationChecks, NameOnlyTheMissingSections) {
  EXPECT_THAT(run_documentation_check("readme-sections", {{"README.md", "fit.R reads wages.csv."}}).items,
              ElementsAre("the time that a run takes"));
}

TEST(DocumentationChecks, SayWhereALicenceWithoutAFileIsNamed) {
  EXPECT_THAT(run_documentation_check("licence", {{"DESCRIPTION", "License: MIT"}}).finding,
              StartsWith("`DESCRIPTION` names"));
  EXPECT_EQ(run_documentation_check("licence", {{"Licence.txt", "MIT"}}).outcome, CheckOutcome::passed);
}

TEST(DocumentationChecks, LocateAnAbsolutePathWithoutQuotingIt) {
  const PackageCheck check =
      run_documentation_check("no-absolute-paths", {{"fit.R", "# /home/old/x\nsetwd('C:/Users/ann/x')"}});
  EXPECT_THAT(check.items, ElementsAre("`fit.R` line 2"));
  EXPECT_THAT(write_json(to_json(check)), testing::Not(HasSubstr("ann")));
}

TEST(DocumentationChecks, IgnorePathsThatAreNotAbsoluteOrNotCode) {
  EXPECT_THAT(
      run_documentation_check(
          "no-absolute-paths",
          {{"a.R", "read.csv(paste0(root, '/data/x.csv'))  # was /home/ann/x.csv"},
           {"a.py", "skipped = ['/projects/']"},
           {"b.Rmd", "Ours is in /home/ann/x."},
           {"c.ipynb",
            R"({"cells": [{"cell_type": "code", "source": ["1"], "outputs": [{"text": ["/home/ann/x.py"]}]}]})"},
           {"renv/activate.R", "'/opt/R/x'"}})
          .items,
      ElementsAre());
}

std::vector<std::string> list_missing_files(const PackageScenario& package) {
  return check_missing_files(package.get_files(), package.read_readme(), package.run, package.index_code())
      .items;
}

TEST(MissingFiles, NameTheScriptThatReadsAnAbsentFile) {
  EXPECT_THAT(list_missing_files(PackageScenario({{"clean.R", "read.csv('Raw.csv')"}, {"fit.R", ""}})),
              ElementsAre("`Raw.csv` (read by `clean.R`)"));
}

TEST(MissingFiles, ExcludeFilesThatAreWrittenDownloadedCompressedOrDocumented) {
  EXPECT_THAT(
      list_missing_files(PackageScenario({{"clean.R",
                                           "read.csv('made.csv'); read.csv('https://x.example/web.csv'); "
                                           "read.csv('big.csv'); read.csv('private.csv')"},
                                          {"make.R", "write.csv(d, 'made.csv')"},
                                          {"big.csv.zip", "PK"},
                                          {"README.md", "private.csv is confidential."}})),
      ElementsAre());
}

TEST(MissingFiles, AreNotFlaggedIfTheReadmeNamesARepository) {
  const PackageScenario package(
      {{"clean.R", "read.csv('raw.csv')"}, {"README.md", "See https://osf.io/abcde."}});
  EXPECT_EQ(check_missing_files(package.get_files(), package.read_readme(), package.run, package.index_code())
                .outcome,
            CheckOutcome::not_checked);
}

TEST(MissingFiles, IncludeAnEmptyDataFile) {
  EXPECT_THAT(list_missing_files(PackageScenario({{"a.csv", ""}, {"fit.R", ""}})),
              ElementsAre("`a.csv` (empty)"));
}

TEST(UnusedFiles, AreThoseThatNothingNamesListsOrReads) {
  PackageScenario package({{"fit.R", "read.csv('data/a.csv')"},
                           {"waves.R", "list.files('waves')"},
                           {"README.md", "See b.csv."},
                           {"data/a.csv", "1"},
                           {"data/a.dta", "1"},
                           {"data/b.csv", "1"},
                           {"data/read.xlsx", "1"},
                           {"data/opened.csv", "1"},
                           {"data/stray.csv", "1"},
                           {"waves/2019.csv", "1"}});
  package.run.read_files.push_back({.name = "data/opened.csv"});
  EXPECT_THAT(check_unused_files(package.get_files(), package.read_readme(), package.run).items,
              ElementsAre("`data/stray.csv`"));
}

TEST(DuplicateFiles, ExcludeSmallFilesAndStyleSheets) {
  const std::string large(2000, '1');
  const PackageScenario package(
      {{"a.csv", large}, {"b.csv", large}, {"c.csv", "x"}, {"d.csv", "x"}, {"e.css", large}});
  EXPECT_THAT(check_duplicate_files(package.get_files(), package.run).items,
              ElementsAre("`b.csv` (same as `a.csv`)"));
}

TEST(PersonalData, RecognizesDirectIdentifiersInAnySpelling) {
  for (const auto* name : {"email", "E-Mail", "first_name", "RecipientLastName", "IPAddress", "Date of birth",
                           "phone_number2", "PROLIFIC_PID", "WorkerId", "respondent_name"})
    EXPECT_TRUE(is_personal_column_name(name)) << name;
}

TEST(PersonalData, IgnoresSimilarNamesAndValues) {
  for (const auto* name :
       {"name", "firm_name", "has_email", "phone", "ip", "latitude", "worker_id", "birth_year", "e@mail"})
    EXPECT_FALSE(is_personal_column_name(name)) << name;
}

TEST(PersonalData, GroupsFilesWithTheSameColumnsAndCountsUnreadOnes) {
  const PackageScenario package({{"a.csv", "1"}, {"b.csv", "1"}, {"c.parquet", "1"}});
  const PackageCheck check = check_personal_data(package.get_files(), [](const FileRecord& file) {
    return file.path.str() == "c.parquet" ? std::nullopt
                                          : std::optional(std::vector<std::string>{"age", "email"});
  });
  EXPECT_THAT(check.items, ElementsAre("`a.csv` and 1 other file (`email`)"));
  EXPECT_THAT(check.finding, HasSubstr("1 data file could not be read"));
}

TEST(ListColumnNames, SkipsATitleAndDetectsTheDelimiter) {
  for (const std::string text : {"id,email\n1,a\n2,b\n", "\xEF\xBB\xBFid;email\r\n1,5;a\r\n2,5;b\r\n",
                                 "Survey,\n\nid,email\n1,a\n2,b\n3,c\n"})
    EXPECT_THAT(data::list_column_names(data::DataFile::make_in_memory("a.csv", text)),
                ElementsAre("id", "email"))
        << text;
}

TEST(SoftwareChecks, NameTheLibrariesThatTheListOmits) {
  const PackageScenario package(
      {{"README.md", "Install tidyverse and fixest."},
       {"fit.R", "library(dplyr); library(fixest); library(stats); sandwich::vcovHC(m)"}});
  EXPECT_THAT(
      check_dependencies_complete(package.get_files(), package.read_readme(), package.index_code()).items,
      ElementsAre("`sandwich`"));
}

TEST(SoftwareChecks, CompareExactVersionsOnly) {
  PackageScenario package(FileMap{{"README.md", "We used R version 4.1.2, and Python 3.8 or later."}});
  package.run.runtimes = {{"Rscript", "Rscript (R) version 4.3.3 (2024-02-29)"},
                          {"python3", "Python 3.11.2"}};
  const std::vector<LibraryVersion> libraries{{.name = "MASS", .declared = "==7.3-60", .used = "7.3.60"},
                                              {.name = "numpy", .declared = "==1.26.*", .used = "1.26.4"},
                                              {.name = "scipy", .declared = ">=1.2", .used = "1.11"},
                                              {.name = "lme4", .declared = "==1.1", .used = "1.10"}};
  EXPECT_THAT(check_versions(package.read_readme(), package.run, libraries).items,
              ElementsAre("`R` 4.3.3 in place of 4.1.2", "`lme4` 1.10 in place of 1.1"));
}

}  // namespace
}  // namespace referee::audit
