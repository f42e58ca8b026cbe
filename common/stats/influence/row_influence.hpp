#pragma once

#include "stats/postestimation/fitted_model.hpp"

namespace referee::stats {

// Returns the effect of deleting each row on `result`, which is that of the term under `options`. It uses a
// closed form if the fit has one, and otherwise asks for every row to be refitted. The returned Influence is
// invalidated by a question to `model` about another term.
Influence compute_row_influence(FittedModel& model, std::size_t term_index, const InferenceOptions& options,
                                const TermResult& result);

// The closed form for a fit with FitResult::linear, and any covariance but HAC.
Influence compute_linear_influence(FittedModel& model, std::size_t term_index,
                                   const InferenceOptions& options, const TermResult& result);

}  // namespace referee::stats
