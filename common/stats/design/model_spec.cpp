#include "stats/design/model_spec.hpp"

namespace referee::stats {

std::string ModelSpec::format_term(const Term& term) const {
  std::string name;
  for (const std::size_t variable : term) name += (name.empty() ? "" : ":") + variables[variable];
  return name;
}

Error make_too_many_columns_error() {
  return make_input_error("model.too_wide",
                          fmt::format("the model has more than the limit of {} columns", kMaxModelColumns),
                          "check that no identifier or other text column is among the regressors");
}

}  // namespace referee::stats
