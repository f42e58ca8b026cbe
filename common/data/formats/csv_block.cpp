#include "data/formats/csv_block.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/formats/decimal.hpp"
#include "data/parsing/csv_scanner.hpp"

namespace referee::data {
namespace {

bool is_row_name(std::string_view text) {
  return !is_missing_value_text(text) &&
         std::ranges::any_of(text, [](char c) { return is_letter(c) && c != 'e' && c != 'E'; });
}

}  // namespace

RowLocation CsvBlock::locate_row(std::size_t row) const {
  row -= first_row;
  const auto next_jump = std::ranges::upper_bound(line_jumps, row, {}, &LineJump::row_offset);
  RowLocation location{.line =
                           first_line + (next_jump == line_jumps.begin()
                                             ? row
                                             : next_jump[-1].line_offset + row - next_jump[-1].row_offset)};
  if (row_labels.empty()) return location;
  // A repeated label names a group, and does not identify the row.
  const auto names = split(row_labels, '\0');
  if (!names[row].empty() && std::ranges::count(names, names[row]) == 1)
    location.label = truncate_utf8(names[row], 60);
  return location;
}

std::string_view CsvBlockParser::get_cell_text(const std::uint32_t* field_offset) {
  return unquote_field(text_.substr(field_offset[0], field_offset[1] - field_offset[0] - 1),
                       unescape_buffer_);
}

std::size_t CsvBlockParser::count_used_fields(const std::uint32_t* offsets, std::size_t field_count) {
  while (field_count > 0 && get_cell_text(offsets + field_count - 1).empty()) --field_count;
  return field_count;
}

void CsvBlockParser::split_records(CsvBlock& block) {
  const std::size_t column_count = layout_.column_count;
  CsvScanner scanner(text_, layout_.delimiter);
  for (std::size_t expected_line = 0; !scanner.is_at_end() && !block.syntax_error;) {
    const std::size_t line = scanner.get_line_count();
    std::uint32_t* offsets = &field_offsets_[block.row_count * (column_count + 1)];
    const std::size_t field_count = scanner.scan_record(offsets);
    const char first_byte = text_[offsets[0]];
    if (field_count != column_count || first_byte <= '"' || first_byte == layout_.delimiter ||
        scanner.has_quote_error()) {
      const std::size_t used_field_count = count_used_fields(offsets, field_count);
      if (scanner.has_quote_error()) {
        block.syntax_error = {line, "has a quote that is not closed at the end of its field"};
      } else if (used_field_count > 0 &&
                 (field_count < column_count || used_field_count > layout_.header.get_names().size())) {
        block.syntax_error = {line, fmt::format("has {} where the header has {}",
                                                format_count(field_count, "field"), column_count)};
      }
      if (used_field_count == 0 || block.syntax_error) continue;
    }
    if (line != expected_line) block.line_jumps.emplace_back(block.row_count, line);
    expected_line = line + 1;
    ++block.row_count;
  }
}

bool CsvBlockParser::parse_general_number(const std::uint32_t* field_offset, double& value,
                                          BlockColumn& column) {
  const std::string_view text = get_cell_text(field_offset);
  const auto separator_index = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; }) - text.begin());
  const bool has_comma = separator_index < text.size() && text[separator_index] == ',';
  const auto number = has_comma ? parse_plain_number(replace_all(text, ",", ".")) : parse_plain_number(text);
  value = number.value_or(kMissing);
  if (!number) {
    column.has_missing = true;
    return is_missing_value_text(text);
  }
  if (separator_index < text.size())
    column.format_flags |= (has_comma ? kHasComma : kHasPoint) |
                           (text.size() - separator_index == 4 ? 0 : kHasUnambiguousSeparator);
  if (std::abs(value) >= 0x1p53 && std::ranges::all_of(text, is_digit))
    column.format_flags |= kHasLongInteger;
  return true;
}

bool CsvBlockParser::parse_numbers(const std::uint32_t* field_offset, std::span<double> values,
                                   BlockColumn& column) {
  const std::size_t stride = layout_.column_count + 1;
  for (std::size_t row = 0; row < values.size(); ++row) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the offsets bound what is read
    row += parse_short_decimals(text_.data(), field_offset + (row * stride), stride, values.subspan(row),
                                column.format_flags);
    if (row < values.size() && !parse_general_number(field_offset + (row * stride), values[row], column))
      return false;
  }
  return true;
}

void CsvBlockParser::read_row_labels(CsvBlock& block) {
  const bool is_id = to_lower(layout_.header.get_names().front()) == "id";
  if (!is_id && !is_row_name(get_cell_text(field_offsets_.data()))) return;
  for (std::size_t row = 0; row < block.row_count; ++row)
    block.row_labels.append(get_cell_text(&field_offsets_[row * (layout_.column_count + 1)])) += '\0';
}

void CsvBlockParser::parse_block(std::string_view text, CsvBlock& block) {
  text_ = text;
  if (field_offsets_.size() < (2 * text.size()) + 2) field_offsets_ = Indexes((text.size() * 5 / 2) + 2);
  split_records(block);
  block.columns.resize(buffers_.size());
  if (block.syntax_error || block.row_count == 0) return;
  read_row_labels(block);
  for (auto [buffer, column] : std::views::zip(buffers_, block.columns)) {
    const auto values = std::span(buffer.values).subspan(block.first_row, block.row_count);
    const std::uint32_t* field_offset = &field_offsets_[buffer.column_index];
    if (!buffer.reads_as_text && parse_numbers(field_offset, values, column)) continue;
    column.dictionary = std::make_shared<StringDictionary>();
    for (std::size_t row = 0; row < block.row_count; ++row)
      values[row] =
          column.dictionary->intern_string(get_cell_text(field_offset + (row * (layout_.column_count + 1))));
  }
}

}  // namespace referee::data
