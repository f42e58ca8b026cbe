// Groups positioned words into runs: the parts of a printed line that wide gaps separate.
#pragma once

#include <span>

#include "paper/document/paper.hpp"

namespace referee::paper {

// Coordinates are upright, with `y` at the vertical center and increasing downward. In aligned text, `height`
// is 1 and a character is half as wide.
struct PositionedWord {
  TextSpan span;
  double left = 0;
  double right = 0;
  double y = 0;
  double height = 0;
  std::size_t line = 0;  // the index of its line in the paper's text
};

struct TextRun : PositionedWord {
  std::span<const PositionedWord> words;
  bool is_numeric = false;  // a possible cell with numbers
  bool is_prose = false;    // part of a line of running text
  bool is_pair = false;     // part of `label: number`, as programs print beside a table

  [[nodiscard]] double get_center() const { return (left + right) / 2; }
};

// The words of one page that have one direction, or of a passage of aligned text. `runs` refers to `words`.
struct RunPage {
  std::vector<PositionedWord> words;
  std::vector<TextRun> runs;  // in text order
  bool is_aligned_text = false;
};

// Returns the pages of a PDF. For another format, returns the passages that may contain tables aligned with
// spaces, outside `excluded`, which is sorted.
std::vector<RunPage> list_run_pages(const Paper& paper, std::span<const TextSpan> excluded);

// Returns the run that consists of `words`, which must not be empty.
TextRun make_run(const Paper& paper, std::span<const PositionedWord> words);

}  // namespace referee::paper
