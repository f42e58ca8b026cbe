#include "paper/tables/text_runs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "core/base/text.hpp"
#include "paper/tables/parse_cell.hpp"

namespace referee::paper {
namespace {

// Distances, as multiples of the height of a word.
constexpr double kMinRunGap = 0.62;
constexpr double kMinWordGap = 0.12;
constexpr double kMaxSymbolGap = 1.1;
constexpr double kMaxProseGap = 1.5;
constexpr double kCharacterWidth = 0.5;
constexpr double kTextLineSpacing = 1.2;

constexpr std::size_t kMaxNumericRunBytes = 80;
constexpr std::size_t kMaxAlignedLineBytes = 2000;
constexpr std::size_t kContextLineCount = 20;

bool has_letters(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return is_letter(c) && c != 'e' && c != 'E'; });
}

bool is_dash(std::string_view text) { return text == "-" || text == "–"; }

bool is_number_start(std::string_view text) {
  if (text.starts_with("–")) text.remove_prefix(std::string_view("–").size());
  const std::size_t offset = text.find_first_not_of("-+.<>$");
  return offset < 3 && offset < text.size() && is_digit(text[offset]) && !has_letters(text);
}

double measure_character_width(const PositionedWord& word) {
  return (word.right - word.left) / static_cast<double>(word.span.end - word.span.start);
}

// Returns whether the words at `index - 1` and `index`, which only a space separates, are numbers of
// different cells. `run_text` is the text of the run up to `index`.
bool separates_numbers(const Paper& paper, std::span<const PositionedWord> words, std::size_t index,
                       std::string_view run_text) {
  const std::string_view previous = paper[words[index - 1].span];
  const std::string_view text = paper[words[index].span];
  if (!is_digit(previous.back()) && !std::string_view(")]*%").contains(previous.back())) return false;
  if (has_letters(previous) || run_text.find_last_of("([") + 1 > run_text.find_last_of(")]") + 1)
    return false;
  if (is_dash(text)) {
    return index + 1 < words.size() && is_number_start(paper[words[index + 1].span]) &&
           words[index].left - words[index - 1].right > 2 * (words[index + 1].left - words[index].right);
  }
  if (text.starts_with('(') && previous.starts_with('(') && previous.ends_with(')')) return true;
  const bool is_thousands_group = previous.size() - previous.find_last_not_of("0123456789") <= 4 &&
                                  !previous.contains('.') && is_digit(previous.back()) &&
                                  text.find_first_not_of("0123456789") >= 3 && text.size() >= 3 &&
                                  (text.size() == 3 || !is_digit(text[3]));
  const double gap = (words[index].left - words[index - 1].right) / words[index].height;
  return is_number_start(text) && (!is_thousands_group || gap > 0.4);
}

// Returns the gap that separates runs on the line that starts at `words[0]`. In a row of a table, it is only
// somewhat wider than the row's narrowest space.
double choose_run_gap(std::span<const PositionedWord> words) {
  double min_gap = kMinRunGap;
  double max_gap = 0;
  for (std::size_t i = 1; i < words.size() && words[i].line == words[0].line; ++i) {
    const double gap = (words[i].left - words[i - 1].right) / words[i].height;
    if (gap > 1.5 * kMinWordGap) min_gap = std::min(min_gap, gap);
    max_gap = std::max(max_gap, gap);
  }
  return max_gap > kMaxProseGap ? std::clamp(1.8 * min_gap, 0.48, kMinRunGap) : kMinRunGap;
}

bool starts_run(const Paper& paper, std::span<const PositionedWord> words, std::size_t first,
                std::size_t index, double run_gap, bool is_aligned_text) {
  const PositionedWord& previous = words[index - 1];
  const PositionedWord& word = words[index];
  // The box of a symbol may be much taller than that of a letter.
  const double height = std::max(std::min(previous.height, word.height), 0.75 * words[first].height);
  const double gap = word.left - previous.right;
  if (word.line != previous.line || gap < -height) return true;
  if (gap < kMinWordGap * height) return false;
  const std::string_view text = paper[word.span];
  if (text.find_first_not_of("*^") == std::string_view::npos) return gap > 2 * kMaxSymbolGap * height;
  if (is_dash(paper[previous.span]) && first + 1 == index && !is_aligned_text && is_number_start(text))
    return gap > kMinRunGap * height;
  // In a monospaced font, a single space is as wide as a character.
  const bool is_monospaced_space = std::abs(gap - measure_character_width(word)) < 0.03 * height &&
                                   std::abs(gap - measure_character_width(previous)) < 0.03 * height;
  const bool closes_bracket = text.ends_with(')') && !text.contains('(') &&
                              paper[previous.span].starts_with('(') && !paper[previous.span].contains(')');
  if (gap > (closes_bracket ? kMaxSymbolGap : run_gap) * height && !is_monospaced_space) return true;
  const std::size_t start =
      std::max(words[first].span.start, previous.span.end - std::min(previous.span.end, 60UZ));
  return separates_numbers(paper, words, index, paper[{start, previous.span.end}]);
}

