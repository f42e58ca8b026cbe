// Groups the words of a page into lines in reading order.
#pragma once

#include <span>

#include "paper/formats/pdf_page.hpp"

namespace referee::paper {

// The smallest gap between table cells, as a multiple of `TextFrame::word_height`.
constexpr double kMinCellGap = 0.7;

struct PageLine {
  std::vector<PageWord> words;
  double top = 0;  // of its longest word
  std::size_t max_word_length = 0;

  void add_word(PageWord word);
};

// The words of a page that have one direction. All boxes are upright; see `rotate_to_upright`.
struct TextFrame {
  std::size_t page_number = 0;  // one-based
  std::uint8_t quarter_turns = 0;
  BoundingBox page_box;
  double word_height = 10;      // the median
  std::vector<PageWord> words;  // in content stream order; `group_lines` moves them to `lines`
  std::vector<PageLine> lines;
};

double compute_median(std::vector<double> values, double fallback);

// Returns one frame for each direction that `page` has, in order of `quarter_turns`.
std::vector<TextFrame> split_into_frames(Page page, std::size_t page_number);

void group_lines(TextFrame& frame);

}  // namespace referee::paper
