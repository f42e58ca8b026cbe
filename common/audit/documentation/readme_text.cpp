#include "audit/documentation/readme_text.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxDocumentCount = 30;
constexpr std::size_t kMaxDocumentLength = 200'000;

// Returns the preference for the format of `path`, 0 being the best, or nullopt if it is not a document.
std::optional<std::size_t> get_format_rank(std::string_view path) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".md", ".markdown", ".txt", "", ".rst", ".org", ".adoc", ".text", ".rmd", ".qmd", ".docx", ".pdf",
       ".rtf", ".html", ".htm", ".tex", ".doc", ".odt"});
  const auto* const found = std::ranges::find(kExtensions, get_lowercase_extension(path));
  return found == kExtensions.end() ? std::nullopt : std::optional<std::size_t>(found - kExtensions.begin());
}

// Returns the READMEs: the shallowest first, then those that are named exactly so, then by format.
std::vector<const FileRecord*> list_readmes(std::span<const FileRecord* const> files) {
  static const auto name =
      Regex::compile_jit(R"((?i)(?<![a-z])read[-_ .]?me(?!t)|(?-i:README|ReadMe|Readme))");
  std::vector<const FileRecord*> readmes;
  for (const FileRecord* file : files) {
    if (name.match(get_base_name(file->path.str())) && get_format_rank(file->path.str()))
      readmes.push_back(file);
  }
  std::ranges::stable_sort(readmes, {}, [](const FileRecord* file) {
    const std::string& path = file->path.str();
    const std::string base_name = to_lower(get_base_name(path));
    return std::tuple(std::ranges::count(path, '/'), base_name.substr(0, base_name.rfind('.')) != "readme",
                      get_format_rank(path));
  });
  return readmes;
}

// Returns the only top-level directory, with a final slash, if no file is outside it; otherwise "".
std::string find_wrapper_directory(std::span<const FileRecord* const> files) {
  if (files.empty()) return "";
  const std::string& path = files.front()->path.str();
  const std::string directory = path.substr(0, path.find('/') + 1);
  return files.back()->path.str().starts_with(directory) ? directory : "";
}

std::string normalize_readme(std::string_view text) {
  std::string normalized = truncate_utf8(text, kMaxDocumentLength);
  std::erase_if(normalized, [](char character) { return character == '*' || character == '`'; });
  return collapse_whitespace(normalized);
}

// Compares the frequency of English function words with that of other languages' and of other scripts.
bool is_english_text(std::string_view text) {
  constexpr std::size_t kMinForeignWordCount = 5;
  static const auto english =
      Regex::compile_jit(R"((?i)\b(?:the|and|of|to|is|are|for|this|with|that|from|we|you)\b)");
  static const auto foreign = Regex::compile_jit(
      R"((?i) (?:de|la|el|los|las|para|que|les|des|est|pour|und|der|die|das|mit|dos|uma|che|per il|het|een|och)(?= ))"
      R"(|[\p{Han}\p{Hiragana}\p{Hangul}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Thai}]{2,6})");
  return foreign.find_all(text).size() < std::max(kMinForeignWordCount, english.find_all(text).size());
}

// Returns the Markdown and text files whose paths `readme` contains, and the data availability statements.
std::vector<const FileRecord*> list_linked_documents(const PackageFiles& files,
                                                     std::span<const FileRecord* const> authored_files,
                                                     std::string_view readme) {
  static const auto path_token = Regex::compile_jit(R"((?i)(?<![\w./-])(?:\./)?\K\w[\w./-]*\.(?:md|rst)\b)");
  static const auto documentation_name = Regex::compile_jit(
      R"((?i)(?:^|/)(?:data[-_ ]?(?:availability|sources?)|install(?:ation)?|instructions|replicat(?:e|ion)|reproduc\w+)\.(?:md|txt|rst)$)");
  static const auto other_name =
      Regex::compile_jit(R"((?i)licen[cs]e|paper|manuscript|analys|changelog|news)");
  std::set<std::string> named_paths;
  for (const RegexMatch& match : path_token.find_all(readme))
    named_paths.insert(files.project + std::string(match[0]));
  std::vector<const FileRecord*> documents;
  for (const FileRecord* file : authored_files) {
    const std::string& path = file->path.str();
    if (documentation_name.match(path) || (named_paths.contains(path) && !other_name.match(path)))
      documents.push_back(file);
  }
  return documents;
}

}  // namespace

bool is_plain_text_document(std::string_view path, std::string_view bytes) {
  return !bytes.contains('\0') && !bytes.starts_with("%PDF") && !bytes.starts_with("{\\rtf") &&
         !get_lowercase_extension(path).starts_with(".htm");
}

ReadmeText collect_readme_text(const PackageFiles& files, const DocumentReader& read_document) {
  const auto authored_files = files.list_authored_files();
  const std::string wrapper = find_wrapper_directory(authored_files);
  ReadmeText readme;
  std::set<std::string> read_stems;  // a README in several formats is read once
  std::size_t document_count = 0;
  const auto append_document = [&](const FileRecord& file) -> std::optional<std::string> {
    const std::string& path = file.path.str();
    const std::string stem = to_lower(path.substr(0, path.size() - get_lowercase_extension(path).size()));
    if (read_stems.contains(stem) || file.bytes == 0 || ++document_count > kMaxDocumentCount)
      return std::nullopt;
    const auto text = read_document(file);
    if (!text) return text.error();
    const std::string normalized = normalize_readme(*text);
    if (normalized.empty()) return std::nullopt;
    read_stems.insert(stem);
    readme.text += normalized + "\n";
    return std::nullopt;
  };

  std::vector<const FileRecord*> nested_readmes;
  for (const FileRecord* file : list_readmes(authored_files)) {
    if (!files.is_top_level(*file) && file->path.str().find('/', wrapper.size()) != std::string::npos) {
      nested_readmes.push_back(file);
      continue;
    }
    const bool had_text = !readme.text.empty();
    if (auto reason = append_document(*file)) readme.unreadable_reason = std::move(reason);
    if (readme.file == nullptr || (!had_text && !readme.text.empty())) readme.file = file;
  }
  if (!readme.text.empty()) readme.unreadable_reason.reset();
  readme.is_empty = readme.file != nullptr && readme.text.empty() && !readme.unreadable_reason;
  readme.is_english = is_english_text(readme.text);
  const auto linked_documents = list_linked_documents(files, authored_files, readme.text);
  for (const FileRecord* file : linked_documents) append_document(*file);
  for (const FileRecord* file : nested_readmes) append_document(*file);
  return readme;
}

}  // namespace referee::audit
