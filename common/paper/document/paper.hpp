// A paper of any format as a single text, with a source map from its byte offsets to pages and lines.
//
// The text is UTF-8. A blank line ends a paragraph, `^` starts a superscript, `_` starts a subscript, and
// each table row is one line. Cells are separated by tabs if the format has cells, and otherwise by the
// original spacing.
#pragma once

#include "paper/document/reading.hpp"
#include "paper/document/table_layout.hpp"

namespace referee::paper {

// The source position of the text from `offset` up to the next entry.
struct SourceMapEntry {
  std::size_t offset = 0;
  std::size_t file_index = 0;    // into `PaperSummary::files`
  std::size_t page_or_line = 0;  // one-based: the page in a PDF, the paragraph in DOCX, otherwise the line
  BoundingBox box;               // of a word in a PDF
  // The direction of the word in a PDF, in quarter turns anticlockwise: 1 runs from the bottom of the page to
  // the top, and 3 from the top to the bottom.
  std::uint8_t quarter_turns = 0;
  bool is_ocr = false;  // the word was recognized in an image

  // Returns `box` rotated about the origin so that the word is upright.
  [[nodiscard]] BoundingBox get_upright_box() const;
};

struct Paper {
  static constexpr std::string_view kTextFile = "paper/text.txt";
  static constexpr std::string_view kSourceMapFile = "paper/marks.json";

  PaperSummary summary;
  std::string text;
  std::vector<SourceMapEntry> source_map;                   // sorted by offset
  std::map<std::string, std::size_t> printed_page_numbers;  // by one-based page index, in decimal
  std::vector<TableLayout> marked_tables;  // the tables that the format's markup delimits, in text order
  bool has_images = false;

  [[nodiscard]] std::string_view operator[](TextSpan span) const {
    return std::string_view(text).substr(span.start, span.end - span.start);
  }
  // `part` must be a view into `text`.
  [[nodiscard]] TextSpan get_span(std::string_view part) const {
    const auto start = static_cast<std::size_t>(part.data() - text.data());
    return {start, start + part.size()};
  }
  // Returns the entry that covers `offset`. `source_map` must not be empty.
  [[nodiscard]] const SourceMapEntry& find_source_entry(std::size_t offset) const;
  // Extends `span` to sentence boundaries, by at most 400 bytes in each direction.
  [[nodiscard]] TextSpan expand_to_sentence(TextSpan span) const;
  // Returns the file, page or line, digest and excerpt of `span`. `context`, which contains `span`, supplies
  // the text before and after it.
  [[nodiscard]] SourceLocation make_location(TextSpan span, TextSpan context) const;

  // Adds `entry` at the current end of `text`, overwriting its offset.
  void add_source_entry(SourceMapEntry entry);
  // Appends `normalize_text(utf8)`.
  void append_text(std::string_view utf8);
  // These two do nothing if `text` is empty or already ends that way.
  void end_line();
  void end_paragraph();

  // These two convert `source_map` and `printed_page_numbers` to and from the contents of `kSourceMapFile`.
  [[nodiscard]] Json serialize_source_map() const;
  void load_source_map(const Json& stored);
};

// Replaces Unicode variants of minus signs, spaces, quotes, ligatures and mathematical letters with one form
// each, and superscripts and subscripts with `^` and `_` notation.
std::string normalize_text(std::string_view utf8);

}  // namespace referee::paper
