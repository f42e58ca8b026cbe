#pragma once

#include "audit/schema/claims.hpp"
#include "core/base/text.hpp"
#include "stats/estimators/registry.hpp"

namespace referee::audit {

// Whether the estimate is a mean, a sum or a difference of means. Its values with and without a row disclose
// that row's value, so the range of leave-one-out estimates must not be shown.
inline bool is_range_of_means(const Model& model) {
  const std::string_view regressors =
      trim(std::string_view(model.formula).substr(model.formula.find('~') + 1));
  const stats::TestKind test_kind = stats::get_test_kind(model.method);
  return test_kind == stats::TestKind::none || test_kind == stats::TestKind::mean_difference ||
         regressors == "1";
}

}  // namespace referee::audit
