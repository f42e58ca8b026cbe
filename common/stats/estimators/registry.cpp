#include "stats/estimators/registry.hpp"

#include <algorithm>

#include "core/base/text.hpp"

// Declares and calls the function `make`, so that an estimator needs no header.
#define REFEREE_ESTIMATOR(make) \
  [] {                          \
    extern Estimator make();    \
    return make();              \
  }()

namespace referee::stats {

std::span<const Estimator> list_estimators() {
  // NOLINTBEGIN(readability-redundant-declaration): a unity build has already seen some definitions
  static const std::vector<Estimator> estimators{
      REFEREE_ESTIMATOR(make_ols_estimator),         REFEREE_ESTIMATOR(make_iv_estimator),
      REFEREE_ESTIMATOR(make_logit_estimator),       REFEREE_ESTIMATOR(make_probit_estimator),
      REFEREE_ESTIMATOR(make_poisson_estimator),     REFEREE_ESTIMATOR(make_t_test_estimator),
      REFEREE_ESTIMATOR(make_correlation_estimator), REFEREE_ESTIMATOR(make_chi_square_estimator),
      REFEREE_ESTIMATOR(make_anova_estimator),       REFEREE_ESTIMATOR(make_summary_estimator),
  };
  // NOLINTEND(readability-redundant-declaration)
  return estimators;
}

const Estimator* find_estimator(std::string_view name) {
  const auto estimators = list_estimators();
  const auto found = std::ranges::find(estimators, name, &Estimator::name);
  return found == estimators.end() ? nullptr : &*found;
}

TestKind get_test_kind(std::string_view name) {
  const Estimator* estimator = find_estimator(name);
  return estimator != nullptr ? estimator->test_kind : TestKind::coefficient;
}

const Estimator& get_estimator(std::string_view name) {
  if (const Estimator* estimator = find_estimator(name)) return *estimator;
  std::vector<std::string> names;
  for (const Estimator& estimator : list_estimators()) names.emplace_back(estimator.name);
  throw make_input_error("model.unsupported", fmt::format("the method `{}` is not supported", name),
                         "referee can recompute " + join(names, ", "));
}

}  // namespace referee::stats
