#include "data/parsing/csv_scanner.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/text.hpp"

namespace referee::data {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

// Returns a mask whose bit i is set if `bytes[i]`, of 64, is `delimiter`, a quote, CR or LF.
std::uint64_t find_structural_bytes(const char* bytes, char delimiter) {
  std::uint64_t mask = 0;
#ifdef __SSE2__
  for (int lane_offset = 0; lane_offset < 64; lane_offset += 16) {
    const __m128i lane = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + lane_offset));
    const auto compare_equal = [&](char c) { return _mm_cmpeq_epi8(lane, _mm_set1_epi8(c)); };
    mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(compare_equal(delimiter) | compare_equal('"') |
                                                         compare_equal('\n') | compare_equal('\r')))
            << lane_offset;
  }
#else
  for (int i = 0; i < 64; ++i)
    mask |= std::uint64_t{bytes[i] == delimiter || bytes[i] == '"' || bytes[i] == '\n' || bytes[i] == '\r'}
            << i;
#endif
  return mask;
}

// Returns whether the quote at `quote_offset` is the first non-space byte of its field. Any other quote is
// literal, as in `5"`.
bool is_opening_quote(std::string_view text, std::size_t quote_offset, char delimiter) {
  while (quote_offset > 0 && text[quote_offset - 1] == ' ') --quote_offset;
  return quote_offset == 0 || text[quote_offset - 1] == delimiter || text[quote_offset - 1] == '\n' ||
         text[quote_offset - 1] == '\r';
}

std::size_t find_closing_quote(std::string_view text, std::size_t quote_offset) {
  std::size_t closing_offset = text.find('"', quote_offset + 1);
  while (closing_offset != kNotFound && closing_offset + 1 < text.size() && text[closing_offset + 1] == '"')
    closing_offset = text.find('"', closing_offset + 2);
  return closing_offset;
}

}  // namespace

std::size_t CsvScanner::skip_quoted_field(std::size_t quote_offset) {
  const std::size_t closing_offset = find_closing_quote(text_, quote_offset);
  std::size_t end_offset = closing_offset == kNotFound ? text_.size() - 1 : closing_offset + 1;
  for (std::size_t offset = quote_offset; offset < end_offset; ++offset)
    line_count_ += text_[offset] == '\n' || (text_[offset] == '\r' && text_[offset + 1] != '\n') ? 1 : 0;
  while (text_[end_offset] == ' ' || (text_[end_offset] == '\t' && delimiter_ != '\t')) ++end_offset;
  has_quote_error_ =
      has_quote_error_ || closing_offset == kNotFound ||
      (text_[end_offset] != delimiter_ && text_[end_offset] != '\n' && text_[end_offset] != '\r');
  return end_offset;
}

std::size_t CsvScanner::scan_record(std::uint32_t* field_offsets) {
  const char* text = text_.data();
  const char delimiter = delimiter_;
  std::uint32_t* output = field_offsets;
  *output++ = static_cast<std::uint32_t>(offset_);
  for (std::size_t window_offset = offset_;;) {
    std::size_t next_window_offset = window_offset + 64;
    for (std::uint64_t mask = find_structural_bytes(text + window_offset, delimiter); mask != 0;
         mask &= mask - 1) {
      const std::size_t offset = window_offset + static_cast<std::size_t>(std::countr_zero(mask));
      const char c = text[offset];
      if (c == delimiter) {
        *output++ = static_cast<std::uint32_t>(offset + 1);
      } else if (c != '"') {
        *output = static_cast<std::uint32_t>(offset + 1);
        offset_ = offset + (c == '\r' && offset + 1 < text_.size() && text[offset + 1] == '\n' ? 2 : 1);
        ++line_count_;
        return static_cast<std::size_t>(output - field_offsets);
      } else if (is_opening_quote(text_, offset, delimiter)) {
        next_window_offset = skip_quoted_field(offset);
        break;
      }
    }
    window_offset = next_window_offset;
  }
}

std::string_view unquote_field(std::string_view field, std::string& unescape_buffer) {
  field = trim(field);
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return field;
  field = trim(field.substr(1, field.size() - 2));
  return field.find('"') == kNotFound ? field : unescape_buffer = replace_all(field, "\"\"", "\"");
}

std::size_t measure_complete_records(std::string_view text, char delimiter) {
  // A final CR may be the first byte of a CRLF.
  if (text.ends_with('\r')) text.remove_suffix(1);
  std::vector<std::pair<std::size_t, std::size_t>> quoted_ranges;
  for (std::size_t quote_offset = text.find('"'); quote_offset != kNotFound;
       quote_offset = text.find('"', quote_offset + 1)) {
    if (!is_opening_quote(text, quote_offset, delimiter)) continue;
    const std::size_t closing_offset = std::min(find_closing_quote(text, quote_offset), text.size());
    quoted_ranges.emplace_back(std::exchange(quote_offset, closing_offset), closing_offset);
  }
  std::size_t end = text.find_last_of("\n\r");
  for (; end != kNotFound && !quoted_ranges.empty() && end < quoted_ranges.back().second;
       quoted_ranges.pop_back()) {
    if (end > quoted_ranges.back().first) end = text.find_last_of("\n\r", quoted_ranges.back().first);
  }
  return end + 1;
}

REFEREE_VECTORIZED std::size_t count_lines(std::string_view text) {
  constexpr std::size_t kChunkSize = 224;  // small enough for an 8-bit counter
  std::size_t line_count = text.ends_with('\n') || text.ends_with('\r') ? 1 : 0;
  for (std::size_t chunk_offset = 0; chunk_offset + 1 < text.size(); chunk_offset += kChunkSize) {
    const char* chunk = text.data() + chunk_offset;
    const std::size_t size = std::min(kChunkSize, text.size() - 1 - chunk_offset);
    std::uint8_t count = 0;
    for (std::size_t i = 0; i < size; ++i)
      count += static_cast<std::uint8_t>(int{chunk[i] == '\n'} |
                                         (int{chunk[i] == '\r'} & int{chunk[i + 1] != '\n'}));
    line_count += count;
  }
  return line_count;
}

}  // namespace referee::data
