// The HTML and JATS readers. The two formats share their table model and MathML, and differ in element names.
#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/element_roles.hpp"
#include "paper/formats/html_parser.hpp"
#include "paper/formats/readers.hpp"
#include "paper/formats/source_encoding.hpp"
#include "paper/formats/table_floats.hpp"
#include "paper/formats/xml_source.hpp"

namespace referee::paper {
namespace {

std::string decode_text_node(pugi::xml_node node) {
  return node.type() == pugi::node_cdata ? node.value() : decode_character_references(node.value());
}

class MarkupReader {
 public:
  MarkupReader(Paper& paper, TableBuilder& tables, const XmlSource& source, MarkupDialect dialect)
      : paper_(paper), tables_(tables), source_(source), dialect_(dialect) {}

  void read_node(pugi::xml_node node) {
    if (node.type() != pugi::node_element) return read_text_node(node);
    switch (const ElementRole role = get_element_role(node, dialect_)) {
      case ElementRole::hidden: return;
      case ElementRole::block: return read_block(node);
      case ElementRole::line_break: return paper_.end_line();
      case ElementRole::preformatted: return read_preformatted(node);
      case ElementRole::superscript: return read_script(node, "^");
      case ElementRole::subscript: return read_script(node, "_");
      case ElementRole::cross_reference: return read_cross_reference(node);
      case ElementRole::footnote: return read_labelled_block(node);
      case ElementRole::image: return read_image();
      case ElementRole::script_table:
        return add_gap(paper_,
                       fmt::format("the table at line {} is drawn by a script", source_.get_line(node)));
      case ElementRole::alternatives: return read_best_alternative(node);
      case ElementRole::tex_math: return read_tex_math(node);
      case ElementRole::math_operands: return read_math_operands(node);
      case ElementRole::math_fence: return read_math_fence(node);
      case ElementRole::table_float: return read_float(node);
      case ElementRole::label: return read_label(node);
      case ElementRole::caption: return read_caption(node);
      case ElementRole::table: return read_table(node);
      case ElementRole::inline_text: break;
      case ElementRole::row:
      case ElementRole::cell:
        if (tables_.is_in_table() && !tables_.is_capturing())
          return role == ElementRole::row ? read_row(node) : read_cell(node);
    }
    read_children(node);
  }

 private:
  void read_children(pugi::xml_node parent) {
    for (const pugi::xml_node child : parent.children()) read_node(child);
  }

  void append_text(pugi::xml_node node, std::string_view text) {
    paper_.add_source_entry({.page_or_line = source_.get_line(node)});
    paper_.append_text(text);
  }

  void append_space() {
    if (!paper_.text.empty() && !is_space(paper_.text.back())) paper_.text += ' ';
  }

  void read_text_node(pugi::xml_node node) {
    static const auto digit_group_space = Regex::compile_jit(R"((?<=\d)[\u2009\u202F](?=\d{3}(?!\d)))");
    std::string text = decode_text_node(node);
    if (text.contains("\u2009") || text.contains("\u202F")) {
      std::string joined;
      std::size_t offset = 0;
      for (const RegexMatch& match : digit_group_space.find_all(text)) {
        joined.append(text, offset, match.get_start() - offset);
        offset = match.get_end();
      }
      text = joined.append(text, offset);
    }
    std::size_t line_number = source_.get_line(node);
    bool is_first_line = true;
    for (const std::string_view line : split(text, '\n')) {
      if (!std::exchange(is_first_line, false)) is_preformatted_ ? void(paper_.text += '\n') : append_space();
      paper_.add_source_entry({.page_or_line = line_number++});
      if (!is_preformatted_) {
        append_collapsed(line);
      } else {
        paper_.append_text(line.starts_with("##") || line.starts_with("#>") ? line.substr(2) : line);
      }
    }
  }

  // Collapses ASCII whitespace only, so that no-break spaces still indent a row label.
  void append_collapsed(std::string_view line) {
    if (!line.empty() && is_space(line.front())) append_space();
    std::string collapsed;
    for (const char c : trim(line)) {
      if (!is_space(c) || !collapsed.ends_with(' ')) collapsed += is_space(c) ? ' ' : c;
    }
    paper_.append_text(collapsed);
    if (!line.empty() && is_space(line.back())) append_space();
  }

  void read_block(pugi::xml_node node) {
    const auto separate = [&] { is_in_caption_ ? append_space() : paper_.end_paragraph(); };
    if (!std::exchange(is_after_label_, false)) separate();
    add_style_indent(node);
    read_children(node);
    is_after_label_ = false;
    separate();
  }

  void read_labelled_block(pugi::xml_node node) {
    paper_.end_paragraph();
    read_children(node);
    paper_.end_paragraph();
  }

