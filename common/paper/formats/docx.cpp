// The DOCX reader. It reads the document as if every tracked change were accepted.
#include <algorithm>

#include <pugixml.hpp>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/parsing/unpack.hpp"
#include "paper/formats/readers.hpp"
#include "paper/formats/source_encoding.hpp"

namespace referee::paper {
namespace {

constexpr int kMaxElementDepth = 200;

constexpr double kTwipsPerEm = 220;

// Returns whether `property` is present and not switched off.
bool is_property_set(pugi::xml_node property) {
  return property != nullptr && property.attribute("w:val").as_bool(true);
}

class DocxReader {
 public:
  explicit DocxReader(Paper& paper) : paper_(paper) {}

  void read_children(pugi::xml_node parent, int depth) {
    if (depth > kMaxElementDepth)
      throw make_input_error("paper.broken",
                             fmt::format("the XML elements of {} are nested more than {} deep",
                                         paper_.summary.name, kMaxElementDepth),
                             "save it again");
    for (const pugi::xml_node node : parent.children()) {
      if (!read_structure(node, depth + 1)) read_content(node, depth + 1);
    }
  }

 private:
  // Reads a paragraph, a table, a row, a cell or a math delimiter. Returns false for any other element.
  bool read_structure(pugi::xml_node node, int depth) {
    const std::string_view name = node.name();
    if (name == "w:p") {
      paper_.add_source_entry({.page_or_line = ++paragraph_count_});
      const pugi::xml_node indent = node.child("w:pPr").child("w:ind");
      for (const char* side : {"w:left", "w:start", "w:firstLine"})
        tables_.add_indent(indent.attribute(side).as_int() / kTwipsPerEm);
      tables_.add_indent(-(indent.attribute("w:hanging").as_int() / kTwipsPerEm));
      const std::size_t start = paper_.text.size();
      read_children(node, depth);
      vertical_alignment_.clear();
      last_paragraph_ = {start, paper_.text.size()};
      paper_.end_paragraph();
    } else if (name == "w:tbl") {
      read_table(node, depth);
    } else if (name == "w:tr" && tables_.is_in_table()) {
      read_row(node, depth);
    } else if (name == "w:tc" && tables_.is_in_table()) {
      read_cell(node, depth);
    } else if (name == "m:d") {
      const pugi::xml_node brackets = node.child("m:dPr");
      paper_.append_text(brackets.child("m:begChr").attribute("m:val").as_string("("));
      read_children(node, depth);
      paper_.append_text(brackets.child("m:endChr").attribute("m:val").as_string(")"));
    } else {
      return false;
    }
    return true;
  }

  void read_table(pugi::xml_node table, int depth) {
    const pugi::xml_node style = table.previous_sibling().child("w:pPr").child("w:pStyle");
    const bool has_caption =
        !tables_.is_in_table() && to_lower(style.attribute("w:val").value()).ends_with("tablecaption");
    const TextSpan caption = last_paragraph_;
    const std::size_t table_index = paper_.marked_tables.size();
    tables_.begin_table();
    read_children(table, depth);
    tables_.end_table();
    if (has_caption && caption.start < caption.end && caption.end <= paper_.text.size() &&
        table_index < paper_.marked_tables.size()) {
      auto& captions = paper_.marked_tables[table_index].caption;
      captions.insert(captions.begin(), caption);
    }
  }

  void read_row(pugi::xml_node row, int depth) {
    const pugi::xml_node properties = row.child("w:trPr");
    if (properties.child("w:del") != nullptr) return;
    if (is_property_set(properties.child("w:tblHeader"))) tables_.get_row().kind = MarkupRowKind::heading;
    tables_.get_cell().column = properties.child("w:gridBefore").attribute("w:val").as_uint();
    read_children(row, depth);
    tables_.end_row();
  }

  void read_cell(pugi::xml_node cell, int depth) {
    const pugi::xml_node properties = cell.child("w:tcPr");
    const auto is_continuation = [&](const char* name) {
      const pugi::xml_node merge = properties.child(name);
      return merge != nullptr && merge.attribute("w:val").value() != std::string_view("restart");
    };
    const std::size_t column_count = properties.child("w:gridSpan").attribute("w:val").as_uint(1);
    tables_.get_cell().column_count = column_count;
    tables_.get_cell().continues_above = is_continuation("w:vMerge");
    read_children(cell, depth);
    tables_.end_cell();
    if (is_continuation("w:hMerge")) tables_.get_row().merge_last_cell();
  }

  void read_content(pugi::xml_node node, int depth) {
    static const std::map<std::string_view, std::string_view> text_by_element{
        {"w:noBreakHyphen", "-"}, {"m:sup", "^"}, {"m:sub", "_"}, {"m:den", "/"}};
    const std::string_view name = node.name();
    if (std::ranges::contains(std::array{"w:del", "w:moveFrom", "mc:Fallback", "w:pPr", "w:rPr"}, name))
      return;
    if (is_property_set(node.child("w:rPr").child("w:vanish"))) return;
    if (const auto entry = text_by_element.find(name); entry != text_by_element.end())
      paper_.append_text(entry->second);
    if (name == "w:tab") paper_.text += tables_.is_in_table() ? ' ' : '\t';
    if (name == "w:br" || name == "w:cr") paper_.text += '\n';
    if (name == "w:sym")
      append_run(node, decode_symbol_font(static_cast<std::int32_t>(
                           std::strtol(node.attribute("w:char").value(), nullptr, 16))));
    if (name != "w:t" && name != "m:t") return read_children(node, depth);
    const bool is_symbol = node.parent().child("w:rPr").child("w:rFonts").attribute("w:ascii").value() ==
                           std::string_view("Symbol");
    std::string text = is_symbol ? "" : node.child_value();
    for (std::string_view remaining = node.child_value(); is_symbol && !remaining.empty();)
      text += decode_symbol_font(take_code_point(remaining));
    append_run(node, text);
  }

  // Appends `text`, preceded by `^` or `_` if it starts a superscript or a subscript.
  void append_run(pugi::xml_node node, const std::string& text) {
    const std::string vertical_alignment =
        node.parent().child("w:rPr").child("w:vertAlign").attribute("w:val").value();
    if (vertical_alignment != vertical_alignment_ && !trim(text).empty())
      paper_.append_text(vertical_alignment == "superscript" ? "^"
                         : vertical_alignment == "subscript" ? "_"
                                                             : "");
    vertical_alignment_ = vertical_alignment;
    paper_.append_text(replace_all(text, "\n", " "));
  }

  Paper& paper_;
  TableBuilder tables_{paper_};
  std::size_t paragraph_count_ = 0;
  TextSpan last_paragraph_;
  std::string vertical_alignment_;
};

}  // namespace

void read_docx(Paper& paper, std::string_view bytes) {
  const FileMap parts =
      data::unzip_confined(bytes, paper.summary.name, {.max_bytes = 5 * kMaxPaperBytes, .max_files = 10'000});
  DocxReader reader(paper);
  paper.has_images = !select_files_under(parts, "word/media/").empty();
  for (const auto* name :
       {"word/document.xml", "word/document2.xml", "word/footnotes.xml", "word/endnotes.xml"}) {
    const auto part = parts.find(name);
    if (part == parts.end()) continue;
    pugi::xml_document document;
    if (!document.load_buffer(part->second.data(), part->second.size(),
                              pugi::parse_default | pugi::parse_ws_pcdata_single))
      throw make_input_error(
          "paper.broken", fmt::format("the part {} of {} is not well-formed XML", name, paper.summary.name),
          "save it again");
    reader.read_children(document, 0);
  }
}

}  // namespace referee::paper
