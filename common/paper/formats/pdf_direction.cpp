// The aspect ratio of a long word gives its axis. A short word takes the axis on which its extent equals the
// font height of a long word. The order of the words along the axis gives the direction.
#include "paper/formats/pdf_direction.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>
#include <span>

#include "core/base/text.hpp"

namespace referee::paper {
namespace {

enum class TextAxis : std::uint8_t { unknown, horizontal, vertical };

TextAxis infer_axis_from_aspect(const PageWord& word) {
  const auto length = std::ranges::count_if(word.text, [](char c) { return (c & 0xC0) != 0x80; });
  const double aspect = get_width(word.box) / std::max(get_height(word.box), 0.01);
  if (length < 3 || std::ranges::none_of(word.text, [](char c) { return is_letter(c) || is_digit(c); }))
    return TextAxis::unknown;
  const double min_aspect = length == 3 ? 1.35 : 1.2;
  if (aspect > min_aspect) return TextAxis::horizontal;
  return aspect * min_aspect < 1 ? TextAxis::vertical : TextAxis::unknown;
}

// Returns the distance between the boxes of consecutive words along `axis`, as a multiple of the font height;
// `nullopt` if they are not on one line. A superscript is on the line.
std::optional<double> measure_line_gap(BoundingBox first, BoundingBox second, TextAxis axis) {
  if (axis == TextAxis::vertical) {
    first = rotate_to_upright(first, 1);
    second = rotate_to_upright(second, 1);
  }
  const double height = std::max(std::min(get_height(first), get_height(second)), 0.01);
  if (std::min(first.bottom, second.bottom) - std::max(first.top, second.top) < 0.4 * height) return {};
  return std::max(second.left - first.right, first.left - second.right) / height;
}

void infer_axes_from_font_heights(std::span<const PageWord> words, std::vector<TextAxis>& axes) {
  std::set<double> horizontal_heights;
  std::set<double> vertical_heights;
  for (const auto& [word, axis] : std::views::zip(words, axes)) {
    if (axis == TextAxis::horizontal) horizontal_heights.insert(get_height(word.box));
    if (axis == TextAxis::vertical) vertical_heights.insert(get_width(word.box));
  }
  const auto contains_height = [](const std::set<double>& heights, double height) {
    const auto next = heights.lower_bound(height - 0.015);
    return next != heights.end() && *next < height + 0.015;
  };
  for (auto&& [word, axis] : std::views::zip(words, axes)) {
    if (axis != TextAxis::unknown) continue;
    const bool fits_horizontal = contains_height(horizontal_heights, get_height(word.box));
    if (fits_horizontal != contains_height(vertical_heights, get_width(word.box)))
      axis = fits_horizontal ? TextAxis::horizontal : TextAxis::vertical;
  }
}

// Gives each word of unknown axis that of an adjacent word in `words` on the same line, at most `max_gap`
// away.
void propagate_axes(std::span<const PageWord> words, std::vector<TextAxis>& axes, double max_gap) {
  const auto copy_axis = [&](std::size_t from, std::size_t to) {
    if (axes[to] != TextAxis::unknown || axes[from] == TextAxis::unknown) return;
    const auto gap = measure_line_gap(words[from].box, words[to].box, axes[from]);
    if (gap && *gap < max_gap) axes[to] = axes[from];
  };
  for (std::size_t i = 1; i < words.size(); ++i) copy_axis(i - 1, i);
  for (std::size_t i = words.size(); i-- > 1;) copy_axis(i, i - 1);
}

std::vector<TextAxis> infer_axes(std::span<const PageWord> words) {
  auto axes = words | std::views::transform(infer_axis_from_aspect) | std::ranges::to<std::vector>();
  if (!std::ranges::contains(axes, TextAxis::vertical)) return {words.size(), TextAxis::horizontal};
  infer_axes_from_font_heights(words, axes);
  // A digit is taller than it is wide in every font.
  for (auto&& [word, axis] : std::views::zip(words, axes)) {
    if (axis == TextAxis::unknown && word.text.size() == 1 && is_digit(word.text[0]))
      axis = get_height(word.box) > get_width(word.box) ? TextAxis::horizontal : TextAxis::vertical;
  }
  propagate_axes(words, axes, 0.6);
  propagate_axes(words, axes, HUGE_VAL);
  TextAxis previous = *std::ranges::find_if(axes, [](TextAxis axis) { return axis != TextAxis::unknown; });
  for (TextAxis& axis : axes) previous = axis = axis == TextAxis::unknown ? previous : axis;
  return axes;
}

// The evidence for each value of `quarter_turns`.
using DirectionVotes = std::array<double, 4>;

// Words that a space separates are in reading order. Cells usually are, so they have a smaller weight.
DirectionVotes count_direction_votes(std::span<const PageWord> words, TextAxis axis) {
  DirectionVotes votes{};
  for (const auto& [first, second] : std::views::pairwise(words)) {
    const auto gap = measure_line_gap(first.box, second.box, axis);
    if (!gap || *gap < -0.3) continue;
    if (axis == TextAxis::vertical) {
      votes[second.box.top < first.box.top ? 1 : 3] += *gap < 0.7 ? 1 : 0.1;
    } else {
      const bool is_prose = *gap < 0.7 && is_letter(first.text[0]) && is_letter(second.text[0]);
      votes[second.box.left > first.box.left ? 0 : 2] += is_prose ? 1 : 0.01;
    }
  }
  return votes;
}

// Consecutive words that are on one line.
struct WordRun {
  std::span<PageWord> words;
  TextAxis axis;
  DirectionVotes votes;
};

std::vector<WordRun> split_into_runs(std::span<PageWord> words) {
  const std::vector<TextAxis> axes = infer_axes(words);
  std::vector<WordRun> runs;
  for (std::size_t start = 0, end = 1; start < words.size(); start = end++) {
    while (end < words.size() && axes[end] == axes[start] &&
           measure_line_gap(words[end - 1].box, words[end].box, axes[start]))
      ++end;
    const auto run_words = words.subspan(start, end - start);
    runs.push_back({run_words, axes[start], count_direction_votes(run_words, axes[start])});
  }
  return runs;
}

}  // namespace

void assign_directions(Page& page) {
  // A direction with fewer votes than this on the page is taken for words that are emitted out of order.
  constexpr DirectionVotes kMinPageVotes{0, 2, 4, 2};
  const std::vector<WordRun> runs = split_into_runs(page.words);
  DirectionVotes page_votes{};
  for (const WordRun& run : runs) {
    for (std::size_t turns = 0; turns < 4; ++turns) page_votes[turns] += run.votes[turns];
  }
  // A run without evidence has the direction of the previous run on its axis.
  std::array<std::size_t, 2> turns_by_axis{page_votes[2] > page_votes[0] + kMinPageVotes[2] ? 2U : 0U,
                                           page_votes[3] > page_votes[1] ? 3U : 1U};
  for (const auto& [words, axis, votes] : runs) {
    const std::size_t forward = axis == TextAxis::vertical ? 1 : 0;
    const std::size_t turns = votes[forward + 2] > votes[forward] ? forward + 2 : forward;
    if (votes[turns] > 0 && page_votes[turns] >= kMinPageVotes[turns]) turns_by_axis[forward] = turns;
    for (PageWord& word : words) word.quarter_turns = static_cast<std::uint8_t>(turns_by_axis[forward]);
  }
}

}  // namespace referee::paper
