// Finds the clusters of aligned numbers on a page, each of which may be the body of a table.
#pragma once

#include "paper/tables/run_rows.hpp"

namespace referee::paper {

// Returns the bounds of each cluster, including its row labels, in text order. `sorted_runs` is the runs of
// `page`, sorted by `y`.
std::vector<TableBounds> find_number_clusters(const Paper& paper, const RunPage& page,
                                              const RunList& sorted_runs);

}  // namespace referee::paper
