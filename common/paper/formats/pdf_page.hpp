// The positioned words of a PDF page.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "paper/document/source_location.hpp"

namespace referee::paper {

struct PageWord {
  std::string text;  // never empty
  BoundingBox box;
  std::uint8_t quarter_turns = 0;  // see `SourceMapEntry`
  bool is_ocr = false;
};

struct Page {
  double width = 0;
  double height = 0;
  std::vector<PageWord> words;  // in content stream order
};

inline double get_width(const BoundingBox& box) { return box.right - box.left; }
inline double get_height(const BoundingBox& box) { return box.bottom - box.top; }

// Returns `box` rotated clockwise about the origin, which makes a word with `quarter_turns` upright.
inline BoundingBox rotate_to_upright(BoundingBox box, int quarter_turns) {
  for (int turn = 0; turn < quarter_turns; ++turn) box = {-box.bottom, box.left, -box.top, box.right};
  return box;
}

// The inverse of `rotate_to_upright`.
inline BoundingBox rotate_to_page(const BoundingBox& box, int quarter_turns) {
  return rotate_to_upright(box, (4 - quarter_turns) % 4);
}

}  // namespace referee::paper
