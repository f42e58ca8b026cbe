// A table as a logical grid, the same for every format and with no interpretation of its numbers.
//
// A printed row that only continues the row above it is merged into that row. So an estimate and its standard
// error are in one cell, whether the error is printed beside the estimate or below it.
#pragma once

#include "paper/document/source_location.hpp"

namespace referee::paper {

enum class NumberDefect : std::uint8_t { malformed, unknown_sign };
REFEREE_ENUM(NumberDefect, "malformed", "unknown_sign")

// The separator between a number and the previous number of its cell. `range` is a dash or "to", and `list`
// is a comma or a semicolon.
enum class NumberLink : std::uint8_t { none, range, list, plus_minus, slash };
REFEREE_ENUM(NumberLink, "none", "range", "list", "plus_minus", "slash")

struct CellNumber {
  std::size_t start = 0;  // the byte range of the number and its sign in the paper's text
  std::size_t end = 0;
  std::string text;                    // as printed, with its relation, but without brackets, stars and units
  std::string value;                   // as from `normalize_number`; empty if `defect` is set
  std::optional<NumberDefect> defect;  // why the number is unreadable
  std::string relation;                // empty, `<`, `<=`, `>` or `>=`
  std::string bracket;                 // empty, or the opening bracket that encloses it: `(`, `[` or `{`
  NumberLink link = NumberLink::none;
  std::string stars;     // the significance symbols after the number or after its closing bracket
  std::string name;      // `p` in `p = .03`, or the label of a merged row such as "p-value"
  std::size_t line = 0;  // zero-based, among the printed lines of the cell
  bool is_percent = false;
  bool is_ocr = false;
  REFEREE_RECORD(JsonField("start", start), JsonField("end", end), JsonField("text", text),
                 JsonField("value", value), JsonField("unreadable", defect), JsonField("relation", relation),
                 JsonField("bracket", bracket), JsonField("link", link), JsonField("stars", stars),
                 JsonField("name", name), JsonField("line", line), JsonField("percent", is_percent),
                 JsonField("ocr", is_ocr))

  // The stored form omits the members after `value` that have their default value.
  [[nodiscard]] Json to_json() const;
  static CellNumber from_json(const Json& json, const JsonPath& path);
};

struct GridCell {
  std::string text;  // its printed lines, joined with spaces
  std::vector<CellNumber> numbers;
  std::size_t column_count = 1;  // if more than 1, the following cells that it spans are empty
  REFEREE_RECORD(JsonField("text", text), JsonField("numbers", numbers), JsonField("span", column_count))
};

struct GridRow {
  std::string label;
  std::string group;            // the label-only row or outer row label that this row is listed under
  std::size_t panel = 0;        // an index into `Grid::panels`
  std::vector<GridCell> cells;  // one for each column of the grid
  std::size_t start = 0;        // the byte range of the row's first printed line
  std::size_t end = 0;
  REFEREE_RECORD(JsonField("label", label), JsonField("group", group), JsonField("panel", panel),
                 JsonField("cells", cells), JsonField("start", start), JsonField("end", end))
};

// For each column, its headings from top to bottom. A spanning heading is repeated for each of its columns.
using ColumnHeadings = std::vector<std::vector<std::string>>;

struct GridPanel {
  std::string title;        // empty for a table without panels
  ColumnHeadings headings;  // those that apply to this panel's rows, including any of the entire table
  REFEREE_RECORD(JsonField("title", title), JsonField("headings", headings))
};

struct Grid {
  std::string name;  // such as "Table 2", or "Table at page 3" without a caption
  std::string caption;
  std::string notes;
  std::string label_heading;      // the heading above the row labels
  ColumnHeadings headings;        // one entry for each column; row labels are not a column
  std::vector<GridPanel> panels;  // at least one
  std::vector<GridRow> rows;      // a row of text such as "Yes" has cells without numbers
  SourceLocation location;        // of the caption's first line, or else of the first row
  REFEREE_RECORD(JsonField("name", name), JsonField("caption", caption), JsonField("notes", notes),
                 JsonField("label_heading", label_heading), JsonField("headings", headings),
                 JsonField("panels", panels), JsonField("rows", rows), JsonField("where", location))

  // These are not stored. `body_spans` covers the text of the cells, and `heading_spans` that of the column
  // headings, panel titles and row labels.
  std::vector<TextSpan> caption_spans, note_spans, heading_spans, body_spans;

  // Returns the headings of `column` in the panel of `row`, joined with spaces.
  [[nodiscard]] std::string format_heading(const GridRow& row, std::size_t column) const;
};

}  // namespace referee::paper
