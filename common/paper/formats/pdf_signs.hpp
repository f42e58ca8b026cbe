// Recovers the signs that a PDF's fonts map to other characters or to none.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>

#include "paper/formats/pdf_drawing.hpp"
#include "paper/formats/pdf_page.hpp"

namespace referee::paper {

// Returns the drawings of the pages with the given zero-based indexes, except those that cannot be rendered.
using DrawingLoader = std::function<std::map<std::size_t, PageDrawing>(const std::set<std::size_t>&)>;

// Corrects the words of `pages`, and loads drawings only where the text suggests a wrong mapping. Returns the
// indexes of the pages that need a drawing and have none; their implausible signs become U+FFFD.
std::set<std::size_t> recover_signs(std::span<Page> pages, const DrawingLoader& load_drawings);

}  // namespace referee::paper
