// Recognizes mathematical signs by the outlines of their glyphs.
#pragma once

#include <string_view>
#include <vector>

#include "paper/document/source_location.hpp"

namespace referee::paper {

struct OutlinePoint {
  double x = 0;
  double y = 0;  // increases downwards
};

// Closed polygons. The coordinates of a glyph are relative to its origin on the baseline.
using Outline = std::vector<std::vector<OutlinePoint>>;

// `outline` must have a point.
BoundingBox compute_outline_bounds(const Outline& outline);

// Returns which of − = < > ≤ ≥ + ± × * ( ) the upright glyph `outline` is, or "" if it is none of them.
std::string_view classify_glyph(const Outline& outline);

}  // namespace referee::paper
