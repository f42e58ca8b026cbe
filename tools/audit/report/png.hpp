#pragma once

#include "paper/formats/pdf_bitmap.hpp"

namespace referee::audit {

// Returns `bitmap` as a PNG file with 16 levels of gray, which are enough for antialiased text.
std::string encode_png(const paper::Bitmap& bitmap);

}  // namespace referee::audit
