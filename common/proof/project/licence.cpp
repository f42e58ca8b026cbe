#include "proof/project/licence.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::proof {
namespace {

// A text matches if it contains `phrases` in order and its word count is in range. A longer text has
// additional terms.
struct LicenceFingerprint {
  std::vector<std::string> identifiers;  // SPDX identifiers that have the same text
  std::vector<std::string> phrases;
  std::size_t min_word_count = 0;
  std::size_t max_word_count = 0;
  REFEREE_RECORD(JsonField("identifiers", identifiers), JsonField("phrases", phrases),
                 JsonField("least_words", min_word_count), JsonField("most_words", max_word_count))
};

// Returns the letters and digits of `text` in lower case, with one space for each run of other characters.
std::string normalize_words(std::string_view text) {
  std::string words;
  for (const char c : to_lower(text)) {
    if (is_letter(c) || is_digit(c)) {
      words += c;
    } else if (!words.empty() && !words.ends_with(' ')) {
      words += ' ';
    }
  }
  return words;
}

bool matches_fingerprint(const LicenceFingerprint& licence, std::string_view words) {
  const auto word_count = static_cast<std::size_t>(std::ranges::count(words, ' '));
  for (const auto& phrase : licence.phrases) {
    const auto offset = words.find(phrase);
    if (offset == std::string_view::npos) return false;
    words.remove_prefix(offset);
  }
  return word_count >= licence.min_word_count && word_count <= licence.max_word_count;
}

}  // namespace

void check_licence(const Tree& source, const DeclaredLicence& declaration, ProofReport& report) {
  const std::string& declared = declaration.identifier;
  constexpr std::string_view kFingerprintsPath = "policies/lean/licences.json";
  const Regex file_name_pattern(R"((?i)^(licen[cs]e|copying|unlicense|ofl)(\.(md|markdown|txt))?$)");
  std::vector<std::string> paths;
  for (const auto& file : source.get_inventory().files) {
    if (file_name_pattern.search(file.path.str())) paths.push_back(file.path.str());
  }
  if (paths.size() != 1) {
    report.diagnostics.push_back(
        {.code = "licence.file",
         .summary = paths.empty() ? "there is no licence file at the top of the source"
                                  : "there is more than one licence file: " + format_truncated_list(paths),
         .next_action =
             "keep exactly one, named LICENSE, at the top; for a project in a subdirectory, give the top as "
             "SOURCE and the subdirectory with --project-path"});
    return;
  }
  const FileRecord& file = *source.get_inventory().find(paths.front());
  const std::string words = normalize_words(source.read_prefix(file, std::size_t{1} << 20));
  const auto fingerprints = parse_record<std::vector<LicenceFingerprint>>(
      read_file(get_product_root() / kFingerprintsPath, kMaxDocumentBytes), kFingerprintsPath);
  const auto match = std::ranges::find_if(fingerprints, [&](const LicenceFingerprint& fingerprint) {
    return matches_fingerprint(fingerprint, words);
  });
  if (match == fingerprints.end()) {
    report.diagnostics.push_back(
        {.code = "licence.unknown",
         .summary = fmt::format("{} is not a standard licence that referee knows", file.path),
         .next_action = "use the unchanged text of one that docs/proofs.md lists",
         .file = paths.front()});
    return;
  }
  const std::string detected =
      std::ranges::contains(match->identifiers, declared) ? declared : match->identifiers.front();
  report.license = LicenceFile{.path = file.path,
                               .sha256 = file.sha256,
                               .declared_identifier = declared,
                               .detected_identifier = detected};
  if (declared.empty() || declared == detected) return;
  report.diagnostics.push_back(
      {.code = "licence.mismatch",
       .summary = fmt::format("the licence file is {}, but `project.license` says {}", detected, declared),
       .next_action = "make them agree, letter for letter",
       .file = declaration.file,
       .line = declaration.line});
}

}  // namespace referee::proof
