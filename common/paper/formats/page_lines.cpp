// Nearly every typesetter emits words in reading order, so that order is retained unless the geometry
// contradicts it. Words are grouped into lines by their top edges, because a symbol font's bounding box
// extends far below the baseline.
#include "paper/formats/page_lines.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/base/text.hpp"

namespace referee::paper {
namespace {

// Distances, as multiples of the frame's median word height.
constexpr double kMaxLineOffset = 0.6;
constexpr double kMaxSmallWordLineOffset = 0.72;

// Returns the line that `word` continues, or a new one. The last few lines are candidates, because a
// multi-line cell is emitted entirely before the next cell, which then starts on an earlier line.
PageLine& find_or_add_line(TextFrame& frame, const PageWord& word) {
  constexpr std::size_t kMaxCellLines = 3;
  const double tolerance =
      get_height(word.box) < 0.8 * frame.word_height ? kMaxSmallWordLineOffset : kMaxLineOffset;
  for (std::size_t distance = 1; distance <= std::min(frame.lines.size(), kMaxCellLines); ++distance) {
    PageLine& line = frame.lines[frame.lines.size() - distance];
    const BoundingBox& last = line.words.back().box;
    const bool is_aligned = std::min(std::abs(word.box.top - line.top), std::abs(word.box.top - last.top)) <
                            tolerance * frame.word_height;
    if (is_aligned && word.box.left > last.left - (0.2 * frame.word_height)) return line;
  }
  return frame.lines.emplace_back();
}

double get_left_edge(const PageWord& word) { return word.box.left; }

// Returns whether each word of `scripts` is a subscript or superscript that fits between two words of `line`.
bool are_scripts_of_line(const PageLine& scripts, const PageLine& line) {
  double previous_right = -HUGE_VAL;
  for (const PageWord& script : scripts.words) {
    const auto next = std::ranges::partition_point(
        line.words, [&](const PageWord& word) { return word.box.left <= script.box.left; });
    if (next == line.words.begin()) return false;
    const BoundingBox& base = next[-1].box;
    const double height = get_height(base);
    const double gap = (script.box.left - std::max(base.right, previous_right)) / height;
    if (get_height(script.box) > 0.87 * height || std::abs(script.box.top - base.top) > 0.8 * height ||
        gap < -0.2 || gap > 0.3 ||
        (next != line.words.end() && script.box.right > next->box.left + (0.2 * height)))
      return false;
    previous_right = script.box.right;
  }
  return true;
}

// Some typesetters emit all the subscripts of a line after it, and all the superscripts before it.
void merge_script_lines(std::vector<PageLine>& lines) {
  for (std::ptrdiff_t i = 0; i < std::ssize(lines); ++i) {
    for (const std::ptrdiff_t index : {i - 1, i + 1, i - 2}) {
      if (index < 0 || index >= std::ssize(lines) || !are_scripts_of_line(lines[i], lines[index])) continue;
      std::ranges::move(std::exchange(lines[i].words, {}), std::back_inserter(lines[index].words));
      std::ranges::stable_sort(lines[index].words, {}, get_left_edge);
      break;
    }
  }
  std::erase_if(lines, [](const PageLine& line) { return line.words.empty(); });
}

// Returns the index of the first word after a column gutter near the page's center, or the word count if
// `line` has none.
std::size_t find_gutter(const TextFrame& frame, const PageLine& line) {
  const auto is_prose = [](std::span<const PageWord> words) {
    return std::ranges::count_if(words, [](const PageWord& word) { return is_letter(word.text[0]); }) >= 3;
  };
  for (std::size_t i = 1; i < line.words.size(); ++i) {
    const double right = line.words[i].box.left;
    if (right - line.words[i - 1].box.right > frame.word_height &&
        std::abs(((right - frame.page_box.left) / get_width(frame.page_box)) - 0.52) < 0.06 &&
        is_prose(std::span(line.words).first(i)) && is_prose(std::span(line.words).subspan(i)))
      return i;
  }
  return line.words.size();
}

// Reorders two text columns that were emitted row by row, or are so short that they were merged like table
// cells.
void separate_columns(TextFrame& frame) {
  std::vector<double> gutters;
  for (const auto& line : frame.lines) {
    if (const std::size_t index = find_gutter(frame, line); index < line.words.size())
      gutters.push_back(line.words[index].box.left);
  }
  if (gutters.empty() || 3 * gutters.size() < frame.lines.size()) return;
  const double gutter = compute_median(gutters, 0) - (frame.word_height / 2);
  std::vector<PageLine> ordered;
  std::vector<PageLine> right_column;
  for (auto& line : frame.lines) {
    const bool is_wide = std::ranges::any_of(
        line.words, [&](const PageWord& word) { return word.box.left < gutter && word.box.right > gutter; });
    if (is_wide) std::ranges::move(std::exchange(right_column, {}), std::back_inserter(ordered));
    PageLine left;
    PageLine right;
    for (auto& word : line.words)
      (is_wide || word.box.left < gutter ? left : right).add_word(std::move(word));
    if (!left.words.empty()) ordered.push_back(std::move(left));
    if (!right.words.empty()) right_column.push_back(std::move(right));
  }
  std::ranges::move(right_column, std::back_inserter(ordered));
  frame.lines = std::move(ordered);
}

}  // namespace

void PageLine::add_word(PageWord word) {
  if (word.text.size() > max_word_length) {
    top = word.box.top;
    max_word_length = word.text.size();
  }
  words.push_back(std::move(word));
}

double compute_median(std::vector<double> values, double fallback) {
  if (values.empty()) return fallback;
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

std::vector<TextFrame> split_into_frames(Page page, std::size_t page_number) {
  std::vector<TextFrame> frames;
  for (std::uint8_t turns = 0; turns < 4; ++turns) {
    TextFrame frame{page_number, turns, rotate_to_upright({0, 0, page.width, page.height}, turns)};
    std::vector<double> heights;
    for (PageWord& word : page.words) {
      if (word.quarter_turns != turns) continue;
      frame.words.push_back({std::move(word.text), rotate_to_upright(word.box, turns), turns, word.is_ocr});
      heights.push_back(get_height(frame.words.back().box));
    }
    frame.word_height = std::max(compute_median(std::move(heights), 10), 1.0);
    if (!frame.words.empty()) frames.push_back(std::move(frame));
  }
  return frames;
}

void group_lines(TextFrame& frame) {
  for (PageWord& word : frame.words) find_or_add_line(frame, word).add_word(std::move(word));
  frame.words = {};
  merge_script_lines(frame.lines);
  separate_columns(frame);
}

}  // namespace referee::paper
