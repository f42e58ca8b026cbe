// Runs Poppler's programs and Tesseract in the sandbox. Their output is untrusted.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "paper/formats/pdf_bitmap.hpp"
#include "paper/formats/pdf_drawing.hpp"

namespace referee::paper {

struct PdfText {
  std::string xhtml;          // the output of `pdftotext -bbox`
  std::string image_listing;  // the output of `pdfimages -list`
  std::string stderr_text;
};

// Throws an input error that names `file_name` if Poppler is missing or cannot parse `pdf_bytes`.
PdfText extract_pdf_text(std::string_view pdf_bytes, std::string_view file_name, bool lists_images);

// Returns the drawings of the pages with the zero-based `page_indexes`, except those that cannot be rendered.
std::map<std::size_t, PageDrawing> render_drawings(std::string_view pdf_bytes,
                                                   const std::set<std::size_t>& page_indexes);

// Returns the part of a page inside `region`, or `nullopt` if it cannot be rendered.
std::optional<Bitmap> render_bitmap(std::string_view pdf_bytes, std::size_t page_index,
                                    const BoundingBox& region, int dots_per_inch);

struct TesseractResult {
  bool is_installed = true;
  std::optional<std::string> tsv;  // `nullopt` after a failure or a timeout
};

TesseractResult run_tesseract(const Bitmap& bitmap, int dots_per_inch);

}  // namespace referee::paper
