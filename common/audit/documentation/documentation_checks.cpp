#include "audit/documentation/documentation_checks.hpp"

#include <algorithm>

#include "audit/documentation/absolute_paths.hpp"
#include "audit/documentation/check_builder.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

// The patterns search for a topic's content and not for its heading, since few READMEs follow a template.
namespace referee::audit {
namespace {

// The remainder of a sentence. A dot within a file name or a URL does not end one.
constexpr std::string_view kSentenceGap = R"((?:[^.\n]|\.(?! )){0,160}?)";
constexpr std::string_view kScriptName = R"(\w\.(?:[rq]md|rnw|r|py|ipynb|do|m|jl|sh|sas|sps|m?js)\b)";
constexpr std::string_view kDataRepository =
    R"(dataverse|osf\.io|zenodo\.org/record|10\.5281/zenodo|dryad|figshare|icpsr|kaggle\.com|data\.mendeley|)"
    R"(10\.7910/DVN|10\.3886/|ukdataservice|ipums|pangaea|\bdata\.gov|huggingface\.co/datasets)";
constexpr std::string_view kOriginalData =
    R"(\b(?:we|I|the authors?) (?:\w+ )?(?:collected|gathered|recruited|surveyed|scraped|simulated|fielded)\b|)"
    R"(\b(?:our|we ran|we conducted) (?:\w+ ){0,2}(?:experiments?|surveys?)\b|\b(?:on|via|through|from) (?:MTurk|Prolific|Mechanical Turk)\b|)"
    R"(\bdata(?:sets?)?\b{gap}\b(?:is|are|was|were) (?:\w+ )?(?:simulated|invented|synthetic|made up|fictional))";

class DocumentationChecker {
 public:
  DocumentationChecker(const PackageFiles& files, const ReadmeText& readme, std::string_view paper_text)
      : files_(files),
        authored_files_(files.list_authored_files()),
        readme_(readme),
        paper_text_(paper_text) {}

  [[nodiscard]] PackageCheck check_readme() const {
    constexpr CheckBuilder kCheck{"readme", "README"};
    if (readme_.file == nullptr)
      return kCheck.make_flagged("The package has no README in its top directory.", ActionLevel::required,
                                 "Add a README that says where the data came from, what software the code "
                                 "needs and how to run it.");
    if (readme_.is_empty)
      return kCheck.make_flagged("The README is empty.", ActionLevel::required,
                                 "Say in the README where the data came from, what software the code needs "
                                 "and how to run it.");
    return kCheck.make_passed(fmt::format("The package has {}.", quote_name(readme_.file->path.str())));
  }

  [[nodiscard]] PackageCheck check_run_instructions() const {
    constexpr CheckBuilder kCheck{"run-instructions", "Instructions to run the code"};
    if (readme_contains(
            R"(\b(?:Rscript|python3?|bash|sh|julia|stata\S*|matlab|node|jupyter|quarto)(?: \S+){0,3}? \S*{script}|)"
            R"(\b(?:re-?)?(?:run(?:s|ning)?|execut(?:e|es|ing)|knit(?:ting)?|render(?:ing)?|sourc(?:e|ing)(?!:| (?:code|data|script|file))|open(?! (?:an|a|source|science|data)\b)|compile)\b)"
            R"({gap}(?:{script}|\b(?:scripts?|code|notebooks?|make(?:file)?|do-?files?|programs?|r ?markdown|rmd|analys[ie]s|commands?)\b)|)"
            R"({script}{gap}\b(?:runs|reproduces|replicates|should be run|must be run)\b|\b(?:source|render|tar_make)\(|)"
            R"(\b(?:how to (?:run|reproduce|replicate)|instructions? (?:to|for) replicat|replication (?:instructions|steps)|steps to rep|)"
            R"(docker (?:run|compose)|snakemake|make (?:all|paper|analysis)\b|referee (?:audit|verify)))"))
      return kCheck.make_passed("The README says how to run the code.");
    if (const auto reason = find_unchecked_reason()) return kCheck.make_unchecked(*reason);
    return kCheck.make_flagged("The README does not say how to run the code.", ActionLevel::required,
                               "Say in the README which scripts to run, and in what order.");
  }

