#pragma once

#include "audit/schema/plots.hpp"
#include "stats/postestimation/fitted_model.hpp"

namespace referee::audit {

// The rows that a plot must show, by frame index.
struct PlotHighlights {
  std::optional<std::size_t> marked_index;
  std::optional<double> estimate_without_marked;
  std::vector<std::size_t> extreme_indexes;
};

// Returns nullopt if the fit has nothing to plot. Past 10,000 rows, the points are an evenly spaced sample
// and the highlights.
std::optional<Scatter> make_scatter(stats::FittedModel& model, std::size_t term_index,
                                    const PlotHighlights& highlights);

}  // namespace referee::audit