// Returns whether `words` include several in lower case and are evenly spaced, however widely.
bool is_justified_line(const Paper& paper, std::span<const PositionedWord> words) {
  double max_gap = 0;
  double min_space = std::numeric_limits<double>::infinity();
  std::size_t lowercase_count = 0;
  for (const auto& [previous, word] : std::views::pairwise(words)) {
    const double gap = word.left - previous.right;
    const char first = paper.text[word.span.start];
    max_gap = std::max(max_gap, gap);
    if (first < 'a' || first > 'z' || word.span.end < word.span.start + 3 || gap < kMinWordGap * word.height)
      continue;
    min_space = std::min(min_space, gap);
    ++lowercase_count;
  }
  return lowercase_count >= 3 && 4 * lowercase_count > words.size() && max_gap < 1.8 * min_space;
}

// Marks the runs of one printed line that are pairs, and clears `is_numeric` for numbers in justified prose.
void classify_line(const Paper& paper, std::span<TextRun> runs) {
  std::size_t word_count = 0;
  std::size_t number_count = 0;
  double max_gap = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    TextRun& run = runs[i];
    if (run.is_numeric) ++number_count;
    if (!run.is_numeric) word_count += run.words.size();
    if (i == 0) continue;
    max_gap = std::max(max_gap, (run.left - runs[i - 1].right) / run.height);
    const std::string_view previous = paper[runs[i - 1].span];
    const bool has_sign =
        previous.ends_with(':') || previous.ends_with('=') || paper[run.span].starts_with('=');
    if (!has_sign || !run.is_numeric || (i + 1 < runs.size() && runs[i + 1].is_numeric)) continue;
    run.is_numeric = false;
    run.is_pair = runs[i - 1].is_pair = true;
    if (previous == "=" && i > 1) runs[i - 2].is_pair = true;
  }
  const bool is_justified = is_justified_line(paper, {runs.front().words.begin(), runs.back().words.end()});
  if (!is_justified && (word_count < 6 || number_count > 2 || max_gap > kMaxProseGap)) return;
  for (TextRun& run : runs) {
    run.is_numeric = false;
    run.is_prose = is_justified;
  }
}

void find_runs(const Paper& paper, RunPage& page) {
  const std::span<const PositionedWord> words = page.words;
  std::size_t line_start = 0;
  double run_gap = choose_run_gap(words);
  for (std::size_t first = 0, index = 1; index <= words.size(); ++index) {
    if (index < words.size() && !starts_run(paper, words, first, index, run_gap, page.is_aligned_text))
      continue;
    page.runs.push_back(make_run(paper, words.subspan(first, index - first)));
    first = index;
    if (index < words.size() && words[index].line == words[index - 1].line) continue;
    classify_line(paper, std::span(page.runs).subspan(line_start));
    line_start = page.runs.size();
    run_gap = choose_run_gap(words.subspan(index));
  }
}

std::vector<RunPage> list_pdf_words(const Paper& paper) {
  constexpr std::size_t kDirectionCount = 4;
  std::vector<RunPage> pages;
  std::size_t line = 0;
  for (const auto& [entry, index] : std::views::zip(paper.source_map, std::views::iota(0UZ))) {
    const std::size_t end =
        index + 1 < paper.source_map.size() ? paper.source_map[index + 1].offset : paper.text.size();
    const std::string_view text = paper[{entry.offset, end}];
    const std::size_t length = text.find_last_not_of(" \n^_") + 1;
    const BoundingBox box = entry.get_upright_box();
    if (index > 0 && paper.source_map[index - 1].page_or_line != entry.page_or_line) ++line;
    const std::size_t page_index = (entry.page_or_line * kDirectionCount) + entry.quarter_turns;
    pages.resize(std::max(pages.size(), page_index + 1));
    if (length > 0 && box.bottom > box.top) {
      pages[page_index].words.push_back({{entry.offset, entry.offset + length},
                                         box.left,
                                         box.right,
                                         (box.top + box.bottom) / 2,
                                         box.bottom - box.top,
                                         line});
    }
    if (text.contains('\n')) ++line;
  }
  return pages;
}

