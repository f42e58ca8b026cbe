// Assigns captions and notes to the tables in a float: a container such as LaTeX's `table` or JATS's
// `table-wrap`. Every paragraph of a float that is neither a caption nor a panel title is a note.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

// No function may be called while a TableBuilder has an open table or is capturing text.
class TableFloats {
 public:
  explicit TableFloats(Paper& paper) : paper_(paper) {}

  void begin_float();
  // Does nothing outside a float.
  void end_float();
  [[nodiscard]] bool is_in_float() const { return !open_floats_.empty(); }
  // Declares the text from `start_offset` to the end of the paper to be a caption. `name` may be empty.
  void add_caption(std::size_t start_offset, std::string name);
  // Records an image. A float with a named caption and an image but no table is reported as a gap.
  void add_image();

 private:
  struct Caption {
    TextSpan span;
    std::string name;
  };
  struct OpenFloat {
    std::size_t start_offset = 0;
    std::size_t first_table_index = 0;
    std::vector<Caption> captions;
    std::vector<TextSpan> nested_floats;  // those with tables, whose text is already assigned
    bool has_image = false;
  };

  [[nodiscard]] std::vector<TextSpan> find_unassigned_paragraphs(const OpenFloat& open) const;
  void assign_text(const OpenFloat& open);

  Paper& paper_;
  std::vector<OpenFloat> open_floats_;
  std::size_t ignored_depth_ = 0;  // the number of open floats beyond the nesting limit
};

}  // namespace referee::paper
