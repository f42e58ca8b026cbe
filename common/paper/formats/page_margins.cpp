#include "paper/formats/page_margins.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <set>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

bool is_short_integer(const PageWord& word) {
  return word.text.size() < 6 && std::ranges::all_of(word.text, is_digit);
}

// Returns the left edge of the text of `frame`, ignoring integers. It is the second percentile, because a few
// words may be in the margin too.
double find_left_margin(const TextFrame& frame) {
  std::vector<double> left_edges{frame.page_box.right};
  for (const PageWord& word : frame.words) {
    if (!is_short_integer(word)) left_edges.push_back(word.box.left);
  }
  const auto percentile = left_edges.begin() + (std::ssize(left_edges) / 50);
  std::ranges::nth_element(left_edges, percentile);
  return *percentile;
}

// Returns whether most of the increasing integers left of `margin` start a line of prose. Those of a table's
// first column start a line that has numbers or wide gaps.
bool are_prose_lines_numbered(const TextFrame& frame, std::span<const PageWord* const> numbers,
                              double margin) {
  if (numbers.size() < 3) return false;
  std::multimap<double, const PageWord*> words_by_top;
  for (const PageWord& word : frame.words) {
    if (word.box.right >= margin) words_by_top.emplace(word.box.top, &word);
  }
  std::size_t prose_count = 0;
  std::size_t table_count = 0;
  for (const PageWord* number : numbers | std::views::take(200)) {
    std::vector<const PageWord*> words;
    for (auto entry = words_by_top.lower_bound(number->box.top - (0.7 * frame.word_height));
         entry != words_by_top.end() && entry->first < number->box.top + (0.5 * frame.word_height) &&
         words.size() < 40;
         ++entry)
      words.push_back(entry->second);
    std::ranges::sort(words, {}, [](const PageWord* word) { return word->box.left; });
    const bool has_cell = std::ranges::any_of(std::views::pairwise(words), [&](const auto& pair) {
      const auto [previous, word] = pair;
      return word->box.left - previous->box.right > frame.word_height && !is_letter(word->text[0]);
    });
    table_count += has_cell ? 1 : 0;
    prose_count += !has_cell && words.size() >= 3 ? 1 : 0;
  }
  return prose_count >= 2 && prose_count > table_count;
}

// A line at the top or the bottom of a page.
struct EdgeLine {
  TextFrame* frame;
  PageLine* line;
  std::string text;  // without integers
  std::vector<long> outer_integers;
  bool is_table_row = false;
};

std::size_t count_cell_gaps(const PageLine& line, double word_height) {
  return static_cast<std::size_t>(
      std::ranges::count_if(std::views::pairwise(line.words), [&](const auto& pair) {
        return std::get<1>(pair).box.left - std::get<0>(pair).box.right > kMinCellGap * word_height;
      }));
}

// Returns whether `line` has several cells and is near another such line, or is a single word that directly
// adjoins one.
bool is_table_row(const TextFrame& frame, const PageLine& line) {
  const bool has_cells = count_cell_gaps(line, frame.word_height) > 0;
  if (!has_cells && line.words.size() > 1) return false;
  return std::ranges::any_of(frame.lines, [&](const PageLine& other) {
    return &other != &line && std::abs(other.top - line.top) < (has_cells ? 3 : 1.6) * frame.word_height &&
           count_cell_gaps(other, frame.word_height) > 0;
  });
}

EdgeLine make_edge_line(TextFrame& frame, PageLine& line) {
  EdgeLine edge{.frame = &frame, .line = &line, .is_table_row = is_table_row(frame, line)};
  for (const PageWord& word : line.words) {
    if (!is_short_integer(word)) {
      edge.text += word.text;
    } else if (&word == &line.words.front() || &word == &line.words.back()) {
      edge.outer_integers.push_back(std::stol(word.text));
    }
  }
  return edge;
}

