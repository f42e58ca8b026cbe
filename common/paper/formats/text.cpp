// The plain text and Markdown reader. Both may contain TeX math, and Markdown may contain LaTeX or HTML
// tables.
#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/html_parser.hpp"
#include "paper/formats/markdown_tables.hpp"
#include "paper/formats/readers.hpp"

namespace referee::paper {
namespace {

// Returns the length of `source` up to the end tag of its first table, which may contain other tables.
std::size_t measure_html_table(std::string_view source) {
  static const auto table_tag = Regex::compile_jit(R"((?i)</table\s*>|<table\b)");
  int depth = 0;
  for (RegexMatch tag = table_tag.match(source); tag; tag = table_tag.match(source, tag.get_end())) {
    depth += tag[0].starts_with("</") ? -1 : 1;
    if (depth == 0) return tag.get_end();
  }
  return source.size();
}

class TextReader {
 public:
  TextReader(Paper& paper, bool is_markdown) : paper_(paper), is_markdown_(is_markdown) {}

  void read(std::string_view source) {
    while (!source.empty()) {
      paper_.add_source_entry({.page_or_line = line_});
      std::size_t consumed_length = is_in_code_block_ ? 0 : read_table(source);
      if (consumed_length == 0 && is_markdown_ && !is_in_code_block_) consumed_length = read_block(source);
      if (consumed_length == 0) {
        const auto line = source.substr(0, source.find('\n'));
        read_paragraph_line(line);
        paper_.text += '\n';
        consumed_length = std::min(line.size() + 1, source.size());
      }
      line_ += std::ranges::count(source.substr(0, consumed_length), '\n');
      source.remove_prefix(consumed_length);
    }
  }

 private:
  // Reads a Markdown table at the start of `source`, and returns its length, or 0 if there is none.
  std::size_t read_table(std::string_view source) {
    const auto table = parse_markdown_table(source, is_markdown_ && is_after_blank_line());
    if (!table) return 0;
    const std::size_t table_index = paper_.marked_tables.size();
    tables_.begin_table();
    for (const MarkdownRow& row : table->rows) {
      if (row.is_heading) tables_.get_row().kind = MarkupRowKind::heading;
      for (const MarkdownCell& cell : row.cells) read_cell(cell);
      tables_.end_row();
    }
    tables_.end_table();
    if (table_index < paper_.marked_tables.size() && caption_ && is_caption_pending_)
      paper_.marked_tables[table_index].caption.push_back(*caption_);
    is_after_table_ = table_index < paper_.marked_tables.size();
    caption_.reset();
    return table->byte_count;
  }

  void read_cell(const MarkdownCell& cell) {
    const std::size_t table_line = line_;
    for (const auto& [line_index, text] : cell.lines) {
      line_ = table_line + line_index;
      paper_.add_source_entry({.page_or_line = line_});
      append_inline(text.ends_with('\\') ? text.substr(0, text.size() - 1) : text);
      paper_.end_line();
    }
    line_ = table_line;
    tables_.get_cell().column_count = cell.column_count;
    tables_.get_cell().continues_above = cell.continues_above;
    tables_.end_cell();
  }

  [[nodiscard]] bool is_after_blank_line() const {
    return paper_.text.size() < 2 || paper_.text.ends_with("\n\n");
  }

  // Reads `line`, and tracks pandoc's captions: a paragraph that starts with `Table:` or `:` belongs to the
  // table before it if that has no caption, and otherwise to the table after it.
  void read_paragraph_line(std::string_view line) {
    if (trim(line).empty()) return read_line(line);
    const bool starts_paragraph = is_after_blank_line();
    const std::size_t start = paper_.text.size();
    read_line(line);
    const std::string_view trimmed = trim(line);
    if (starts_paragraph) {
      const bool is_caption = trimmed.starts_with("Table:") || trimmed.starts_with(": ");
      caption_ = is_caption ? std::optional(TextSpan{start, start}) : std::nullopt;
      is_caption_pending_ =
          !std::exchange(is_after_table_, false) || !paper_.marked_tables.back().caption.empty();
      if (caption_ && !is_caption_pending_) paper_.marked_tables.back().caption.push_back(*caption_);
    }
    if (!caption_) return;
    caption_->end = paper_.text.size();
    if (!is_caption_pending_) paper_.marked_tables.back().caption.assign(1, *caption_);
  }

