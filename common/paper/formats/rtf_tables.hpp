// RTF's tables. RTF has only rows: each defines the right edge of its cells, before or after their text.
#pragma once

#include "paper/formats/table_builder.hpp"

namespace referee::paper {

class RtfTables {
 public:
  explicit RtfTables(Paper& paper) : builder_(paper) {}

  // Processes a control word that defines or ends a row or a cell. Returns false for any other.
  bool process_control_word(std::string_view word, int parameter);
  // Starts or ends a table, as needed before text is appended. `has_table_flag` is the paragraph's \intbl.
  void prepare_for_text(bool has_table_flag, double indent_ems);
  void end_table();
  [[nodiscard]] bool is_in_table() const { return builder_.is_in_table(); }
  [[nodiscard]] bool is_in_row() const { return is_in_row_; }

 private:
  struct CellDefinition {
    int right_edge = 0;  // in twips
    bool continues_left = false;
    bool continues_above = false;
  };

  void end_row();

  TableBuilder builder_;
  std::vector<CellDefinition> definitions_;  // a row without \trowd reuses those of the previous row
  CellDefinition next_definition_;
  std::vector<std::vector<CellDefinition>> definitions_by_row_;
  bool is_heading_ = false;
  bool is_in_row_ = false;
  bool has_cell_text_ = false;
};

}  // namespace referee::paper
