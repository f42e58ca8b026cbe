#include "audit/inspection/figure_matching.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "languages/scripts/documents.hpp"
#include "languages/scripts/package_path.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxFigureCount = 500;
constexpr std::size_t kMaxCaptionsPerFigure = 26;
constexpr std::size_t kMaxSourceCandidateCount = 60;
constexpr std::size_t kMaxSourceCandidateBytes = std::size_t{4} << 20;
constexpr std::size_t kMinSharedLetterCount = 6;
constexpr std::size_t kSufficientSharedLetterCount = 30;

// Retains only ASCII letters, in lower case, so that markup, hyphenation and line numbers do not matter.
std::string make_caption_key(std::string_view caption) {
  std::string letters = to_lower(caption);
  std::erase_if(letters, [](char character) { return !is_letter(character); });
  return letters;
}

// Returns the first sentence of `caption`, shortened.
std::string shorten_caption(std::string_view caption) {
  constexpr std::size_t kMaxCaptionLength = 140;
  static const Regex first_sentence(R"(^.{8,}?\p{Ll}{3}\)?(?=\. \p{Lu}|\.$| Notes?[:.]))");
  return truncate_utf8(first_sentence.search(caption).value_or(caption), kMaxCaptionLength);
}

struct CaptionPair {
  std::size_t shared_letter_count = 0;
  std::size_t printed_index = 0;
  std::size_t source_index = 0;
  std::size_t caption_index = 0;
};

// Pairs each name and each source at most once, the longest common prefix first.
std::vector<CaptionPair> pair_captions(std::span<const PrintedCaption> printed,
                                       std::span<const FigureSource> sources) {
  std::vector<std::string> printed_keys;
  for (const PrintedCaption& caption : printed) printed_keys.push_back(make_caption_key(caption.text));
  std::vector<CaptionPair> pairs;
  for (std::size_t source_index = 0; source_index < sources.size(); ++source_index) {
    const auto& captions = sources[source_index].captions;
    for (std::size_t caption_index = 0; caption_index < std::min(captions.size(), kMaxCaptionsPerFigure);
         ++caption_index) {
      const std::string key = make_caption_key(captions[caption_index]);
      for (std::size_t printed_index = 0; printed_index < printed.size(); ++printed_index) {
        const auto count = static_cast<std::size_t>(
            std::ranges::mismatch(key, printed_keys[printed_index]).in1 - key.begin());
        if (count >= std::clamp(key.size(), kMinSharedLetterCount, kSufficientSharedLetterCount))
          pairs.push_back({count, printed_index, source_index, caption_index});
      }
    }
  }
  std::ranges::stable_sort(pairs, std::greater(), &CaptionPair::shared_letter_count);
  std::set<std::string_view> paired_names;
  std::set<std::size_t> paired_sources;
  std::vector<CaptionPair> selected;
  for (const CaptionPair& pair : pairs) {
    if (paired_sources.contains(pair.source_index) ||
        !paired_names.insert(printed[pair.printed_index].name).second)
      continue;
    paired_sources.insert(pair.source_index);
    selected.push_back(pair);
  }
  return selected;
}

std::vector<FigureSource> parse_document(const PackageFiles& files, const std::string& path,
                                         std::string_view text) {
  const auto load_included_text = [&](const std::string& included_path) -> std::string {
    for (const std::string& directory : {languages::get_parent_directory(path), std::string()}) {
      const auto resolved = languages::resolve_package_path(directory, included_path);
      const FileRecord* file = resolved ? files.inventory.find(*resolved) : nullptr;
      if (file != nullptr && file->bytes <= kMaxSourceCandidateBytes) return to_utf8(files.read_file(*file));
    }
    return "";
  };
  auto sources = parse_figure_sources(path, replace_all(to_utf8(text), "\r\n", "\n"), load_included_text);
  sources.resize(std::min(sources.size(), kMaxFigureCount));
  return sources;
}

