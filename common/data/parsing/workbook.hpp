// The sheets, cells and styles of an XLSX file.
#pragma once

#include <functional>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "core/tree/files.hpp"

namespace referee::data {

struct CellAddress {
  std::size_t row = 0;  // both are one-based
  std::size_t column = 0;
};

struct SheetCell {
  CellAddress address;
  bool is_number = false;
  std::string_view value;  // never empty; valid only during the visit
  std::size_t style_index = 0;
};

struct CellStyle {
  std::size_t format_id = 0;
  std::string format_code;  // empty for a built-in format
  std::size_t indent = 0;
};

// Returns the parts of the file `bytes`, which may have `max_bytes` in all. Throws data.malformed otherwise.
FileMap unzip_workbook(std::string_view bytes, const std::string& file_name, std::uint64_t max_bytes);

// Every function throws data.malformed if the file is invalid.
class Workbook {
 public:
  struct Options {
    bool marks_superscripts = false;  // precede each superscript run of text with `^`
  };

  Workbook(std::string name, FileMap parts, Options options);

  [[nodiscard]] const std::vector<std::string>& get_sheet_names() const { return sheet_names_; }
  // Calls `visit` with each non-empty cell in row order. Returns the first and last cell of each merged
  // range.
  std::vector<std::pair<CellAddress, CellAddress>> visit_cells(
      std::size_t sheet_index, const std::function<void(const SheetCell&)>& visit);
  // The result is indexed by `SheetCell::style_index`, and is empty if the file has no styles.
  std::vector<CellStyle> read_styles();

 private:
  // The returned node is invalidated by the next call.
  pugi::xml_node load_part(const std::string& path);
  [[nodiscard]] std::string read_rich_text(pugi::xml_node parent) const;
  // The result may be a view into `buffer`.
  std::string_view read_value(pugi::xml_node cell, std::string& buffer) const;

  std::string name_;
  Options options_;
  FileMap parts_;
  pugi::xml_document document_;
  std::vector<std::string> sheet_names_;
  std::vector<std::string> sheet_paths_;
  std::string styles_path_;
  std::vector<std::string> strings_;
};

}  // namespace referee::data
