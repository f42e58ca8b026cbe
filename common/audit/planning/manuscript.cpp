#include "audit/planning/manuscript.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "languages/scripts/documents.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxSourceBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxComparedDocumentCount = 50;
constexpr std::size_t kMaxComparedLineCount = 200;
constexpr std::size_t kMinTitleLetterCount = 12;
constexpr std::size_t kTitlePageLetterCount = 1500;
constexpr std::size_t kPhraseLetterCount = 40;

// Retains only ASCII letters, in lower case, so that markup, hyphenation and line breaks do not matter.
std::string extract_letters(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char c) { return !is_letter(c); });
  return letters;
}

std::string read_source_start(const ScriptCatalog& catalog, const std::string& path) {
  const FileRecord* file = catalog.get_source().get_inventory().find(path);
  return file == nullptr ? "" : catalog.get_source().read_prefix(*file, kMaxSourceBytes);
}

std::string remove_extension(const std::string& path) {
  return path.substr(0, path.size() - get_lowercase_extension(path).size());
}

// Returns the paper's path in the package, found by digest and else by name, or nullopt.
std::optional<std::string> locate_paper(const ScriptCatalog& catalog, const PaperIdentity& paper) {
  std::optional<std::string> best;
  int best_score = 0;
  for (const auto& file : catalog.get_source().get_inventory().files) {
    const int score = (file.sha256 == paper.sha256 ? 2 : 0) +
                      (get_base_name(file.path.str()) == get_base_name(paper.name) ? 1 : 0);
    if (score > best_score) {
      best = file.path.str();
      best_score = score;
    }
  }
  return best;
}

bool has_paper_title(std::string_view document, std::string_view paper_letters) {
  static const Regex title(R"((?m)^title\s*:\s*[|>]?-?\s*(.+)|\\title\{([^}]+)|^\s*"# (.+?)(?:\\n)?",?$)");
  const RegexMatch match = title.match(document);
  const std::string letters = extract_letters(fmt::format("{}{}{}", match[1], match[2], match[3]));
  return letters.size() >= kMinTitleLetterCount &&
         paper_letters.substr(0, kTitlePageLetterCount).contains(letters);
}

// Returns the fraction of the long lines of `document` whose first words occur in the paper.
double measure_prose_overlap(std::string_view document, std::string_view paper_letters) {
  static const auto prose = Regex::compile_jit(R"((?m)^[A-Z][A-Za-z ,.'-]{55})");
  std::size_t line_count = 0;
  std::size_t shared_count = 0;
  for (const RegexMatch& line : prose.find_all(document)) {
    if (line_count == kMaxComparedLineCount) break;
    ++line_count;
    if (paper_letters.contains(extract_letters(line[0]).substr(0, kPhraseLetterCount))) ++shared_count;
  }
  return static_cast<double>(shared_count) / static_cast<double>(line_count + 2);
}

languages::ScriptList list_documents(const ScriptCatalog& catalog) {
  languages::ScriptList documents =
      catalog.list_scripts({ScriptRole::analysis, ScriptRole::helper, ScriptRole::supplier});
  std::erase_if(documents, [](const languages::Script* script) { return !script->runner->command_prefix; });
  return documents;
}

}  // namespace

void exclude_duplicate_documents(ScriptCatalog& catalog, const PaperIdentity& paper) {
  std::map<std::string, languages::ScriptList> by_path_stem;
  for (const languages::Script* document : list_documents(catalog))
    by_path_stem[remove_extension(document->path)].push_back(document);
  const std::string paper_letters = extract_letters(paper.text);
  for (const auto& [path_stem, duplicates] : by_path_stem) {
    if (duplicates.size() < 2) continue;
    const std::string rendered =
        read_source_start(catalog, path_stem + ".tex") + read_source_start(catalog, path_stem + ".html");
    const bool prefers_quarto = rendered.empty() || rendered.contains("quarto");
    const languages::Script* original =
        std::ranges::max(duplicates, {}, [&](const languages::Script* document) {
          // Rounded to tenths, so that the rendered files decide between two documents with nearly the same
          // prose.
          const int overlap = static_cast<int>(
              10 * measure_prose_overlap(read_source_start(catalog, document->path), paper_letters));
          return std::tuple(overlap, (get_lowercase_extension(document->path) == ".qmd") == prefers_quarto,
                            languages::is_literate_document(document->path));
        });
    for (const languages::Script* document : duplicates) {
      if (document != original) catalog.exclude_script(*document);
    }
  }
}

