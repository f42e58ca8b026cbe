// Converts a parsed output document to computed tables.
#pragma once

#include <set>

#include "audit/schema/computed_table.hpp"
#include "paper/document/paper.hpp"

namespace referee::audit::alignment {

// Where a document is in an output file.
struct DocumentOrigin {
  std::string file;
  std::size_t line_offset = 0;  // the number of the file's lines before the document
  bool has_lines = true;        // false if the document's lines are not those of the file
  const std::set<std::size_t>* echoed_lines =
      nullptr;  // one-based lines of the file, copied from source code
};

// Returns a table for each grid of `document`, and one of kind `text` for its other numbers.
std::vector<ComputedTable> convert_document(const paper::Paper& document, const DocumentOrigin& origin);

}  // namespace referee::audit::alignment
