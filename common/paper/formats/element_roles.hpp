// How each element of HTML, JATS and MathML is displayed.
#pragma once

#include <cstdint>
#include <pugixml.hpp>

namespace referee::paper {

enum class ElementRole : std::uint8_t {
  inline_text,  // also any unknown element
  hidden,
  block,
  line_break,
  preformatted,
  superscript,
  subscript,
  cross_reference,
  footnote,
  image,
  script_table,  // a table that a script draws
  alternatives,  // only one child is displayed
  tex_math,
  math_operands,  // MathML whose children are joined by `^`, `_` or `/`
  math_fence,
  table_float,
  label,
  caption,
  table,
  row,
  cell,
};

enum class MarkupDialect : std::uint8_t { html, jats };

ElementRole get_element_role(pugi::xml_node element, MarkupDialect dialect);

}  // namespace referee::paper
