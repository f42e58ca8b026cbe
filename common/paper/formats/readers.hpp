// The readers of each paper format. Each appends text, source map entries and marked tables to `paper`, and
// throws an input error if the file is unreadable. `bytes` is an entire file, and `source` is decoded text.
#pragma once

#include "paper/document/paper.hpp"
#include "paper/formats/include_loader.hpp"
#include "paper/formats/table_builder.hpp"

namespace referee::paper {

class XmlSource;

void read_pdf(Paper& paper, std::string_view bytes);
void read_docx(Paper& paper, std::string_view bytes);
void read_rtf(Paper& paper, std::string_view bytes);
void read_html(Paper& paper, std::string_view bytes);
// Reads JATS, XHTML or an Excel 2003 workbook, by the root element.
void read_xml(Paper& paper, std::string_view bytes);
// Expands macros, and loads each `\input` file through `load_include`.
void read_latex(Paper& paper, std::string_view bytes, const IncludeLoader& load_include);
void read_text(Paper& paper, std::string_view source, bool is_markdown);
void read_delimited_text(Paper& paper, std::string_view source);
void read_xlsx(Paper& paper, std::string_view bytes);
void read_xml_spreadsheet(Paper& paper, const XmlSource& source);

// These read a formula or a table that is embedded in another format, and starts on `first_line` of that
// file.
void read_latex_fragment(Paper& paper, TableBuilder& builder, std::string_view source,
                         std::size_t first_line);
void read_html_fragment(Paper& paper, TableBuilder& tables, std::string_view html, std::size_t first_line);

// Adds `description` to the paper's gaps, unless it is a duplicate or there are already 100.
void add_gap(Paper& paper, const std::string& description);
// Returns the first unsigned integer in `text`, or 0 if there is none or it overflows.
std::size_t parse_count(std::string_view text);
// Returns the first TeX or CSS length in `text` for a 10-point font, or 0 if there is none.
double parse_length_in_ems(std::string_view text);

}  // namespace referee::paper
