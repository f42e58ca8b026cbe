// Detects the header line and the delimiter of delimited text.
#pragma once

#include "data/table.hpp"

namespace referee::data {

struct CsvLayout {
  Header header;
  char delimiter = ',';
  std::size_t column_count = 0;  // up to the last column that has a name
  std::size_t body_offset = 0;   // the byte offset of the first data row
};

// Returns the delimiter (comma, semicolon, tab or `|`) and the header line, among the first 51 records of
// `prefix`, that match the most columns of `selection`. `prefix` is the start of the file.
CsvLayout detect_csv_layout(std::string_view prefix, const ColumnSelection& selection);

// Returns the fields of the header in `prefix`, for a caller that knows no column's name. The header is the
// first record with over half as many non-empty fields as the median record, so titles are skipped.
std::vector<std::string> find_header_names(std::string_view prefix);

}  // namespace referee::data
