// Joins the fragments into which Poppler splits a word.
#pragma once

#include "paper/formats/page_lines.hpp"

namespace referee::paper {

// Joins letter-spaced words and numbers, small capitals and their initial, and a unary minus and its number.
void join_word_fragments(PageLine& line);

}  // namespace referee::paper
