// Tables whose fields are separated by runs of spaces or tabs, as R's write.table and NumPy's savetxt write
// them.
#pragma once

#include "data/table.hpp"

namespace referee::data {

struct WhitespaceLayout {
  Header header;                // starts with an empty name if the rows have row names
  std::size_t header_line = 0;  // zero-based
  std::size_t body_offset = 0;
};

// Returns a layout only if splitting on whitespace finds more of `selection`'s columns in `prefix`, the start
// of a file, than any delimiter does, and the rows below that header have its field count. If no such header
// and no delimiter finds any column, a header with ragged rows is returned, so that reading them reports the
// line.
std::optional<WhitespaceLayout> find_whitespace_layout(std::string_view prefix,
                                                       const ColumnSelection& selection);

// Removes the first line of `text` and returns its fields, as views that include any quotes.
std::vector<std::string_view> consume_whitespace_fields(std::string_view& text);

// Returns the same table as tab-separated text, with every row on its original line.
std::string convert_to_tab_separated(std::string_view text, const WhitespaceLayout& layout);

}  // namespace referee::data