  // A label is on the same line as the title or paragraph that follows it.
  void read_label(pugi::xml_node node) {
    append_space();
    read_children(node);
    append_space();
    const std::string_view next_name = node.next_sibling().type() == pugi::node_pcdata
                                           ? node.next_sibling().next_sibling().name()
                                           : node.next_sibling().name();
    is_after_label_ = next_name == "p" || next_name == "title";
  }

  void read_preformatted(pugi::xml_node node) {
    paper_.end_paragraph();
    const bool was_preformatted = std::exchange(is_preformatted_, true);
    read_children(node);
    is_preformatted_ = was_preformatted;
    paper_.end_paragraph();
  }

  void read_script(pugi::xml_node node, std::string_view marker) {
    const std::size_t start = paper_.text.size();
    if (!paper_.text.ends_with(marker)) append_text(node, marker);
    const std::size_t content_start = paper_.text.size();
    read_children(node);
    if (paper_.text.size() == content_start) paper_.text.resize(start);
  }

  // A footnote marker or a citation number must not extend the number before it.
  void read_cross_reference(pugi::xml_node node) {
    const bool is_footnote = std::string_view(node.attribute("ref-type").value()).ends_with("fn");
    const bool follows_digit = !paper_.text.empty() && is_digit(paper_.text.back());
    is_footnote || follows_digit ? read_script(node, "^") : read_children(node);
  }

  void read_image() {
    paper_.has_images = true;
    floats_.add_image();
  }

  void read_best_alternative(pugi::xml_node node) {
    for (const std::string_view name : {"table", "math", "tex-math", "textual-form"}) {
      if (const auto child =
              node.find_child([&](pugi::xml_node item) { return get_local_name(item) == name; }))
        return read_node(child);
    }
    read_children(node);
  }

  // Publishers wrap each formula in a complete LaTeX document.
  void read_tex_math(pugi::xml_node node) {
    constexpr std::string_view kDocumentStart = "\\begin{document}";
    std::string tex;
    for (const pugi::xml_node child : node.children()) tex += decode_text_node(child);
    if (const auto start = tex.find(kDocumentStart); start != std::string::npos)
      tex.erase(0, start + kDocumentStart.size());
    read_latex_fragment(paper_, tables_, trim(tex), source_.get_line(node));
  }

  void read_math_operands(pugi::xml_node node) {
    static const std::map<std::string_view, std::string_view> operators_by_name{
        {"msup", "^"}, {"msub", "_"}, {"msubsup", "_^"}, {"mfrac", "/"}};
    const std::string_view operators = operators_by_name.at(get_local_name(node));
    std::size_t index = 0;
    for (const pugi::xml_node operand : node.children()) {
      if (operand.type() != pugi::node_element) continue;
      if (index > 0 && index <= operators.size()) append_text(operand, operators.substr(index - 1, 1));
      ++index;
      read_node(operand);
    }
  }

  void read_math_fence(pugi::xml_node node) {
    append_text(node, decode_character_references(node.attribute("open").as_string("(")));
    bool is_first = true;
    for (const pugi::xml_node operand : node.children()) {
      if (operand.type() != pugi::node_element) continue;
      if (!std::exchange(is_first, false)) append_text(operand, node.attribute("separators").as_string(", "));
      read_node(operand);
    }
    append_text(node, decode_character_references(node.attribute("close").as_string(")")));
  }

  [[nodiscard]] bool is_outside_tables() const { return !tables_.is_in_table() && !tables_.is_capturing(); }

  void read_float(pugi::xml_node node) {
    if (!is_outside_tables()) return read_block(node);
    floats_.begin_float();
    const auto is_caption_part = [&](pugi::xml_node child) {
      const ElementRole role = get_element_role(child, dialect_);
      return role == ElementRole::label || role == ElementRole::caption;
    };
    const std::size_t start = paper_.text.size();
    const bool was_in_caption = std::exchange(is_in_caption_, true);
    std::string name;
    for (const pugi::xml_node child : node.children()) {
      if (!is_caption_part(child)) continue;
      read_children(child);
      if (get_local_name(child) == "label")
        name = truncate_utf8(trim(paper_[{start, paper_.text.size()}]), 60);
      if (get_local_name(child) == "label" && !name.ends_with('.') && !name.ends_with(':'))
        append_text(child, ":");
      append_space();
    }
    is_in_caption_ = was_in_caption;
    if (name.ends_with('.') || name.ends_with(':')) name.pop_back();
    floats_.add_caption(start, name);
    paper_.end_paragraph();
    for (const pugi::xml_node child : node.children()) {
      if (!is_caption_part(child)) read_node(child);
    }
    floats_.end_float();
  }

