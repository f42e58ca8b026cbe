// Converts Tesseract's output to positioned words.
#pragma once

#include "paper/formats/pdf_bitmap.hpp"
#include "paper/formats/pdf_page.hpp"

namespace referee::paper {

struct RecognizedText {
  std::vector<PageWord> words;  // in points from the top left of the image, row by row
  std::size_t total_count = 0;  // includes the words of the lines that were omitted as noise
  std::size_t confident_count = 0;
  std::size_t numeric_row_count = 0;  // lines that have a confident number after a wide gap
};

// `bitmap` is the image that Tesseract read. All words of a line get the same top and bottom edges, like
// typeset words, and unlike Tesseract's tight boxes.
RecognizedText parse_tesseract_tsv(std::string_view tsv, const Bitmap& bitmap, double pixels_per_point);

}  // namespace referee::paper
