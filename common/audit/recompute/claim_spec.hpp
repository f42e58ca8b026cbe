// Translates a claim into what the statistics library takes.
#pragma once

#include "audit/schema/claims.hpp"
#include "languages/r_formula/parsed_model.hpp"
#include "stats/postestimation/fitted_model.hpp"

namespace referee::audit {

// `column_names` are those of the model's table, if that has been read.
languages::ParsedModel parse_model(const Model& model, std::span<const std::string> column_names = {});

// Returns `claim` with its variant in canonical form. Throws if its method does not support what it asks for.
Claim validate_claim(Claim claim);
// Whether `estimator` supports that key of Conventions.
bool supports_convention(const stats::Estimator& estimator, std::string_view key);

// An option that would not change the fit of `estimator` retains its default, so that the fit can be shared.
stats::FitOptions make_fit_options(const stats::Estimator& estimator, const Claim& claim);
stats::InferenceOptions make_inference_options(const Claim& claim);

// Returns the index of `term` in `names`. Spacing, backquotes and the order within an interaction do not
// matter. Without `term`, a model with one regressor means that regressor.
std::size_t find_term(std::span<const std::string> names, const std::optional<std::string>& term);

}  // namespace referee::audit
