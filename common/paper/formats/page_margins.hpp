// Removes the text in a page's margins, which could be mistaken for part of a statistic.
#pragma once

#include <map>

#include "paper/formats/page_lines.hpp"

namespace referee::paper {

// Removes line numbers from the `words` of each frame.
void remove_line_numbers(std::span<TextFrame> frames);

// Removes page numbers and running headers and footers from the `lines` of each frame. Returns the printed
// page numbers by one-based page index, in decimal.
std::map<std::string, std::size_t> remove_running_lines(std::span<TextFrame> frames);

}  // namespace referee::paper
