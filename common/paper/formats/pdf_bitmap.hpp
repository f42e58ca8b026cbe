// Grayscale images of PDF pages, and the detection of text in them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "paper/document/source_location.hpp"

namespace referee::paper {

struct Bitmap {
  std::size_t width = 0;
  std::size_t height = 0;
  std::string pixels;  // one byte each, row by row; 0 is black
};

// These two convert from and to binary PGM. `parse_pgm` returns `nullopt` if `bytes` are malformed.
std::optional<Bitmap> parse_pgm(std::string_view bytes);
std::string format_pgm(const Bitmap& bitmap);

// Returns `bitmap` rotated by `quarter_turns` clockwise.
Bitmap rotate_bitmap(Bitmap bitmap, int quarter_turns);

// Makes the pixels inside `pixel_box` white.
void erase_box(Bitmap& bitmap, const BoundingBox& pixel_box);

// Erases horizontal and vertical lines that are longer than a glyph, which Tesseract would read as
// characters.
void erase_rules(Bitmap& bitmap, double pixels_per_point);

// Returns the box of a dash that starts, or directly precedes, the number in `pixel_box`. Pixels up to
// `max_gray` are ink.
std::optional<BoundingBox> find_leading_dash(const Bitmap& bitmap, const BoundingBox& pixel_box,
                                             int max_gray);

struct BitmapTextRegion {
  BoundingBox box;                 // in points
  std::vector<int> quarter_turns;  // the directions that the text may have
};

// Returns the regions of `bitmap` that consist of three or more lines of text, upright or sideways.
std::vector<BitmapTextRegion> find_bitmap_text_regions(const Bitmap& bitmap, double pixels_per_point);

}  // namespace referee::paper