// Returns whether `line` has a number after a wide gap, or two adjacent numbers at its end.
bool may_be_aligned_row(std::string_view line) {
  if (line.size() > kMaxAlignedLineBytes) return false;
  for (std::size_t offset = line.find("  "); offset != std::string_view::npos;
       offset = line.find("  ", offset)) {
    offset = line.find_first_not_of(' ', offset);
    const std::size_t digit = line.find_first_not_of("-+.<>$([", offset);
    if (digit != std::string_view::npos && is_digit(line[digit])) return true;
  }
  const std::size_t last_letter = line.find_last_not_of("0123456789.-+e<* ");
  return last_letter != std::string_view::npos && std::ranges::count(line.substr(last_letter + 1), '.') > 2;
}

void add_line_words(const Paper& paper, std::string_view line, std::size_t line_index, RunPage& page) {
  if (line.find_first_not_of(" -=_+:|") == std::string_view::npos) return;
  double column = 0;
  for (const std::string_view word : split(line, ' ')) {
    const auto length =
        static_cast<double>(std::ranges::count_if(word, [](char c) { return (c & 0xC0) != 0x80; }));
    if (!word.empty() && word != "|") {
      page.words.push_back({paper.get_span(word), column * kCharacterWidth,
                            (column + length) * kCharacterWidth,
                            static_cast<double>(line_index) * kTextLineSpacing, 1, line_index});
    }
    column += length + 1;
  }
}

std::vector<RunPage> list_aligned_words(const Paper& paper, std::span<const TextSpan> excluded) {
  auto lines = split(paper.text, '\n');
  for (std::string_view& line : lines) {
    const TextSpan span = paper.get_span(line);
    while (!excluded.empty() && excluded[0].end <= span.start) excluded = excluded.subspan(1);
    if (!excluded.empty() && excluded[0].start < span.end) line = {};
  }
  std::vector<RunPage> pages;
  std::size_t next_line = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (!may_be_aligned_row(lines[index])) continue;
    if (pages.empty() || index > next_line + kContextLineCount) {
      pages.push_back({.is_aligned_text = true});
      next_line = index - std::min(index, kContextLineCount);
    }
    for (; next_line < std::min(lines.size(), index + kContextLineCount); ++next_line)
      add_line_words(paper, lines[next_line], next_line, pages.back());
  }
  return pages;
}

}  // namespace

TextRun make_run(const Paper& paper, std::span<const PositionedWord> words) {
  // The word with the most letters and digits is in the text's own font, and is on its baseline.
  const auto count_characters = [&](const PositionedWord& word) {
    return std::ranges::count_if(paper[word.span], [](char c) { return is_letter(c) || is_digit(c); });
  };
  const auto candidates = words.first(std::min(words.size(), 6UZ));
  TextRun run{*std::ranges::max_element(candidates, {}, count_characters), words};
  run.span = {words.front().span.start, words.back().span.end};
  run.left = words.front().left;
  run.right = words.back().right;
  const std::string_view text = paper[run.span];
  if (text.size() > kMaxNumericRunBytes || text.contains("doi") || !std::ranges::any_of(text, is_digit))
    return run;
  const ParsedCell cell = parse_cell(paper.text, {&run.span, 1}, CommaRole::thousands);
  run.is_numeric = !cell.numbers.empty() && !cell.starts_with_word;
  return run;
}

std::vector<RunPage> list_run_pages(const Paper& paper, std::span<const TextSpan> excluded) {
  std::vector<RunPage> pages =
      paper.summary.pages ? list_pdf_words(paper) : list_aligned_words(paper, excluded);
  std::erase_if(pages, [](const RunPage& page) { return page.words.empty(); });
  for (RunPage& page : pages) find_runs(paper, page);
  return pages;
}

}  // namespace referee::paper
