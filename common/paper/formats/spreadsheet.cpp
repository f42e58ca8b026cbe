// The readers of XLSX and of Excel 2003 XML. Each worksheet is a table, and its row numbers serve as lines.
#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/parsing/workbook.hpp"
#include "paper/formats/html_parser.hpp"
#include "paper/formats/number_format.hpp"
#include "paper/formats/readers.hpp"
#include "paper/formats/xml_source.hpp"

namespace referee::paper {
namespace {

class XlsxReader {
 public:
  XlsxReader(Paper& paper, std::string_view bytes)
      : paper_(paper),
        workbook_(paper.summary.name, data::unzip_workbook(bytes, paper.summary.name, 5 * kMaxPaperBytes),
                  {.marks_superscripts = true}),
        styles_(workbook_.read_styles()) {}

  void read_sheets() {
    for (std::size_t index = 0; index < workbook_.get_sheet_names().size(); ++index) {
      tables_.begin_table();
      row_number_ = 1;
      const auto merged_ranges =
          workbook_.visit_cells(index, [&](const data::SheetCell& cell) { read_cell(cell); });
      tables_.end_row();
      for (const auto& [first, last] : merged_ranges) merge_cells(first, last);
      tables_.get_table().name = truncate_utf8(workbook_.get_sheet_names()[index], 60);
      arrange_sheet(tables_.get_table());
      tables_.end_table();
    }
  }

 private:
  void read_cell(const data::SheetCell& cell) {
    for (; row_number_ < cell.address.row; ++row_number_) tables_.end_row();
    const data::CellStyle style =
        cell.style_index < styles_.size() ? styles_[cell.style_index] : data::CellStyle();
    const std::string_view format_code =
        style.format_code.empty() ? get_builtin_format_code(style.format_id) : style.format_code;
    const std::string text =
        cell.is_number ? apply_number_format(cell.value, format_code) : std::string(cell.value);
    // Any number of cells can refer to one shared string.
    byte_count_ += text.size();
    if (byte_count_ > kMaxPaperBytes)
      throw make_input_error("paper.too_large",
                             fmt::format("the cells of {} have more than {} of text", paper_.summary.name,
                                         format_bytes(kMaxPaperBytes)),
                             "check that it is a table of results, and not a data file");
    tables_.add_indent(static_cast<double>(style.indent));
    paper_.add_source_entry({.page_or_line = cell.address.row});
    paper_.append_text(text);
    tables_.get_cell().column = cell.address.column - 1;
    tables_.end_cell();
  }

  void merge_cells(data::CellAddress first, data::CellAddress last) {
    auto& rows = tables_.get_table().rows;
    if (first.row == 0 || first.row > rows.size() || last.row < first.row || last.column < first.column)
      return;
    auto& cells = rows[first.row - 1].cells;
    const auto cell = std::ranges::lower_bound(cells, first.column - 1, {}, &MarkupCell::column);
    if (cell == cells.end() || cell->column + 1 != first.column) return;
    cell->column_count = last.column - first.column + 1;
    cell->row_count = last.row - first.row + 1;
  }

  Paper& paper_;
  data::Workbook workbook_;
  std::vector<data::CellStyle> styles_;
  TableBuilder tables_{paper_};
  std::size_t row_number_ = 1;
  std::size_t byte_count_ = 0;
};

pugi::xml_attribute find_local_attribute(pugi::xml_node node, std::string_view local_name) {
  return node.find_attribute([&](pugi::xml_attribute attribute) {
    const std::string_view name = attribute.name();
    return name.substr(name.find(':') + 1) == local_name;
  });
}

std::vector<pugi::xml_node> find_local_children(pugi::xml_node parent, std::string_view local_name) {
  std::vector<pugi::xml_node> children;
  for (const pugi::xml_node child : parent.children()) {
    if (get_local_name(child) == local_name) children.push_back(child);
  }
  return children;
}

std::string join_descendant_text(pugi::xml_node node) {
  if (node.type() != pugi::node_element) return decode_character_references(node.value());
  std::string text = get_local_name(node) == "Sup" ? "^" : "";
  for (const pugi::xml_node child : node.children()) text += join_descendant_text(child);
  return text;
}

// Returns the number format code of each style, by its identifier.
std::map<std::string, std::string> read_format_codes(pugi::xml_node workbook) {
  static const std::map<std::string, std::string> codes_by_name{
      {"Fixed", "0.00"},          {"Standard", "#,##0.00"}, {"Percent", "0.00%"},
      {"Scientific", "0.00E+00"}, {"General Number", ""},   {"Currency", "#,##0.00"}};
  std::map<std::string, std::string> codes;
  for (const pugi::xml_node styles : find_local_children(workbook, "Styles")) {
    for (const pugi::xml_node style : styles.children()) {
      for (const pugi::xml_node format : find_local_children(style, "NumberFormat")) {
        const std::string code =
            truncate_utf8(decode_character_references(find_local_attribute(format, "Format").value()), 255);
        codes[find_local_attribute(style, "ID").value()] =
            codes_by_name.contains(code) ? codes_by_name.at(code) : code;
      }
    }
  }
  return codes;
}

}  // namespace

void read_xlsx(Paper& paper, std::string_view bytes) { XlsxReader(paper, bytes).read_sheets(); }

void read_xml_spreadsheet(Paper& paper, const XmlSource& source) {
  auto format_codes = read_format_codes(source.get_root());
  TableBuilder tables(paper);
  const auto read_cell = [&](pugi::xml_node cell) {
    paper.add_source_entry({.page_or_line = source.get_line(cell)});
    for (const pugi::xml_node data : find_local_children(cell, "Data")) {
      const std::string text = join_descendant_text(data);
      const bool is_number = find_local_attribute(data, "Type").value() == std::string_view("Number");
      paper.append_text(
          is_number
              ? apply_number_format(trim(text), format_codes[find_local_attribute(cell, "StyleID").value()])
              : text);
    }
    tables.get_cell() = {.column = std::max(find_local_attribute(cell, "Index").as_uint(), 1U) - 1,
                         .column_count = std::size_t{1} + find_local_attribute(cell, "MergeAcross").as_uint(),
                         .row_count = std::size_t{1} + find_local_attribute(cell, "MergeDown").as_uint()};
    tables.end_cell();
  };
  for (const pugi::xml_node sheet : find_local_children(source.get_root(), "Worksheet")) {
    for (const pugi::xml_node table : find_local_children(sheet, "Table")) {
      tables.begin_table();
      tables.get_table().name =
          truncate_utf8(decode_character_references(find_local_attribute(sheet, "Name").value()), 60);
      for (const pugi::xml_node row : find_local_children(table, "Row")) {
        std::ranges::for_each(find_local_children(row, "Cell"), read_cell);
        tables.end_row();
      }
      arrange_sheet(tables.get_table());
      tables.end_table();
    }
  }
}

}  // namespace referee::paper
