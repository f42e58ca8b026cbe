#pragma once

#include "stats/estimators/estimator.hpp"

namespace referee::stats {

std::span<const Estimator> list_estimators();
// Returns null if no estimator has that name.
const Estimator* find_estimator(std::string_view name);
// Returns TestKind::coefficient if no estimator has that name.
TestKind get_test_kind(std::string_view name);
// Throws `model.unsupported` if no estimator has that name.
const Estimator& get_estimator(std::string_view name);

}  // namespace referee::stats