  [[nodiscard]] PackageCheck check_dependencies_stated() const {
    constexpr CheckBuilder kCheck{"dependencies-stated", "Software requirements"};
    for (const FileRecord* file : authored_files_) {
      if (file->bytes > 0 && is_requirements_file(file->path.str()))
        return kCheck.make_passed(fmt::format("{} lists the software.", quote_name(file->path.str())));
    }
    if (readme_contains(
            R"(\b(?:requirements?|dependenc|prerequisites?|standard library|base R\b|sessionInfo|install\.packages|library\(|)"
            R"((?:pip3?|conda|ssc) install|(?:python|R|node(?:\.js)?|stata|julia|matlab|sas|spss)(?:/\w+)? \(?(?:v\.? ?|version:? |R|[>=≥]+ ?)?\d|)"
            R"((?:requires?|required|needs?|needed|following|install)\b{gap}\b(?:packages?|librar(?:y|ies)|software|python|stata)\b))"))
      return kCheck.make_passed("The README states the software.");
    if (const auto reason = find_unchecked_reason()) return kCheck.make_unchecked(*reason);
    return kCheck.make_flagged("The software that the code needs is not stated.", ActionLevel::required,
                               "List the software and libraries, with their versions, in the README or in a "
                               "lockfile.");
  }

  [[nodiscard]] PackageCheck check_readme_sections() const {
    constexpr CheckBuilder kCheck{"readme-sections", "Other README sections"};
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kTopics{{
        {"a description of the data files",
         R"(\w\.(?:csv|tsv|dta|sav|xlsx?|rds|rda(?:ta)?|parquet|sas7bdat|feather|dat)\b|data(?:set)? ?(?:list|files?)\b|\bcodebook|\bdata/|\bdata\b{gap}\b(?:contains|includes|folder|directory)\b)"},
        {"a description of the programs",
         R"({script}|\b(?:scripts?|code|programs?)(?:/|\b{gap}\b(?:contains|folder|directory)\b)|\bcontains\b{gap}\b(?:scripts|code)\b)"},
        {"the time that a run takes",
         R"(\brun[- ]?times?\b|\b(?:running|computation|computing|execution|wall[- ]clock) time|\b(?:takes?|took|taking|runs?|finish\w*|complet\w+|requires?|needs?)\b{gap})"
         R"((?:\b(?:seconds?|minutes?|hours?|days?|overnight)|\d ?(?:s|secs?|mins?|h|hrs?))\b)"},
        {"which program makes each table and figure",
         R"(\b(?:tables?|fig(?:ure)?s?|exhibits)\b{gap}{script}|{script}{gap}\b(?:tables?|fig(?:ure)?s?|exhibits)\b|list of (?:tables|figures|exhibits)|\b(?:tables?|figures?) numbers)"},
    }};
    if (const auto reason = find_unchecked_reason()) return kCheck.make_unchecked(*reason);
    // A document with embedded code shows which code makes each exhibit, and so does a single script.
    const auto is_literate = [](const FileRecord* file) {
      static const auto manuscript = Regex::compile_jit(R"((?i)(?<!readme)\.(?:[rq]md|rnw)$)");
      return static_cast<bool>(manuscript.match(file->path.str()));
    };
    const auto script_count = std::ranges::count_if(
        authored_files_, [](const FileRecord* file) { return is_code_file(file->path.str()); });
    const bool needs_exhibit_list = script_count > 1 && std::ranges::none_of(authored_files_, is_literate);
    std::vector<std::string> missing_topics;
    const auto topics = std::span(kTopics).first(needs_exhibit_list ? 4 : 3);
    for (const auto& [topic, pattern] : topics) {
      if (!readme_contains(pattern)) missing_topics.emplace_back(topic);
    }
    if (missing_topics.empty())
      return kCheck.make_passed("The README describes the data, the programs and the time that a run takes.");
    return kCheck.make_flagged(fmt::format("The README seems to lack {} of the template README.",
                                           format_count(missing_topics.size(), "topic")),
                               ActionLevel::suggested,
                               fmt::format("Add to the README: {}.", join(missing_topics, "; ")),
                               missing_topics);
  }

