// A parsed XML document with the line number of each node. The DTD is ignored, so no entity that it declares
// is ever expanded or fetched.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace referee::paper {

class XmlSource {
 public:
  // `first_line` is the line of the file `file_name` on which `xml` starts. Throws paper.broken if `xml` is
  // not well-formed or is nested too deeply to read recursively.
  XmlSource(std::string_view xml, std::string_view file_name, std::size_t first_line = 1);

  // Text nodes still contain their character references.
  [[nodiscard]] pugi::xml_node get_root() const { return document_.document_element(); }
  [[nodiscard]] std::size_t get_line(pugi::xml_node node) const { return get_line_at(node.offset_debug()); }

 private:
  [[nodiscard]] std::size_t get_line_at(std::ptrdiff_t offset) const;

  pugi::xml_document document_;
  std::vector<std::ptrdiff_t> newline_offsets_;
  std::size_t first_line_;
};

// Returns the name of `node` without its namespace prefix.
std::string_view get_local_name(pugi::xml_node node);

}  // namespace referee::paper
