// Corrects the text of a page's words from the glyphs that the page draws.
#pragma once

#include "paper/formats/pdf_drawing.hpp"
#include "paper/formats/pdf_page.hpp"

namespace referee::paper {

struct SignCorrections {
  bool has_symbols = false;  // a character other than a digit was replaced
  // A digit was replaced or a missing sign was inserted, so a page with plausible text may be wrong too.
  bool has_undetectable = false;
};

// Replaces each character of `page` whose glyph in `drawing` is a different sign, and inserts the signs that
// `drawing` has before a number and the text lacks. Calls `mark_unknown_sign` on each word that has no
// outlines.
SignCorrections correct_signs(Page& page, const PageDrawing& drawing);

// Replaces with U+FFFD a character of `word` that precedes a decimal number and is neither a sign nor a unit.
void mark_unknown_sign(PageWord& word);

}  // namespace referee::paper
