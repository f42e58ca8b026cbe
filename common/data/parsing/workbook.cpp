#include "data/parsing/workbook.hpp"

#include <algorithm>
#include <map>

#include "core/base/names.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/parsing/confined_parser.hpp"
#include "data/parsing/unpack.hpp"

namespace referee::data {
namespace {

constexpr std::size_t kMaxSheetRows = 1 << 20;
constexpr std::size_t kMaxSheetColumns = 1 << 14;

// Compares `name` without its XML namespace prefix, which some programs write.
bool has_local_name(std::string_view name, std::string_view local_name) {
  return name.substr(name.find(':') + 1) == local_name;
}

pugi::xml_node find_child(pugi::xml_node parent, std::string_view local_name) {
  return parent.find_child([&](pugi::xml_node child) { return has_local_name(child.name(), local_name); });
}

// Parses a reference such as `B7`. A missing part is 0.
CellAddress parse_cell_address(const char* reference) {
  CellAddress address;
  for (; is_letter(*reference) && address.column <= kMaxSheetColumns; ++reference)
    address.column = (address.column * 26) + static_cast<std::size_t>(*reference & 31);
  for (; is_digit(*reference) && address.row <= kMaxSheetRows; ++reference)
    address.row = (address.row * 10) + static_cast<std::size_t>(*reference - '0');
  return address;
}

}  // namespace

FileMap unzip_workbook(std::string_view bytes, const std::string& file_name, std::uint64_t max_bytes) {
  try {
    return unzip_confined(bytes, file_name, {.max_bytes = max_bytes, .max_files = 10'000});
  } catch (const Error& error) {
    if (error.code != "zip.invalid") throw;
    throw make_input_error("data.malformed", error.summary,
                           "save it again, without a password, or export it as CSV");
  }
}

Workbook::Workbook(std::string name, FileMap parts, Options options)
    : name_(std::move(name)), options_(options), parts_(std::move(parts)) {
  std::map<std::string, std::string> paths;
  for (const auto relation : load_part("xl/_rels/workbook.xml.rels").children()) {
    const std::string target = relation.attribute("Target").value();
    const std::string path = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    const std::string_view kind = get_base_name(relation.attribute("Type").value());
    if (kind == "worksheet") paths[relation.attribute("Id").value()] = path;
    if (kind == "sharedStrings") paths[""] = path;
    if (kind == "styles") styles_path_ = path;
  }
  for (const auto sheet : find_child(load_part("xl/workbook.xml"), "sheets").children()) {
    const auto path = paths.find(
        sheet.find_attribute([](auto attribute) { return has_local_name(attribute.name(), "id"); }).value());
    if (path == paths.end() || path->first.empty() || std::ranges::contains(sheet_paths_, path->second))
      continue;
    sheet_names_.emplace_back(sheet.attribute("name").value());
    sheet_paths_.push_back(path->second);
  }
  if (!paths.contains("")) return;
  for (const auto item : load_part(paths[""]).children()) strings_.push_back(read_rich_text(item));
}

pugi::xml_node Workbook::load_part(const std::string& path) {
  const auto part = parts_.find(path);
  if (part == parts_.end() || !document_.load_buffer(part->second.data(), part->second.size(),
                                                     pugi::parse_default | pugi::parse_ws_pcdata_single))
    throw make_malformed_file_error(name_,
                                    fmt::format("its part {} is missing or is not well-formed XML", path));
  return document_.document_element();
}

// Phonetic runs are left out.
std::string Workbook::read_rich_text(pugi::xml_node parent) const {
  std::string text = find_child(parent, "t").text().get();
  for (const auto run : parent.children()) {
    if (!has_local_name(run.name(), "r")) continue;
    if (options_.marks_superscripts &&
        find_child(find_child(run, "rPr"), "vertAlign").attribute("val").value() ==
            std::string_view("superscript"))
      text += '^';
    text += find_child(run, "t").text().get();
  }
  return text;
}

std::string_view Workbook::read_value(pugi::xml_node cell, std::string& buffer) const {
  const std::string_view type = cell.attribute("t").as_string("n");
  const pugi::xml_text value = find_child(cell, "v").text();
  if (value.empty() && !find_child(cell, "f").empty() && type != "str")
    return "a formula that was never calculated";
  if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
  if (type == "inlineStr") return buffer = read_rich_text(find_child(cell, "is"));
  if (type != "s") return value.get();
  if (value.as_ullong() >= strings_.size())
    throw make_malformed_file_error(
        name_,
        fmt::format("cell `{}` refers to shared string {}, but there are only {}",
                    truncate_utf8(cell.attribute("r").value(), 20), value.as_ullong(), strings_.size()));
  return strings_[value.as_ullong()];
}

std::vector<std::pair<CellAddress, CellAddress>> Workbook::visit_cells(
    std::size_t sheet_index, const std::function<void(const SheetCell&)>& visit) {
  const pugi::xml_node sheet = load_part(sheet_paths_[sheet_index]);
  CellAddress address;
  std::string buffer;
  for (const auto row : find_child(sheet, "sheetData").children()) {
    const std::size_t row_number = row.attribute("r").as_ullong(address.row + 1);
    if (row_number <= address.row || row_number > kMaxSheetRows)
      throw make_malformed_file_error(name_, fmt::format("row number {} is not between {} and {}", row_number,
                                                         address.row + 1, kMaxSheetRows));
    address = {.row = row_number};
    for (const auto cell : row.children()) {
      const std::size_t declared_column = parse_cell_address(cell.attribute("r").value()).column;
      if (declared_column > kMaxSheetColumns || (declared_column > 0 && declared_column <= address.column))
        throw make_malformed_file_error(
            name_, fmt::format("cell `{}` is out of order or beyond column {}",
                               truncate_utf8(cell.attribute("r").value(), 20), kMaxSheetColumns));
      address.column = declared_column > 0 ? declared_column : address.column + 1;
      const std::string_view value = read_value(cell, buffer);
      const bool is_number = cell.attribute("t").as_string("n") == std::string_view("n") &&
                             !find_child(cell, "v").text().empty();
      if (!value.empty()) visit({address, is_number, value, cell.attribute("s").as_uint()});
    }
  }
  std::vector<std::pair<CellAddress, CellAddress>> merged_ranges;
  for (const auto range : find_child(sheet, "mergeCells").children()) {
    const std::string reference = range.attribute("ref").value();
    merged_ranges.emplace_back(parse_cell_address(reference.c_str()),
                               parse_cell_address(&reference[reference.find(':') + 1]));
  }
  return merged_ranges;
}

std::vector<CellStyle> Workbook::read_styles() {
  constexpr std::size_t kMaxFormatCodeBytes = 255;  // as in Excel
  if (!parts_.contains(styles_path_)) return {};
  const pugi::xml_node root = load_part(styles_path_);
  std::map<std::size_t, std::string> format_codes;
  for (const auto format : find_child(root, "numFmts").children())
    format_codes[format.attribute("numFmtId").as_uint()] =
        truncate_utf8(format.attribute("formatCode").value(), kMaxFormatCodeBytes);
  std::vector<CellStyle> styles;
  for (const auto style : find_child(root, "cellXfs").children()) {
    const std::size_t format_id = style.attribute("numFmtId").as_uint();
    styles.push_back(
        {format_id, format_codes[format_id], find_child(style, "alignment").attribute("indent").as_uint()});
  }
  return styles;
}

}  // namespace referee::data