  [[nodiscard]] PackageCheck check_data_availability() const {
    constexpr CheckBuilder kCheck{"data-availability", "Data availability statement"};
    if (has_data_statement()) return kCheck.make_passed("The README says where the data came from.");
    if (const auto reason = find_unchecked_reason()) return kCheck.make_unchecked(*reason);
    if (contains_pattern(paper_text_,
                         R"(\bdata (?:and \w+ )?(?:availability|accessibility)|availability of data)"))
      return kCheck.make_flagged("The paper has a data availability statement, and the README has none.",
                                 ActionLevel::suggested,
                                 "Repeat the paper's data availability statement in the README.");
    return kCheck.make_flagged(
        "The README has no data availability statement.", ActionLevel::required,
        "Say in the README where the data came from, and who may obtain and share them.");
  }

  [[nodiscard]] PackageCheck check_data_citation() const {
    constexpr CheckBuilder kCheck{"data-citation", "Data citation"};
    if (readme_contains(kDataRepository) ||
        readme_contains(
            R"(\b(?:data(?:sets?)?|sources?)\b{gap}(?:https?://(?!github|img\.)|\bdoi\b|\((?:19|20)\d\d\))|\bsource:{gap}.{0,80}\b(?:19|20)\d\d\b)"))
      return kCheck.make_passed("The README cites or links to a source of the data.");
    if (contains_pattern(paper_text_, kDataRepository) ||
        contains_pattern(paper_text_, R"(\[data ?(?:set|file)\]|\breplication\sdata\sfor\b)"))
      return kCheck.make_passed("The paper cites or links to a data repository.");
    if (readme_contains(kOriginalData))
      return kCheck.make_passed("The README says that the data are the authors' own.");
    if (const auto reason = find_unchecked_reason()) return kCheck.make_unchecked(*reason);
    if (!has_data_statement()) return kCheck.make_unchecked("The README names no source of data.");
    return kCheck.make_flagged("No citation or link for the data was found in the README.",
                               ActionLevel::suggested,
                               "Unless you collected the data yourselves, cite each source in the README and "
                               "the paper, with its DOI or URL.");
  }

  [[nodiscard]] PackageCheck check_licence() const {
    constexpr CheckBuilder kCheck{"licence", "Licence"};
    static const Regex licence_file(R"((?i)^(?:\w+[-_])?(?:(?:un)?licen[cs]es?|copying)(?:$|[-_. /]))");
    static const Regex metadata_file(R"(^(?:DESCRIPTION|CITATION\.cff|pyproject\.toml|package\.json)$)");
    std::optional<std::string> naming_file;
    if (readme_.file != nullptr &&
        readme_contains(
            R"(creative ?commons|\bCC[- ]?(?:BY|0)\b|\b(?:MIT|BSD|Apache|GNU|[AL]?GPL)\b{gap}licen[cs]e|licen[cs]e{gap}\b(?:MIT|BSD|Apache|[AL]?GPL))"))
      naming_file = readme_.file->path.str();
    for (const FileRecord* file : authored_files_) {
      const std::string& path = file->path.str();
      const auto name =
          std::string_view(path).substr(path.starts_with(files_.project) ? files_.project.size() : 0);
      if (file->bytes > 0 && licence_file.match(name) && !is_code_file(name) && !name.ends_with(".csv"))
        return kCheck.make_passed(fmt::format("The package has {}.", quote_name(path)));
      if (metadata_file.match(name) &&
          contains_pattern(files_.read_text(*file), R"((?m)^\s*"?license"? *[:=] *\S)"))
        naming_file = path;
    }
    if (naming_file)
      return kCheck.make_flagged(
          fmt::format("{} names a licence, but the package has no licence file.", quote_name(*naming_file)),
          ActionLevel::suggested, "Add a LICENSE file with the text of that licence.");
    return kCheck.make_flagged(
        "The package has no licence file.", ActionLevel::suggested,
        "Add a LICENSE file that covers the code and the data, so that others may reuse them.");
  }

