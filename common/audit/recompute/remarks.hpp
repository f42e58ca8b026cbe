// Sentences on how the data were read, for an author whose numbers differ. Each starts with a space.
#pragma once

#include "stats/postestimation/fitted_model.hpp"

namespace referee::audit {

// Describes the order of two groups, the event of a binary outcome, or the numeric variables of an F test.
std::string describe_variable_coding(const stats::FittedModel& model, std::size_t term_index);

// Describes the omitted rows, and the baselines of the factors in `coefficient_name`, which may be empty.
std::string describe_omissions_and_baselines(const stats::ModelFrame& frame, const stats::ModelSpec& spec,
                                             std::string_view coefficient_name);

}  // namespace referee::audit
