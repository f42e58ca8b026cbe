// For estimators whose model only lists variables, as `~ x + y` or `y ~ group` do.
#pragma once

#include "stats/design/model_frame.hpp"
#include "stats/design/model_spec.hpp"

namespace referee::stats {

struct ListedVariable {
  const data::Column* column;
  std::string name;

  // Returns the values in frame order. Throws if they are text.
  [[nodiscard]] data::SharedNumbers select_numbers(const ModelFrame& frame) const;
};

// Returns the responses, then the regressors.
std::vector<ListedVariable> list_variables(const ModelFrame& frame, const ModelSpec& spec);

// Throws unless `spec` lists from `min_count` to `max_count` variables, and has no interaction.
void require_variable_list(const ModelSpec& spec, std::size_t min_count, std::size_t max_count,
                           std::string_view example);

}  // namespace referee::stats
