// Rendering a page costs as much as extracting the text of ten, so pages are rendered in two passes. The
// first has the pages with implausible text, and one sample page for each character that is merely unusual.
// The second has the remaining candidates, and runs only if the first found a wrong mapping.
#include "paper/formats/pdf_signs.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/paper.hpp"
#include "paper/formats/pdf_glyph_text.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxSamplePages = 4;

struct PageSignEvidence {
  bool is_implausible = false;
  std::map<std::string, std::size_t> unusual_counts;  // by the character that is where a sign could be
  std::size_t decimal_count = 0;
  std::size_t negative_count = 0;
};

// Returns the words of `page` that are within two words of a digit, separated by spaces.
std::string join_words_near_digits(const Page& page) {
  std::string text;
  std::size_t next_index = 0;
  for (std::size_t i = 0; i < page.words.size(); ++i) {
    if (page.words[i].is_ocr || std::ranges::none_of(page.words[i].text, is_digit)) continue;
    for (next_index = std::max(next_index, i - std::min<std::size_t>(i, 2));
         next_index < std::min(i + 2, page.words.size()); ++next_index) {
      text += ' ';
      text += page.words[next_index].text;
    }
  }
  return normalize_text(text);
}

PageSignEvidence collect_sign_evidence(const Page& page) {
  static const auto implausible = Regex::compile_jit(
      R"([\u0080-\u009F\uE000-\uF8FF\uFFFD¼þÀ¡] ?-?(?:\d*[.:]\d|\d+[ ,;)])|[ (\[=,][!#]\d*\.\d)"
      R"(|\.\d+ ?[\u0080-\u009F\uE000-\uF8FF\uFFFDÃ])");
  // In order: a label to skip, a prefix of a number, a 2 in the place of a minus, a relation, an operator,
  // and stars.
  static const auto unusual = Regex::compile_jit(
      R"re((?i:tables?|fig\.|figures?|sections?|appendix|version) [A-Za-z](*SKIP)(*FAIL)|)re"
      R"re((?|[ (\[]([^-–+±<>=~≈(\[*.\d ])(?:\d{1,3}\.\d+|\.\d\d+)(?![\w/]|[-.]\d))re"
      R"re(|[ (\[](2)0\.\d\d)re"
      R"re(|[ (][pP](?| ?([^-–<>=≈(\[*.\w ]) ?| ([^-–<>=≈(\[*. ]) |([a-zA-Z]))0?[.:]\d\d)re"
      R"re(|\.\d+ ([^-–—+±<>=×x*/%(\[a-d0-2 ]) (?=\d+\.\d))re"
      R"re(|\.\d\d+ ?([!"#$&@\\])))re");
  static const auto decimal = Regex::compile_jit(R"([ (\[=]([-–] ?)?\d{0,3}\.\d+(?![\w/]|\.\d))");
  const std::string text = join_words_near_digits(page);
  PageSignEvidence evidence{.is_implausible = implausible.search(text).has_value()};
  for (const RegexMatch& match : unusual.find_all(text)) ++evidence.unusual_counts[std::string(match[1])];
  for (const RegexMatch& match : decimal.find_all(text)) {
    ++evidence.decimal_count;
    evidence.negative_count += match.has_group(1) ? 1 : 0;
  }
  return evidence;
}

// Returns, for each unusual character, the page that has it most often.
std::set<std::size_t> select_sample_pages(std::span<const PageSignEvidence> evidence) {
  struct CharacterSample {
    std::size_t total_count = 0;
    std::size_t max_page_count = 0;
    std::size_t page_index = 0;
  };
  std::map<std::string, CharacterSample> samples;
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    for (const auto& [character, count] : evidence[i].unusual_counts) {
      CharacterSample& sample = samples[character];
      sample.total_count += count;
      if (count > sample.max_page_count) sample = {sample.total_count, count, i};
    }
  }
  auto ranked = samples | std::views::values | std::ranges::to<std::vector>();
  std::ranges::stable_sort(ranked, std::greater{}, &CharacterSample::total_count);
  return ranked | std::views::take(kMaxSamplePages) | std::views::transform(&CharacterSample::page_index) |
         std::ranges::to<std::set>();
}

// A paper with almost no negative numbers may have lost its minus signs. Returns the two pages of such a
// paper that have the most decimal numbers.
std::vector<std::size_t> select_unsigned_pages(std::span<const PageSignEvidence> evidence) {
  constexpr std::size_t kMinDecimalCount = 6;
  std::size_t decimal_count = 0;
  std::size_t negative_count = 0;
  std::vector<std::size_t> page_indexes;
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    decimal_count += evidence[i].decimal_count;
    negative_count += evidence[i].negative_count;
    if (evidence[i].decimal_count >= kMinDecimalCount && evidence[i].negative_count == 0)
      page_indexes.push_back(i);
  }
  if (100 * negative_count > decimal_count) return {};
  std::ranges::stable_sort(page_indexes, std::greater{},
                           [&](std::size_t i) { return evidence[i].decimal_count; });
  page_indexes.resize(std::min<std::size_t>(page_indexes.size(), 2));
  return page_indexes;
}

}  // namespace

std::set<std::size_t> recover_signs(std::span<Page> pages, const DrawingLoader& load_drawings) {
  const auto evidence = pages | std::views::transform(collect_sign_evidence) | std::ranges::to<std::vector>();
  SignCorrections corrections;
  std::set<std::size_t> failed_indexes;
  const auto correct_pages = [&](const std::set<std::size_t>& page_indexes) {
    if (page_indexes.empty()) return;
    const auto drawings = load_drawings(page_indexes);
    for (const std::size_t index : page_indexes) {
      if (const auto entry = drawings.find(index); entry != drawings.end()) {
        const SignCorrections page_corrections = correct_signs(pages[index], entry->second);
        corrections.has_symbols |= page_corrections.has_symbols;
        corrections.has_undetectable |= page_corrections.has_undetectable;
      } else {
        std::ranges::for_each(pages[index].words, mark_unknown_sign);
        failed_indexes.insert(index);
      }
    }
  };
  std::set<std::size_t> first_pass = select_sample_pages(evidence);
  for (const std::size_t index : select_unsigned_pages(evidence)) first_pass.insert(index);
  for (std::size_t i = 0; i < pages.size(); ++i) {
    if (evidence[i].is_implausible) first_pass.insert(i);
  }
  correct_pages(first_pass);
  std::set<std::size_t> second_pass;
  for (std::size_t i = 0; i < pages.size(); ++i) {
    const bool is_candidate = (corrections.has_symbols && !evidence[i].unusual_counts.empty()) ||
                              (corrections.has_undetectable && evidence[i].decimal_count > 0);
    if (is_candidate && !first_pass.contains(i)) second_pass.insert(i);
  }
  correct_pages(second_pass);
  return failed_indexes;
}

}  // namespace referee::paper
