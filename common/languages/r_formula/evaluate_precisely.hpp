// Evaluation in 113 bits, on the rows of a frame. Arithmetic is repeated at that precision. Any other
// function is evaluated in doubles, which the result's `relative_error` then shows.
#pragma once

#include "languages/r_formula/formula.hpp"
#include "stats/design/model_frame.hpp"

namespace referee::languages {

stats::QuadColumn evaluate_precisely(const Expression& expression, const stats::ModelFrame& frame);
// Returns the response minus the offsets.
stats::QuadColumn evaluate_response_precisely(const Formula& formula, const stats::ModelFrame& frame);

}  // namespace referee::languages