 private:
  // `pattern` ignores letter case, and may contain the placeholders {gap} and {script}.
  static bool contains_pattern(std::string_view text, std::string_view pattern) {
    const std::string expanded =
        replace_all(replace_all(pattern, "{gap}", kSentenceGap), "{script}", kScriptName);
    return !text.empty() && Regex::compile_jit("(?i)" + expanded).match(text);
  }

  [[nodiscard]] bool readme_contains(std::string_view pattern) const {
    return contains_pattern(readme_.text, pattern);
  }

  [[nodiscard]] bool has_data_statement() const {
    const auto is_statement = [](const FileRecord* file) {
      static const auto name = Regex::compile_jit(R"((?i)(?:^|/)data[-_ ]?availability[^/]*$)");
      return file->bytes > 0 && name.match(file->path.str());
    };
    return std::ranges::any_of(authored_files_, is_statement) || readme_contains(kDataRepository) ||
           readme_contains(kOriginalData) ||
           readme_contains(
               R"(\bdata(?:sets?)?\b{gap}\b(?:availab|sources?\b|provenance|obtained|downloaded|retrieved|collected|provided by|)"
               R"(can be found|originally|)"
               R"(confidential|restricted|proprietary|simulated|invented|synthetic|c[oa]mes? from|(?:is|are|were|was) (?:\w+ )?from))"
               R"(|\b(?:sources?|origin|provenance|availability) of (?:the )?data|\bdata(?:sets?)? from\b|\bsources?:)");
  }

  // Returns why the absence of a topic from the README cannot be established, or nullopt if it can.
  [[nodiscard]] std::optional<std::string> find_unchecked_reason() const {
    if (readme_.file == nullptr || readme_.is_empty) return "There is no README to search.";
    if (readme_.unreadable_reason)
      return fmt::format("The README is unreadable: {}.", *readme_.unreadable_reason);
    if (!readme_.is_english) return "The README is not in English.";
    return std::nullopt;
  }

  const PackageFiles& files_;
  std::vector<const FileRecord*> authored_files_;
  const ReadmeText& readme_;
  std::string_view paper_text_;
};

}  // namespace

bool names_data_repository(const ReadmeText& readme) {
  return static_cast<bool>(Regex::compile_jit(fmt::format("(?i){}", kDataRepository)).match(readme.text));
}

bool is_requirements_file(std::string_view path) {
  static const auto name = Regex::compile_jit(
      R"((?i)^(?:(?-i:DESCRIPTION)|[\w-]*requirements?[\w-]*\.(?:txt|in)|(?:environment|conda-lock|pnpm-lock)\.ya?ml|)"
      R"((?:renv|packrat|uv|poetry|pixi|pipfile|yarn)\.lock|(?:pyproject|project|manifest)\.toml|pipfile|setup\.py|)"
      R"(package(?:-lock)?\.json|lake-manifest\.json|dockerfile|install\.r)$)");
  return static_cast<bool>(name.match(get_base_name(path)));
}

std::vector<PackageCheck> check_documentation(const PackageFiles& files, const ReadmeText& readme,
                                              std::string_view paper_text) {
  const DocumentationChecker checker(files, readme, paper_text);
  return {checker.check_readme(),          checker.check_run_instructions(),
          checker.check_readme_sections(), checker.check_data_availability(),
          checker.check_data_citation(),   checker.check_licence(),
          check_absolute_paths(files),     checker.check_dependencies_stated()};
}

}  // namespace referee::audit
