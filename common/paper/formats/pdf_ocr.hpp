// Reads scanned pages and pictures of tables.
#pragma once

#include <span>

#include "paper/formats/pdf_page.hpp"

namespace referee::paper {

// The lists have one-based page numbers, in decimal.
struct UnreadImages {
  std::vector<std::string> scanned_pages;
  std::vector<std::string> picture_pages;  // pages with a picture that may be a table
  std::string reason;
  bool is_tesseract_missing = false;
};

// Adds the words that Tesseract recognizes to `pages`, and sets `is_ocr` in the existing text layer of a
// scanned page. `image_listing` is the output of `pdfimages -list`.
UnreadImages recognize_images(std::span<Page> pages, std::string_view image_listing,
                              std::string_view pdf_bytes);

}  // namespace referee::paper
