#pragma once

#include "audit/schema/plots.hpp"
#include "audit/schema/recomputed.hpp"
#include "data/formats/formats.hpp"

namespace referee::audit {

// Opens a data file. A submitter's error from it makes the claims on that file unverifiable.
using DataFinder = std::function<data::DataFile(const RelativePath&)>;

// Only `full` has robustness checks, explanations and plots.
enum class RecomputeDepth : std::uint8_t { values_only, full };

// Reads each file once and fits each model once, however many claims use it. A claim that cannot be
// recomputed gets a `problem` and does not stop the others.
std::pair<Recomputations, Plots> recompute_claims(std::span<const Claim> claims, const DataFinder& find_data,
                                                  RecomputeDepth depth = RecomputeDepth::full);

}  // namespace referee::audit