const languages::Script* find_manuscript(ScriptCatalog& catalog, const PaperIdentity& paper) {
  static const Regex conventional_name(
      R"((?i)(?:^|/)(?:manuscript|paper|ms|article)(?:\.\w+$|/(?:index|main)\.))");
  static const Regex conventional_directory(R"((?i)(?:^|/)(?:manuscript|paper|ms|article|writing|draft)s?$)");
  static const Regex supplement(
      R"((?i)supp|appendix|response|reply|letter|(?<![a-z])(?:si|sm|som)(?![a-z]))");
  const auto paper_path = locate_paper(catalog, paper);
  const std::string paper_letters = extract_letters(paper.text);
  languages::ScriptList documents = list_documents(catalog);
  const auto is_paper_sibling = [&](const languages::Script* script) {
    return paper_path &&
           languages::get_parent_directory(script->path) == languages::get_parent_directory(*paper_path);
  };
  const bool has_one_sibling = std::ranges::count_if(documents, is_paper_sibling) == 1;
  std::ranges::stable_partition(documents, is_paper_sibling);
  const languages::Script* best = nullptr;
  double best_score = 0;
  for (std::size_t i = 0; i < documents.size(); ++i) {
    const languages::Script* document = documents[i];
    const bool has_paper_name =
        !paper.name.empty() && languages::get_stem(document->path) == languages::get_stem(paper.name);
    if (!has_paper_name && supplement.match(languages::get_stem(document->path))) continue;
    const std::string text = i < kMaxComparedDocumentCount ? read_source_start(catalog, document->path) : "";
    const double overlap = measure_prose_overlap(text, paper_letters);
    const bool is_in_paper_directory =
        has_one_sibling && is_paper_sibling(document) && languages::is_literate_document(document->path) &&
        conventional_directory.match(languages::get_parent_directory(document->path));
    // An analysis notebook often bears the paper's title, so a title counts only with some of the paper's
    // prose.
    const bool has_title = has_paper_title(text, paper_letters) && (overlap > 0 || documents.size() == 1);
    const double score = (has_paper_name ? 8 : 0) + (overlap > 0.5 ? 4 : 0) + (has_title ? 2 : 0) +
                         (conventional_name.match(document->path) || is_in_paper_directory ? 1 : 0);
    const double tie_breaker = (overlap + (is_paper_sibling(document) ? 1 : 0)) / 2;
    if (score > 0 && score + tie_breaker > best_score) {
      best = document;
      best_score = score + tie_breaker;
    }
  }
  return best;
}

languages::NameSet list_included_tables(const ScriptCatalog& catalog, const PaperIdentity& paper,
                                        const languages::Script* manuscript) {
  static const auto input =
      Regex::compile_jit(R"((?m)%.*(*SKIP)(*FAIL)|\\(?:input|include|\w+input)\s*\{\K[^}]+)");
  std::string text = manuscript != nullptr ? read_source_start(catalog, manuscript->path) : "";
  if (const auto paper_path = locate_paper(catalog, paper); paper_path && manuscript == nullptr) {
    text = read_source_start(catalog, remove_extension(*paper_path) + ".tex");
    if (text.empty())
      text = read_source_start(
          catalog, languages::resolve_package_path(languages::get_parent_directory(*paper_path), "main.tex")
                       .value_or(""));
  }
  languages::NameSet names;
  for (const RegexMatch& path : input.find_all(text))
    names.insert(to_lower(get_base_name(trim(path[0]))) +
                 (get_lowercase_extension(path[0]).empty() ? ".tex" : ""));
  return names;
}

}  // namespace referee::audit
