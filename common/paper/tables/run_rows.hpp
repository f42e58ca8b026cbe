// The rows of runs within a horizontal range of a page.
#pragma once

#include "paper/tables/text_runs.hpp"

namespace referee::paper {

using RunList = std::vector<const TextRun*>;

// The position of a possible table. `data_left` is the left edge of its numbers.
struct TableBounds {
  double left = 0;
  double right = 0;
  double data_left = 0;
  double top = 0;
  double bottom = 0;
  double em = 1;  // the height of its numbers
};

enum class RunRowKind : std::uint8_t { other, table_caption, figure_caption, note, prose };

struct RunRow {
  RunList runs;  // from left to right
  double y = 0;
  double height = 0;
  double max_gap = 0;  // between its runs, in ems
  std::size_t number_count = 0;
  RunRowKind kind = RunRowKind::other;
  std::string text;  // its first 200 bytes

  [[nodiscard]] double get_left() const { return runs.front()->left; }
  [[nodiscard]] double get_right() const { return runs.back()->right; }
};

// Returns the rows of the runs that overlap `bounds` horizontally and are at most `margin` above or below it.
// `sorted_runs` is sorted by `y`.
std::vector<RunRow> list_run_rows(const Paper& paper, const RunList& sorted_runs, const TableBounds& bounds,
                                  double margin);

}  // namespace referee::paper
