#include "paper/formats/page_layout.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "paper/formats/page_lines.hpp"
#include "paper/formats/page_margins.hpp"
#include "paper/formats/page_words.hpp"

namespace referee::paper {
namespace {

constexpr double kMinSpaceGap = 0.12;         // a multiple of the median word height
constexpr double kMinParagraphSpacing = 1.5;  // a multiple of the median line spacing

void join_hyphenated(Paper& paper, const std::string& next) {
  std::string& text = paper.text;
  if (text.size() > 2 && text.ends_with("-\n") && is_letter(text[text.size() - 3]) && next[0] >= 'a' &&
      next[0] <= 'z')
    text.resize(text.size() - 2);
}

// Returns the text between two adjacent words: two spaces for a cell gap, one space, `^`, `_` or nothing.
std::string_view choose_separator(const PageWord& previous, const PageWord& word, const PageLine& line,
                                  double word_height) {
  const double gap = (word.box.left - previous.box.right) / word_height;
  // In a monospaced font, a single space is as wide as a character.
  const auto get_character_width = [&](const PageWord& page_word) {
    return get_width(page_word.box) / static_cast<double>(page_word.text.size()) / word_height;
  };
  if (gap > kMinCellGap && (std::abs(gap - get_character_width(word)) > 0.03 ||
                            std::abs(gap - get_character_width(previous)) > 0.03))
    return "  ";
  if (gap > kMinSpaceGap) return " ";
  if (word.text.starts_with('*') || word.text.starts_with("∗")) return "";
  const double height = get_height(word.box);
  const double vertical_offset = (word.box.top - previous.box.top) / word_height;
  const bool is_smaller = height < 0.87 * get_height(previous.box);
  // A footnote marker after a number would otherwise become its last digit.
  const bool is_offset_digit = is_digit(previous.text.back()) &&
                               (is_digit(word.text[0]) || word.text.starts_with("−")) &&
                               std::abs(vertical_offset) > 0.03;
  if (word.box.top < line.top - (0.08 * word_height) && vertical_offset < -0.08 &&
      (is_smaller || is_offset_digit) && height < word_height * 1.4)
    return "^";
  if (word.box.top > line.top + (0.2 * word_height) && vertical_offset > 0.2 && height < 0.87 * word_height)
    return "_";
  return is_offset_digit && is_smaller ? "^" : "";
}

// Returns the median bottom edge of the words of `line` that start with a letter or a digit.
double find_text_bottom(const PageLine& line) {
  std::vector<double> bottoms;
  for (const PageWord& word : line.words) {
    if (is_letter(word.text[0]) || is_digit(word.text[0])) bottoms.push_back(word.box.bottom);
  }
  return compute_median(std::move(bottoms), HUGE_VAL);
}

// Poppler takes a word's height from the font of its first glyph, and a symbol font extends far below the
// line.
BoundingBox trim_symbol_box(const PageWord& word, double text_bottom) {
  BoundingBox box = word.box;
  const double depth = (text_bottom - box.top) / std::max(get_height(box), 1.0);
  if (!is_letter(word.text[0]) && !is_digit(word.text[0]) && depth > 0.45 && depth < 0.85)
    box.bottom = text_bottom;
  return box;
}

void append_line(Paper& paper, const TextFrame& frame, const PageLine& line) {
  join_hyphenated(paper, line.words[0].text);
  const double text_bottom = find_text_bottom(line);
  const PageWord* previous = nullptr;
  for (const PageWord& word : line.words) {
    if (previous != nullptr) paper.text += choose_separator(*previous, word, line, frame.word_height);
    paper.add_source_entry({.page_or_line = frame.page_number,
                            .box = rotate_to_page(trim_symbol_box(word, text_bottom), frame.quarter_turns),
                            .quarter_turns = frame.quarter_turns,
                            .is_ocr = word.is_ocr});
    paper.append_text(word.text);
    previous = &word;
  }
  paper.end_line();
}

void append_frame(Paper& paper, TextFrame& frame) {
  auto& lines = frame.lines;
  if (lines.empty()) return;
  std::vector<double> line_spacings;
  for (const auto& [upper, lower] : std::views::pairwise(lines))
    line_spacings.push_back(std::abs(lower.top - upper.top));
  const double line_spacing = std::min(compute_median(line_spacings, 0), 3 * frame.word_height);
  if (frame.quarter_turns != 0) paper.end_paragraph();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i > 0 && lines[i].top - lines[i - 1].top > kMinParagraphSpacing * line_spacing) paper.end_paragraph();
    join_word_fragments(lines[i]);
    append_line(paper, frame, lines[i]);
  }
  if (frame.quarter_turns != 0) paper.end_paragraph();
}

}  // namespace

void append_pages(Paper& paper, std::vector<Page> pages) {
  std::vector<TextFrame> frames;
  for (std::size_t i = 0; i < pages.size(); ++i)
    std::ranges::move(split_into_frames(std::move(pages[i]), i + 1), std::back_inserter(frames));
  remove_line_numbers(frames);
  std::ranges::for_each(frames, group_lines);
  paper.printed_page_numbers = remove_running_lines(frames);
  for (TextFrame& frame : frames) append_frame(paper, frame);
}

}  // namespace referee::paper