  // Reads a LaTeX table, an HTML table or an HTML comment at the start of `source`. Returns its length, or 0
  // if there is none.
  std::size_t read_block(std::string_view source) {
    static const auto opening = Regex::compile_jit(
        R"(^ *(?:\\begin\{((?:sideways|long|threepart)?table\*?|tabular[x*]?|(?:tall|long)?tblr)\})"
        R"(|(?i)(?:<(?:div|center)\b[^<>]*+> *)*+(<table)\b|<(style|script)\b|<!--))");
    const RegexMatch block = opening.match(source);
    if (!block) return 0;
    caption_.reset();
    is_after_table_ = false;
    if (block.has_group(2)) {
      const auto html = source.substr(0, measure_html_table(source));
      read_html_fragment(paper_, tables_, html, line_);
      return html.size();
    }
    const std::string closing = block.has_group(1)   ? fmt::format("\\end{{{}}}", block[1])
                                : block.has_group(3) ? fmt::format("</{}>", block[3])
                                                     : "-->";
    const auto block_text = source.substr(0, std::min(source.find(closing), source.size()) + closing.size());
    if (block.has_group(1)) read_latex_fragment(paper_, tables_, block_text, line_);
    return block_text.size();
  }

  void read_line(std::string_view line) {
    const auto trimmed = trim(line);
    if (is_markdown_ && (trimmed.starts_with("```") || trimmed.starts_with("~~~"))) {
      is_in_code_block_ = !is_in_code_block_;
    } else if (is_in_code_block_) {
      paper_.append_text(line.starts_with("##") || line.starts_with("#>") ? line.substr(2) : line);
    } else if (trimmed.starts_with('|') || (is_markdown_ && trimmed.contains(" | "))) {
      for (const std::string_view cell : split_pipe_row(trimmed)) {
        append_inline(cell);
        paper_.text += '\t';
      }
    } else {
      append_inline(line);
    }
  }

  // Appends `text` with its inline markup converted. Asterisks after a number, or before the `p` of a
  // significance legend, are not emphasis.
  void append_inline(std::string_view text) {
    static const auto markup = Regex::compile_jit(
        R"((?<!\\)\$\$?(?=[^\s])((?=[^$]{0,200}?[\\=<>^_])[^$]{1,300}|[-A-Za-z])(?<=[^\s])\$\$?(?<!\d\$(?=\d)))"
        R"(|\\([[:punct:]])|(&#?\w{1,32};)|<(/?[a-z]{1,8})(?: [a-z-]+="[^"<>]*")* ?/?>)"
        R"(|(?<![\w*^.)])(\*{1,3}|_{1,2})(?![\s*_,;<]|p ?<)([^*\t]{1,200}?)(?<![\s\\])\5(?![A-Za-z])(?!(?<=_)\d))"
        R"(|(?<=[^\s])([~^])([^\s~^]{1,20})\7|(?<=\])\([^()\s]*+\)(?:\{[^{}]*+\})?)");
    const char* line_break = tables_.is_in_table() ? "\n" : " ";
    std::size_t offset = 0;
    const bool may_have_markup =
        text.find_first_of(is_markdown_ ? "$\\&<*_~^]" : "$*") != std::string_view::npos;
    const auto matches = may_have_markup ? markup.find_all(text) : std::vector<RegexMatch>();
    for (const RegexMatch& match : matches) {
      // Column alignment matters in plain text, so only short symbols such as *p* lose their asterisks there.
      if (!is_markdown_ && !match.has_group(1) &&
          (match[5] != "*" || match[6].size() > 3 || is_digit(match[6][0])))
        continue;
      paper_.append_text(text.substr(offset, match.get_start() - offset));
      offset = match.get_end();
      if (match.has_group(1)) read_latex_fragment(paper_, tables_, match[1], line_);
      if (match.has_group(2)) paper_.append_text(match[2]);
      if (match.has_group(3)) paper_.append_text(decode_character_references(match[3]));
      if (match.has_group(4))
        paper_.append_text(match[4] == "sup"   ? "^"
                           : match[4] == "sub" ? "_"
                           : match[4] == "br"  ? line_break
                                               : "");
      if (match.has_group(6)) append_inline(match[6]);
      if (match.has_group(7))
        paper_.append_text((match[7] == "^" ? "^" : "_") + replace_all(match[8], "\\", ""));
    }
    paper_.append_text(text.substr(offset));
  }

  Paper& paper_;
  bool is_markdown_;
  TableBuilder tables_{paper_};
  std::optional<TextSpan> caption_;  // set if the last paragraph is a caption
  bool is_caption_pending_ = false;  // `caption_` belongs to the next table
  bool is_after_table_ = false;      // only blank lines have been read since the last table
  bool is_in_code_block_ = false;
  std::size_t line_ = 1;
};

}  // namespace

void read_text(Paper& paper, std::string_view source, bool is_markdown) {
  TextReader(paper, is_markdown).read(source);
}

}  // namespace referee::paper
