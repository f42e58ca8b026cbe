// Layout analysis: converts the positioned words of PDF pages to lines in reading order.
#pragma once

#include "paper/document/paper.hpp"
#include "paper/formats/pdf_page.hpp"

namespace referee::paper {

// Appends the text of `pages` and its source map to `paper`. Omits page numbers, running headers and footers,
// and margin line numbers. The upright text of a page precedes its text in other directions.
void append_pages(Paper& paper, std::vector<Page> pages);

}  // namespace referee::paper
