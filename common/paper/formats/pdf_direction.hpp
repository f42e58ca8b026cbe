// Infers the direction of each word, which pdftotext does not report, from the boxes and their order.
#pragma once

#include "paper/formats/pdf_page.hpp"

namespace referee::paper {

// Sets `quarter_turns` of each word of `page`.
void assign_directions(Page& page);

}  // namespace referee::paper
