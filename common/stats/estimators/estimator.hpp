// The interface of a statistical method. To add one, write a file here whose function returns its Estimator,
// and list that function in registry.cpp.
#pragma once

#include "stats/design/model_spec.hpp"
#include "stats/estimators/fit_result.hpp"

namespace referee::stats {

// What a model or its inference may ask of an estimator.
enum class Feature : std::uint8_t {
  weights,
  offset,
  absorbed_effects,
  instruments,
  trial_counts,  // a response of successes and failures
  robust_covariance,
  small_sample_correction,
  variance_divisor,
  estimated_dispersion,
  observed_information,
  test_distribution,  // t or normal, in place of the default
  one_sided_test,
  profile_interval,
};

// What an estimator's result tests. A descriptive statistic has `none`.
enum class TestKind : std::uint8_t { coefficient, mean_difference, correlation, chi_square, f, none };

// Whether there is a result for each term, and not one for the whole model.
constexpr bool has_terms(TestKind kind) { return kind == TestKind::coefficient || kind == TestKind::f; }

struct Estimator {
  [[nodiscard]] bool supports(Feature feature) const { return features.contains(feature); }

  std::string_view name;
  std::vector<std::string> variants;                   // the default first
  std::map<std::string, std::string> variant_aliases;  // to names in `variants`
  std::set<Feature> features;
  TestKind test_kind = TestKind::coefficient;
  bool is_least_squares = false;          // a regression in closed form, whose dispersion is always estimated
  bool has_distinct_estimands = false;    // each variant estimates another quantity, as mean and median do
  bool has_distinct_information = false;  // observed and expected information differ
  // The fraction of a standard error by which implementations differ through their stopping rules.
  double convergence_tolerance = 0;
  // Throws if the estimator cannot fit a model of this structure. It needs no data.
  std::function<void(const ModelSpec&)> validate;
  // Both arguments must outlive the result. Throws an input error if the data have no fit.
  std::function<FitResult(const ModelFrame&, const ModelSpec&)> fit;
};

// An Estimator::validate for any model with a response.
inline void require_response(const ModelSpec& spec) {
  if (spec.responses.empty()) throw make_no_response_error();
}

}  // namespace referee::stats
