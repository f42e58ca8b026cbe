// Determines whether the run wrote the files of each figure. Pixels are never compared.
#pragma once

#include "audit/inspection/code_index.hpp"
#include "audit/inspection/figure_matching.hpp"
#include "audit/schema/editorial.hpp"

namespace referee::audit {

// Returns one exhibit, without its page, for each of `figures.figures`.
std::vector<Exhibit> assess_figures(const PaperFigures& figures, const Inventory& source, const Run& run,
                                    const CodeIndex& code);

}  // namespace referee::audit
