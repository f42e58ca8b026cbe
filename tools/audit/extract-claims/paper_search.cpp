#include "paper_search.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/read_paper.hpp"

namespace referee::audit {
namespace {

// In order of preference among the formats of one document.
constexpr auto kPaperExtensions = std::to_array<std::string_view>({".pdf", ".tex", ".docx", ".md"});

// From the strongest evidence to the weakest.
enum class PaperEvidence : std::uint8_t {
  file_name,       // such as `smith_manuscript.pdf` or `ms/main.pdf`
  directory_name,  // such as `ms/smith.pdf`
  source_file,     // its directory has a LaTeX, R Markdown or Quarto manuscript with the same stem
  abstract         // only its text suggests a paper
};

struct PaperCandidate {
  const FileRecord* file;
  std::string stem;  // the path without its extension
  std::string extension;
  PaperEvidence evidence;
};

// Returns the words of a file name or path in lower case, each between spaces, and with each `/` as a word.
std::string split_name_into_words(std::string_view name) {
  std::string words = " ";
  for (std::size_t index = 0; index < name.size(); ++index) {
    const char c = name[index];
    const bool starts_word =
        index > 0 && c >= 'A' && c <= 'Z' && name[index - 1] >= 'a' && name[index - 1] <= 'z';
    if ((starts_word || !is_letter(c)) && !words.ends_with(' ')) words += ' ';
    if (is_letter(c)) words += c;
    if (c == '/') words += "/ ";
  }
  return to_lower(words.ends_with(' ') ? words : words + ' ');
}

// Cited literature, figures, earlier versions, third-party code and generated output.
bool is_excluded_directory(std::string_view directory) {
  static const Regex hidden(R"((?:^|/)[._])");
  static const Regex excluded(
      " (?:lit|literature|papers|articles|readings?|refs?|references?|bib|bibliography|cited|related|"
      "background|"
      "res+ources?|originals?|fig(?:ure)?s?|plots?|graphs?|graphics|charts?|im(?:g|age)s?|tab(?:le)?s?|"
      "outputs?|"
      "results?|data|materials?|old|past|prior|previous|archived?|backup|misc|supp\\w*|appendi\\w+|slides|"
      "presentations?|posters?|reviews?|templates?|examples?|tests?|vignettes|node modules|renv|packrat|venv|"
      "vendor|libs?|library|cache) ");
  return hidden.search(directory) || excluded.search(split_name_into_words(directory));
}

bool is_excluded_name(std::string_view words) {
  static const Regex excluded(
      " (?:appendi\\w+|supp\\w*|supporting|si|sm|som|esm|code ?book|dictionary|read ?me|licen[cs]e|changelog|"
      "contributing|slides?|presentation|talk|poster|response|reply|rebuttal|cover|letter|reviews?|reviewers?"
      "|"
      "fig(?:ure)?s?|plots?|tab(?:le)?s?|template|preamble|pre ?reg\\w*|questionnaire|instrument|protocol|"
      "original|cited|old|diff|notes?|outline|todo|code|script|notebook|output|log) ");
  return excluded.search(words).has_value();
}

bool has_manuscript_source(const Tree& source, const std::string& stem) {
  static const Regex abstract_or_references(
      R"((?im)\\begin\{abstract\}|^(?:abstract|bibliography):|^#+ *(?:\w+ )?(?:abstract|references)\b)");
  return std::ranges::any_of(std::array{".tex", ".Rmd", ".rmd", ".qmd", ".Rnw"}, [&](const char* extension) {
    const FileRecord* file = source.get_inventory().find(stem + extension);
    return file != nullptr && file->bytes <= kMaxDocumentBytes &&
           abstract_or_references.search(source.read_file(*file));
  });
}

// `relative_stem` is `candidate.stem` relative to the project.
std::optional<PaperEvidence> classify_document(const Tree& source, const PaperCandidate& candidate,
                                               std::string_view relative_stem) {
  static const Regex paper_word(" (?:paper|manuscript|ms|article|preprint) ");
  static const Regex analysis_word(" (?:analys[ie]s|results?) ");
  const std::string_view name = get_base_name(relative_stem);
  const std::string_view directory = relative_stem.substr(0, relative_stem.size() - name.size());
  const std::string words = split_name_into_words(name);
  if (name.starts_with('.') || is_excluded_directory(directory) || is_excluded_name(words))
    return std::nullopt;
  const bool is_in_paper_directory = paper_word.search(split_name_into_words(directory)).has_value();
  if (paper_word.search(words) || (is_in_paper_directory && words.contains(" main ")))
    return PaperEvidence::file_name;
  // Rendered output of the code, or a section of a paper. Checking code against its own output shows nothing.
  if (analysis_word.search(words)) return std::nullopt;
  if (is_in_paper_directory) return PaperEvidence::directory_name;
  return has_manuscript_source(source, candidate.stem) ? PaperEvidence::source_file : PaperEvidence::abstract;
}

// Rejects a figure, a LaTeX fragment and slides, whose paths can look like a paper's.
bool has_paper_content(const Tree& source, const PaperCandidate& candidate) {
  static const Regex document_class(R"(\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?!beamer|standalone))");
  static const Regex prose(R"((?:\p{L}{1,30},? +){6}\p{L}|\p{L} ?= ?[-−]?[\d.]+, )");
  static const Regex abstract_heading(R"((?im)^[#*\s]{0,200}abstract\b)");
  const std::string bytes = source.read_file(*candidate.file);
  if (candidate.extension == ".tex")
    return document_class.search(bytes) && candidate.evidence != PaperEvidence::abstract;
  if (candidate.evidence == PaperEvidence::source_file) return true;
  if (candidate.extension != ".pdf" && candidate.evidence != PaperEvidence::abstract) return true;
  const paper::Paper paper = paper::read_paper(candidate.file->path.str(), bytes,
                                               [](const std::string& /*path*/) { return std::nullopt; });
  if (paper.summary.unreadable_reason) return candidate.evidence == PaperEvidence::file_name;
  return (candidate.evidence == PaperEvidence::abstract ? abstract_heading : prose)
      .search(paper.text)
      .has_value();
}

// Returns one file for each distinct document among `candidates` that has a paper's content.
std::vector<const FileRecord*> select_documents(const Tree& source, std::vector<PaperCandidate> candidates) {
  std::ranges::stable_sort(candidates, {}, [](const PaperCandidate& candidate) {
    return std::ranges::find(kPaperExtensions, candidate.extension);
  });
  std::vector<const FileRecord*> documents;
  std::set<std::string> stems;
  for (const auto& candidate : candidates) {
    if (stems.contains(candidate.stem) || !has_paper_content(source, candidate)) continue;
    stems.insert(candidate.stem);
    if (!std::ranges::contains(documents, candidate.file->sha256, &FileRecord::sha256))
      documents.push_back(candidate.file);
  }
  return documents;
}

}  // namespace

std::vector<const FileRecord*> find_paper_candidates(const Tree& source, std::string_view project_prefix) {
  std::map<PaperEvidence, std::vector<PaperCandidate>> candidates_by_evidence;
  for (const auto& file : source.get_inventory().files) {
    const std::string& path = file.path.str();
    const std::string extension = get_lowercase_extension(path);
    if (!path.starts_with(project_prefix) || !std::ranges::contains(kPaperExtensions, extension) ||
        file.bytes == 0 || file.bytes > paper::kMaxPaperBytes)
      continue;
    PaperCandidate candidate{
        .file = &file, .stem = path.substr(0, path.size() - extension.size()), .extension = extension};
    if (const auto evidence = classify_document(
            source, candidate, std::string_view(candidate.stem).substr(project_prefix.size()))) {
      candidate.evidence = *evidence;
      candidates_by_evidence[*evidence].push_back(std::move(candidate));
    }
  }
  // Checking a PDF starts a sandbox. Beyond this count the search gives up rather than use weaker evidence.
  constexpr std::size_t kMaxCandidates = 50;
  for (auto& [evidence, candidates] : candidates_by_evidence) {
    if (candidates.size() > kMaxCandidates) break;
    if (auto documents = select_documents(source, std::move(candidates)); !documents.empty())
      return documents;
  }
  return {};
}

}  // namespace referee::audit
