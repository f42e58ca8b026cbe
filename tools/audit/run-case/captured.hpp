#pragma once

#include "audit/schema/run.hpp"
#include "failure_analysis.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {

// For the number of each model's directory, its index in `Captures::models`.
using ModelIndexes = std::map<std::size_t, std::size_t>;

// Publishes the models that the hooks wrote to `capture_directory`, except malformed ones.
ModelIndexes publish_captures(provenance::Stage& stage, RunFiles files, const Path& capture_directory,
                              const FailureImpact& impact);

// Returns the size of the file `name`, to which the hooks append a byte for each event; 0 if there is none.
std::size_t read_counter(const Directory& captures, const std::string& name);

// Returns the number of fitted models, including those that the hooks dropped.
std::size_t count_fitted_models(const Directory& captures);

}  // namespace referee::audit
