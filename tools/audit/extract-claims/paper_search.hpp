// Finding the paper in a package that neither names one nor has one under a default name.
#pragma once

#include "core/tree/tree.hpp"

namespace referee::audit {

// Returns the most plausible papers below `project_prefix`, which is empty or ends in a slash. More than one
// means that they are equally plausible. Formats and copies of one document count once.
std::vector<const FileRecord*> find_paper_candidates(const Tree& source, std::string_view project_prefix);

}  // namespace referee::audit