  void read_caption(pugi::xml_node node) {
    if (!tables_.is_in_table() || get_local_name(node.parent()) != "table") return read_labelled_block(node);
    auto lines = tables_.capture_text([&] { read_children(node); });
    tables_.get_table().caption.append_range(lines);
  }

  void read_table(pugi::xml_node node) {
    tables_.begin_table(SpannedCells::omitted);
    read_children(node);
    // HTML allows `tfoot` before `tbody`.
    std::ranges::stable_partition(tables_.get_table().rows,
                                  [](const MarkupRow& row) { return row.kind != MarkupRowKind::footer; });
    tables_.end_table();
  }

  void read_row(pugi::xml_node node) {
    const std::string_view section = get_local_name(node.parent());
    const bool has_only_header_cells = node.child("th") != nullptr && node.child("td") == nullptr;
    const auto& rows = tables_.get_table().rows;
    if (section == "thead" ||
        (has_only_header_cells && (rows.empty() || rows.back().kind != MarkupRowKind::body)))
      tables_.get_row().kind = MarkupRowKind::heading;
    if (section == "tfoot") tables_.get_row().kind = MarkupRowKind::footer;
    read_children(node);
    tables_.end_row();
  }

  void read_cell(pugi::xml_node node) {
    const std::string_view classes = node.attribute("class").value();
    if (classes.contains("gt_title") || classes.contains("gt_subtitle"))
      tables_.get_row().kind = MarkupRowKind::title;
    add_style_indent(node);
    if (classes.contains("gt_indent")) tables_.add_indent(1);
    read_children(node);
    MarkupCell& cell = tables_.get_cell();
    cell.column_count = node.attribute("colspan").as_uint(1);
    cell.row_count = node.attribute("rowspan").as_uint(1) + std::size_t{node.attribute("morerows").as_uint()};
    // The OASIS table model names columns, by convention with their numbers.
    if (const std::size_t first = parse_count(node.attribute("namest").value()),
        last = parse_count(node.attribute("nameend").value());
        last > first)
      cell.column_count = last - first + 1;
    tables_.end_cell();
  }

  void add_style_indent(pugi::xml_node node) {
    static const Regex indent(R"(\b(?:padding-left|margin-left|text-indent) *:([^;]{1,20}))");
    const std::string_view style = node.attribute("style").value();
    if (style.empty() || !tables_.is_in_table()) return;
    for (const RegexMatch& match : indent.find_all(style)) tables_.add_indent(parse_length_in_ems(match[1]));
  }

  Paper& paper_;
  TableBuilder& tables_;
  const XmlSource& source_;
  MarkupDialect dialect_;
  TableFloats floats_{paper_};
  bool is_preformatted_ = false;
  bool is_in_caption_ = false;
  bool is_after_label_ = false;
};

}  // namespace

void read_html_fragment(Paper& paper, TableBuilder& tables, std::string_view html, std::size_t first_line) {
  const XmlSource source(to_utf8(convert_html_to_xml(html, paper.summary.name)), paper.summary.name,
                         first_line);
  MarkupReader(paper, tables, source, MarkupDialect::html).read_node(source.get_root());
}

void read_html(Paper& paper, std::string_view bytes) {
  TableBuilder tables(paper);
  read_html_fragment(paper, tables,
                     decode_source_text(bytes, paper.summary.name, find_markup_encoding(bytes)), 1);
}

void read_xml(Paper& paper, std::string_view bytes) {
  const std::string& name = paper.summary.name;
  const XmlSource source(decode_source_text(bytes, name, find_markup_encoding(bytes)), name);
  const pugi::xml_node root = source.get_root();
  const std::string_view root_name = get_local_name(root);
  if (root_name == "html") return read_html(paper, bytes);
  if (root_name == "Workbook") return read_xml_spreadsheet(paper, source);
  // DocBook and Elsevier's DTD also have an `article`, with other children.
  const bool is_jats_article =
      root_name == "article" && (root.child("front") != nullptr || root.child("body") != nullptr);
  if (!is_jats_article && root_name != "pmc-articleset" && root_name != "table-wrap" && root_name != "table")
    throw make_input_error("paper.unsupported",
                           fmt::format("{} is XML with the root element `{}`, and not a JATS article", name,
                                       truncate_utf8(root.name(), 60)),
                           "give the paper as JATS, HTML or PDF");
  if (const pugi::xml_node article = is_jats_article ? root : root.child("article");
      article != nullptr && article.child("body") == nullptr)
    add_gap(paper, "the article has no `body` element, so only its abstract was read");
  TableBuilder tables(paper);
  MarkupReader(paper, tables, source, MarkupDialect::jats).read_node(root);
}

}  // namespace referee::paper
