#include "data/formats/formats.hpp"

#include <algorithm>

#include "core/archives/archive_name.hpp"
#include "core/base/text.hpp"
#include "core/tree/lfs.hpp"
#include "data/formats/csv_layout.hpp"
#include "data/formats/decompression.hpp"
#include "data/formats/whitespace.hpp"
#include "data/parsing/encoding.hpp"

namespace referee::data {
namespace {

// Header replaces each malformed byte with U+FFFD, so a column whose name is not ASCII cannot be found.
void require_utf8_header(const Table& table, const ColumnSelection& selection) {
  const auto& names = table.header.get_names();
  const auto malformed =
      std::ranges::find_if(names, [](const std::string& name) { return name.contains("\ufffd"); });
  const auto is_missing = [&](const std::string& name) {
    return table.header.find_indexes(name).empty() &&
           std::ranges::any_of(name, [](char c) { return static_cast<unsigned char>(c) >= 0x80; });
  };
  if (malformed != names.end() && std::ranges::any_of(selection.column_names, is_missing))
    throw make_input_error("data.not_text",
                           fmt::format("the column name `{}` in {} is not UTF-8", *malformed, table.name),
                           std::string(kEncodingAdvice));
}

Table read_text_table(const DataFile& stored, const ColumnSelection& selection) {
  constexpr std::size_t kHeaderSearchBytes = std::size_t{128} << 10;
  DataFile file = stored;
  if (stored.encoding)
    file = transform_contents(stored, [&](std::string_view bytes) {
      return convert_to_utf8(bytes, *stored.encoding, stored.name);
    });
  if (const auto layout = find_whitespace_layout(file.read_prefix(kHeaderSearchBytes), selection))
    file = transform_contents(file,
                              [&](std::string_view text) { return convert_to_tab_separated(text, *layout); });
  Table table = read_csv(file, selection);
  require_utf8_header(table, selection);
  return table;
}

}  // namespace

Table read_table(const DataFile& file, const ColumnSelection& selection) {
  using Reader = Table (*)(const DataFile&, const ColumnSelection&);
  static const std::map<std::string, Reader> readers{{".dta", read_with_readstat},
                                                     {".sav", read_with_readstat},
                                                     {".zsav", read_with_readstat},
                                                     {".por", read_with_readstat},
                                                     {".sas7bdat", read_with_readstat},
                                                     {".xpt", read_with_readstat},
                                                     {".xlsx", read_xlsx},
                                                     {".xlsm", read_xlsx},
                                                     {".xls", read_xls},
                                                     {".rds", read_with_r},
                                                     {".rdata", read_with_r},
                                                     {".rda", read_with_r},
                                                     {".frame", read_captured_frame}};
  if (file.byte_count <= kMaxLfsPointerBytes && is_lfs_pointer(file.read_prefix(kMaxLfsPointerBytes + 1)))
    throw make_lfs_pointer_error("data.lfs_pointer", file.name);
  const DataFile decompressed = decompress_if_needed(file);
  const std::string extension = decompressed.get_extension();
  if (find_archive_suffix(extension) ||
      std::ranges::contains(std::array{".ods", ".parquet", ".feather", ".json", ".gz", ".mat"}, extension)) {
    throw make_input_error("data.unsupported_format",
                           fmt::format("referee cannot read {} files such as {}", extension, file.name),
                           "export the data as CSV and name that file in the claim");
  }
  const auto reader = readers.find(extension);
  return (reader == readers.end() ? read_text_table : reader->second)(decompressed, selection);
}

std::vector<std::string> list_column_names(const DataFile& file) {
  constexpr std::size_t kHeaderSearchBytes = std::size_t{128} << 10;
  const DataFile decompressed = decompress_if_needed(file);
  const std::string extension = decompressed.get_extension();
  if (extension == ".xlsx" || extension == ".xlsm") return list_xlsx_column_names(decompressed);
  if (extension == ".xls") return list_xls_column_names(decompressed);
  if (extension == ".rds" || extension == ".rda" || extension == ".rdata")
    return list_r_column_names(decompressed);
  if (!std::ranges::contains(std::array{".csv", ".tsv", ".tab", ".dat", ".txt"}, extension))
    return read_table(decompressed, {}).header.get_names();
  const std::string prefix = decompressed.read_prefix(kHeaderSearchBytes);
  // Qualtrics and Excel's "Unicode text" export UTF-16, with a byte order mark.
  const bool is_utf16 = prefix.starts_with("\xFF\xFE") || prefix.starts_with("\xFE\xFF");
  return find_header_names(is_utf16 ? convert_to_utf8(prefix, "UTF-16", file.name) : prefix);
}

}  // namespace referee::data
