// Finds the tables on a page: their rows of runs, their captions and their notes.
#pragma once

#include "paper/tables/run_rows.hpp"

namespace referee::paper {

struct TableRegion {
  TableBounds bounds;
  std::vector<RunRow> rows;  // empty for a caption, with any notes, that is separate from its table
  std::vector<TextSpan> caption;
  std::vector<TextSpan> notes;
};

// The result refers to the runs of `page`, from which captions in the margin are removed.
std::vector<TableRegion> find_table_regions(const Paper& paper, RunPage& page);

}  // namespace referee::paper
