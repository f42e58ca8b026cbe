// Runs pdftoppm in the sandbox. A page is omitted if Poppler or the sandbox is unavailable, or if it fails.
#pragma once

#include <map>
#include <span>

#include "paper/formats/pdf_bitmap.hpp"

namespace referee::audit {

inline constexpr int kPixelsPerPoint = 2;

// Returns the one-based `pages` in grayscale, at `kPixelsPerPoint`. A page larger than A2 is cropped.
std::map<std::size_t, paper::Bitmap> rasterize_pages(std::string_view pdf_bytes,
                                                     std::span<const std::size_t> pages);

// Returns the one-based `page` as a JPEG file in colour.
std::optional<std::string> rasterize_to_jpeg(std::string_view pdf_bytes, std::size_t page);

}  // namespace referee::audit
