// Parses one block of delimited text, a sequence of complete records, into column buffers.
#pragma once

#include "data/formats/csv_layout.hpp"
#include "data/formats/text_column.hpp"

namespace referee::data {

// The result of parsing one selected column within one block.
struct BlockColumn {
  unsigned format_flags = 0;  // a mask of NumberFormatFlags
  bool has_missing = false;

  // Set if the column was parsed as text. Its buffer then contains codes into this dictionary instead of
  // numbers.
  std::shared_ptr<StringDictionary> dictionary;
};

struct CsvSyntaxError {
  std::size_t line_offset = 0;  // from the block's first line
  std::string description;      // completes "line N of FILE ..."; empty if the block contains a NUL byte
};

// A row that does not start on the line after the previous row's, because of blank lines or quoted line
// breaks. Both offsets are from the start of the block.
struct LineJump {
  std::size_t row_offset = 0;
  std::size_t line_offset = 0;
};

struct CsvBlock {
  std::size_t first_row = 0;
  std::uint64_t first_line = 0;
  std::size_t row_count = 0;
  std::vector<LineJump> line_jumps;
  std::string row_labels;  // each row's first field and a NUL, if that column contains row names
  std::vector<BlockColumn> columns;
  std::optional<CsvSyntaxError> syntax_error;

  // `row` is an index into the table, and must be in this block.
  [[nodiscard]] RowLocation locate_row(std::size_t row) const;
};

// The output for one selected column. Each block writes to its own range of `values`.
struct ColumnBuffer {
  std::size_t column_index = 0;
  bool reads_as_text = false;
  Numbers values;
};

// Not thread-safe: each thread needs its own parser.
class CsvBlockParser {
 public:
  CsvBlockParser(const CsvLayout& layout, std::span<ColumnBuffer> buffers)
      : layout_(layout), buffers_(buffers) {}

  // Parses `text` into the buffers, starting at `block.first_row`, and sets the remaining members of `block`.
  // `text` must end with a line break and be followed by `kTextPadding` readable bytes.
  void parse_block(std::string_view text, CsvBlock& block);

 private:
  void split_records(CsvBlock& block);
  // Returns `field_count` minus the number of trailing empty fields.
  [[nodiscard]] std::size_t count_used_fields(const std::uint32_t* offsets, std::size_t field_count);
  [[nodiscard]] std::string_view get_cell_text(const std::uint32_t* field_offset);
  // These two return false at a cell that is neither a number nor a missing value.
  [[nodiscard]] bool parse_numbers(const std::uint32_t* field_offset, std::span<double> values,
                                   BlockColumn& column);
  [[nodiscard]] bool parse_general_number(const std::uint32_t* field_offset, double& value,
                                          BlockColumn& column);
  void read_row_labels(CsvBlock& block);

  const CsvLayout& layout_;
  std::span<ColumnBuffer> buffers_;
  std::string_view text_;
  Indexes field_offsets_;  // for each row, the offset of each field and an end offset
  std::string unescape_buffer_;
};

}  // namespace referee::data