// Returns the documents that may be the source of the paper at `paper_path`, the most probable first.
std::vector<const FileRecord*> list_source_candidates(const PackageFiles& files,
                                                      const std::string& paper_path) {
  std::vector<const FileRecord*> candidates = files.list_authored_files();
  std::erase_if(candidates, [](const FileRecord* file) {
    const std::string extension = get_lowercase_extension(file->path.str());
    return file->bytes > kMaxSourceCandidateBytes ||
           (extension != ".tex" && extension != ".md" && !languages::is_literate_document(file->path.str()));
  });
  const std::string stem = languages::get_stem(paper_path);
  const std::string directory = languages::get_parent_directory(paper_path);
  // A generated .tex file does not say which chunk drew a figure, and a small one is probably a table.
  std::ranges::stable_sort(candidates, std::greater(), [&](const FileRecord* file) {
    const std::string& path = file->path.str();
    return std::tuple(languages::get_stem(path) == stem, languages::get_parent_directory(path) == directory,
                      languages::is_literate_document(path), file->bytes);
  });
  candidates.resize(std::min(candidates.size(), kMaxSourceCandidateCount));
  return candidates;
}

// Returns one figure for each printed name, in text order.
std::vector<PaperFigure> merge_figures(std::span<const PrintedCaption> printed,
                                       std::span<const FigureSource> sources,
                                       std::span<const CaptionPair> pairs) {
  std::vector<PaperFigure> figures;
  std::set<std::string_view> names;
  for (const CaptionPair& pair : pairs) {
    const PrintedCaption& caption = printed[pair.printed_index];
    const FigureSource& source = sources[pair.source_index];
    names.insert(caption.name);
    figures.push_back(
        {caption.name, shorten_caption(source.captions[pair.caption_index]), caption.offset, source});
  }
  for (const PrintedCaption& caption : printed) {
    if (!caption.may_be_prose && names.insert(caption.name).second)
      figures.push_back(
          {.name = caption.name, .caption = shorten_caption(caption.text), .offset = caption.offset});
  }
  std::ranges::sort(figures, {}, &PaperFigure::offset);
  // A caption with computed text matches nothing. If every other figure is at its own index, so is that one.
  const auto is_in_order = [&](const CaptionPair& pair) {
    return figures[pair.source_index].name == printed[pair.printed_index].name;
  };
  if (figures.size() == sources.size() && 2 * pairs.size() >= figures.size() &&
      std::ranges::all_of(pairs, is_in_order)) {
    for (std::size_t index = 0; index < figures.size(); ++index) figures[index].source = sources[index];
  }
  return figures;
}

// Numbers the figures of a paper that is its own source, whose text does not have their numbers.
std::vector<PaperFigure> number_figures(std::span<const FigureSource> sources) {
  std::vector<PaperFigure> figures;
  std::array<std::size_t, 2> counts{};
  for (const FigureSource& source : sources) {
    if (source.captions.empty() || source.captions.back().empty()) continue;
    figures.push_back({.name = fmt::format("{}Figure {}", source.is_in_appendix ? "Appendix " : "",
                                           ++counts.at(source.is_in_appendix ? 1 : 0)),
                       .caption = shorten_caption(source.captions.back()),
                       .source = source});
  }
  return figures;
}

}  // namespace

PaperFigures match_paper_figures(const PackageFiles& files, const PaperDocument& paper) {
  auto printed = find_printed_captions(paper.text);
  printed.resize(std::min(printed.size(), kMaxFigureCount));
  const auto paper_file = std::ranges::find_if(
      files.inventory.files, [&](const FileRecord& file) { return file.sha256 == paper.sha256; });
  const std::string paper_path =
      paper_file == files.inventory.files.end() ? paper.name : paper_file->path.str();
  if (!paper.source_text.empty()) {
    const auto sources = parse_document(files, paper_path, paper.source_text);
    const auto pairs = pair_captions(printed, sources);
    const bool has_printed_numbers = !pairs.empty() || (sources.empty() && !printed.empty());
    return {paper_path,
            has_printed_numbers ? merge_figures(printed, sources, pairs) : number_figures(sources)};
  }
  if (printed.empty()) return {};

  PaperFigures best{.figures = merge_figures(printed, {}, {})};
  std::size_t best_pair_count = 0;
  const auto candidates = list_source_candidates(files, paper_path);
  for (const FileRecord* candidate : candidates) {
    const auto sources = parse_document(files, candidate->path.str(), files.read_file(*candidate));
    const auto pairs = pair_captions(printed, sources);
    if (pairs.size() <= best_pair_count) continue;
    best_pair_count = pairs.size();
    best = {candidate->path.str(), merge_figures(printed, sources, pairs)};
  }
  return best;
}

}  // namespace referee::audit
