// Separates a caption that is printed in the margin beside its table, on the same lines as the table's rows.
#pragma once

#include "paper/tables/text_runs.hpp"

namespace referee::paper {

struct SideCaption {
  double y = 0;  // of its first line
  std::vector<TextSpan> lines;
};

// Removes the runs of such captions from `page`, and returns them.
std::vector<SideCaption> extract_side_captions(const Paper& paper, RunPage& page);

}  // namespace referee::paper
