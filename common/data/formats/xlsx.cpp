// The XLSX reader. It converts a worksheet to CSV, one line for each row, so that title lines and stray text
// are handled by the CSV reader.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/formats/csv_layout.hpp"
#include "data/formats/formats.hpp"
#include "data/parsing/confined_parser.hpp"
#include "data/parsing/workbook.hpp"

namespace referee::data {
namespace {

constexpr std::size_t kMaxSheetBytes = std::size_t{2} << 30;

// Returns a numeric cell's value with a zero appended to exactly three decimals, so that unlike a text
// cell's, its point cannot be read as a thousands separator.
std::string format_numeric_cell(std::string_view stored_value) {
  std::string field = replace_all(stored_value, ",", "");
  if (field.size() >= 4 && field[field.size() - 4] == '.')
    field.insert(std::min(field.find_first_of("eE"), field.size()), "0");
  return field;
}

std::string format_text_cell(std::string_view value) {
  std::string field = '"' + replace_all(value, "\"", "\"\"") + '"';
  std::ranges::replace_if(field, is_space, ' ');
  return field;
}

std::string convert_sheet_to_csv(Workbook& workbook, std::size_t sheet_index, std::string_view file_name) {
  std::vector<std::pair<std::string, std::size_t>> lines;  // each with its field count
  std::size_t column_count = 0;
  std::size_t byte_count = 0;
  workbook.visit_cells(sheet_index, [&](const SheetCell& cell) {
    const auto [row_number, column] = cell.address;
    lines.resize(row_number);
    auto& [line, field_count] = lines.back();
    const std::string field = cell.is_number ? format_numeric_cell(cell.value) : format_text_cell(cell.value);
    line.append(column - std::max<std::size_t>(std::exchange(field_count, column), 1), ',') += field;
    column_count = std::max(column_count, column);
    byte_count += field.size();
    if (byte_count + (column_count * row_number) > kMaxSheetBytes)
      throw make_malformed_file_error(
          file_name, fmt::format("the sheet `{}` is larger than 2 GB",
                                 truncate_utf8(workbook.get_sheet_names()[sheet_index], 40)));
  });
  std::string text;
  for (const auto& [line, field_count] : lines)
    text.append(line).append(field_count == 0 ? 0 : column_count - field_count, ',') += '\n';
  return text;
}

}  // namespace

std::vector<std::string> list_xlsx_column_names(const DataFile& file) {
  FileMap parts = unzip_workbook(std::string_view(file.read_all_bytes()), file.name, kMaxSheetBytes);
  const auto send_names = [&](const MessageWriter& writer) {
    Workbook workbook(file.name, std::move(parts), {});
    std::vector<std::string> names;
    for (std::size_t index = 0; index < workbook.get_sheet_names().size(); ++index)
      names.append_range(find_header_names(
          convert_sheet_to_csv(workbook, index, file.name).substr(0, std::size_t{1} << 20)));
    writer.send_strings(names);
  };
  return ConfinedParser(file.name, ParserLimits::make_for_input(file.byte_count), send_names)
      .receive_strings();
}

Table read_xlsx(const DataFile& file, const ColumnSelection& selection) {
  FileMap parts = unzip_workbook(std::string_view(file.read_all_bytes()), file.name, kMaxSheetBytes);
  const auto send_selected_sheet = [&](const MessageWriter& writer) {
    Workbook workbook(file.name, std::move(parts), {});
    const auto read_header = [&](std::size_t index) {
      const std::string text = convert_sheet_to_csv(workbook, index, file.name);
      return detect_csv_layout(std::string_view(text).substr(0, std::size_t{1} << 20), selection).header;
    };
    const std::size_t sheet_index =
        selection.select_table(file.name, workbook.get_sheet_names(), read_header);
    writer.send_bytes(convert_sheet_to_csv(workbook, sheet_index, file.name));
  };
  std::string sheet_text =
      ConfinedParser(file.name, ParserLimits::make_for_input(file.byte_count), send_selected_sheet)
          .receive_bytes();
  parts = {};
  return read_exported_sheet(DataFile::make_in_memory(file.name, std::move(sheet_text)), selection);
}

}  // namespace referee::data
