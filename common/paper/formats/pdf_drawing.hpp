// The glyphs and short rules of a PDF page, parsed from the SVG that pdftocairo writes.
#pragma once

#include <optional>
#include <string>

#include "paper/formats/pdf_glyph_shape.hpp"

namespace referee::paper {

struct DrawnGlyph {
  OutlinePoint origin;
  std::size_t outline_index = 0;
};

struct PageDrawing {
  // One for each font, size, direction and code. Empty for a blank glyph, and `nullopt` for a bitmap.
  std::vector<std::optional<Outline>> outlines;
  std::vector<DrawnGlyph> glyphs;  // in content stream order
  std::vector<BoundingBox> rules;  // the straight paths that are at most as long as a large glyph
};

// Returns `nullopt` if `svg` is malformed. Accepts the output of cairo 1.16 and 1.18.
std::optional<PageDrawing> parse_page_drawing(std::string_view svg);

}  // namespace referee::paper
