// Splits delimited text into records and fields, with RFC 4180 quoting and any of the three line endings.
#pragma once

#include <string>
#include <string_view>

#include "data/numbers.hpp"

namespace referee::data {

// The number of bytes after the end of a text that must be readable, because it is read with SIMD loads.
// Their values are ignored.
inline constexpr std::size_t kTextPadding = 64;

class CsvScanner {
 public:
  // `text` must end with a line break, and be followed by `kTextPadding` readable bytes.
  CsvScanner(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  [[nodiscard]] bool is_at_end() const { return offset_ >= text_.size(); }
  [[nodiscard]] std::size_t get_offset() const { return offset_; }
  // Returns whether any quoted field so far was unclosed, or had text after its closing quote.
  [[nodiscard]] bool has_quote_error() const { return has_quote_error_; }
  // Returns the number of line breaks consumed, including those inside quoted fields.
  [[nodiscard]] std::size_t get_line_count() const { return line_count_; }

  // Consumes one record and returns its field count, n. Writes n + 1 offsets to `field_offsets`: field i is
  // the bytes from `field_offsets[i]` up to, but excluding, `field_offsets[i + 1] - 1`.
  std::size_t scan_record(std::uint32_t* field_offsets);

 private:
  [[nodiscard]] std::size_t skip_quoted_field(std::size_t quote_offset);

  std::string_view text_;
  char delimiter_;
  std::size_t offset_ = 0;
  std::size_t line_count_ = 0;
  bool has_quote_error_ = false;
};

// Returns `field` unquoted and trimmed. The result is a view into `field`, or into `unescape_buffer` if a
// doubled quote had to be replaced.
std::string_view unquote_field(std::string_view field, std::string& unescape_buffer);
// Returns the byte length of the complete records at the start of `text`, which may end within a record.
std::size_t measure_complete_records(std::string_view text, char delimiter);
// Returns the number of line breaks (LF, CRLF or CR) in `text`.
std::size_t count_lines(std::string_view text);

}  // namespace referee::data