std::vector<EdgeLine> find_edge_lines(std::span<TextFrame> frames) {
  std::vector<EdgeLine> edges;
  for (TextFrame& frame : frames) {
    // A sideways frame with more lines is a table or a figure.
    if (frame.lines.empty() || (frame.quarter_turns != 0 && frame.lines.size() > 2)) continue;
    const auto [first, last] = std::ranges::minmax_element(frame.lines, {}, &PageLine::top);
    const auto get_depth = [&](const PageLine& line) {
      return (line.top - frame.page_box.top) / get_height(frame.page_box);
    };
    if (get_depth(*first) < 0.18) edges.push_back(make_edge_line(frame, *first));
    if (get_depth(*last) > 0.78) edges.push_back(make_edge_line(frame, *last));
  }
  return edges;
}

}  // namespace

void remove_line_numbers(std::span<TextFrame> frames) {
  constexpr double kMaxEdgeOffset = 8;
  // A page that is mostly a table cannot show that its integers are line numbers, but another page can.
  std::set<double> numbered_edges;
  std::vector<double> margins;
  for (const TextFrame& frame : frames) {
    const double margin = margins.emplace_back(find_left_margin(frame));
    std::vector<const PageWord*> numbers;
    for (const PageWord& word : frame.words) {
      if (word.box.right < margin && is_short_integer(word)) numbers.push_back(&word);
    }
    if (!are_prose_lines_numbered(frame, numbers, margin)) continue;
    const bool are_consecutive =
        std::stol(numbers.back()->text) - std::stol(numbers.front()->text) + 1 == std::ssize(numbers);
    if (!are_consecutive && numbers.size() < 8) continue;
    for (const PageWord* number : numbers) numbered_edges.insert(number->box.right);
  }
  for (auto&& [frame, margin] : std::views::zip(frames, margins)) {
    std::erase_if(frame.words, [&](const PageWord& word) {
      if (word.box.right >= margin || !is_short_integer(word)) return false;
      const auto edge = numbered_edges.lower_bound(word.box.right - kMaxEdgeOffset);
      return edge != numbered_edges.end() && *edge < word.box.right + kMaxEdgeOffset;
    });
  }
}

std::map<std::string, std::size_t> remove_running_lines(std::span<TextFrame> frames) {
  static const auto content = Regex::compile_jit(
      R"((?i)[=<]|\d\.\d+(?![\d/.])|^(?:table|panel|notes?[:.]|observations|n$)|continued|parenthes|standarderror)");
  const std::vector<EdgeLine> edges = find_edge_lines(frames);
  std::map<std::string, std::size_t> counts_by_text;
  std::map<long, std::size_t>
      counts_by_offset;  // the offset is the printed page number minus the page's position
  for (const EdgeLine& edge : edges) {
    ++counts_by_text[edge.text];
    for (const long number : edge.outer_integers)
      ++counts_by_offset[number - static_cast<long>(edge.frame->page_number)];
  }
  std::map<std::string, std::size_t> printed_page_numbers;
  for (const EdgeLine& edge : edges) {
    const auto page_number = std::ranges::find_if(edge.outer_integers, [&](long number) {
      return counts_by_offset[number - static_cast<long>(edge.frame->page_number)] >= 3;
    });
    const bool has_page_number = page_number != edge.outer_integers.end();
    if (edge.is_table_row && !has_page_number) continue;
    if (edge.text.empty() ? edge.line->words.size() > 1
                          : counts_by_text[edge.text] < 3 || content.search(edge.text))
      continue;
    if (!edge.outer_integers.empty())
      printed_page_numbers[std::to_string(edge.frame->page_number)] =
          static_cast<std::size_t>(has_page_number ? *page_number : edge.outer_integers.back());
    edge.line->words.clear();
  }
  for (TextFrame& frame : frames)
    std::erase_if(frame.lines, [](const PageLine& line) { return line.words.empty(); });
  return printed_page_numbers;
}

}  // namespace referee::paper
