#pragma once

#include "audit/recompute/recompute.hpp"
#include "audit/schema/capture.hpp"
#include "paper/document/reading.hpp"

namespace referee::audit {

// The maximum number of models for which infer_claims_from_models() makes claims.
inline constexpr std::size_t kMaxUnprintedModels = 60;

// Returns a claim for each of `results` that a model could give, with the matching element of `models` if
// there is one. `numbers` is the paper's inventory; a claim may omit a number that is listed there.
Matches infer_claims_from_paper(std::span<const paper::Statistic> results,
                                std::span<const CapturedModel> models, const DataFinder& find_data,
                                std::span<const paper::InventoryEntry> numbers = {});
// For an audit without printed results. Returns claims without `reported` numbers, for the first terms of the
// first models.
Matches infer_claims_from_models(std::span<const CapturedModel> models, const DataFinder& find_data);
// Returns the text of a claims.yaml. Claims that need the author's attention are commented out.
std::string format_claims_file(const Matches& matches, const Claims& declared,
                               const std::optional<Command>& plan);

}  // namespace referee::audit
