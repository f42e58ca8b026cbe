#pragma once

#include "stats/covariance/sandwich.hpp"
#include "stats/estimators/estimator.hpp"
#include "stats/postestimation/hypothesis_test.hpp"

namespace referee::stats {

// Choices that need no refit.
struct InferenceOptions {
  CovarianceSpec covariance;
  bool estimates_dispersion = false;  // treat a likelihood as a quasi-likelihood
  bool uses_profile_interval = false;
  TestOptions test;
};

// A FitResult with its inputs and caches, which answers any number of questions about its terms.
class FittedModel {
 public:
  // Fits the model. The arguments must outlive it.
  FittedModel(const Estimator& estimator, const ModelFrame& frame, const ModelSpec& spec);
  FittedModel(const FittedModel&) = delete;
  FittedModel& operator=(const FittedModel&) = delete;

  [[nodiscard]] const FitResult& get_fit() const { return fit_; }
  Sandwich& get_sandwich() { return *sandwich_; }

  // Returns the term's result before add_test(). `term_index` is into FitResult::names, or 0 if there are
  // none. Throws an input error if the term is not estimable.
  TermResult estimate_term(std::size_t term_index, const InferenceOptions& options);
  // As estimate_term(), followed by add_test().
  TermResult test_term(std::size_t term_index, const InferenceOptions& options);
  // Replaces the fit by FitResult::refine(), which must be set. It invalidates term indexes.
  void refine();

  const Estimator& estimator;
  const ModelFrame& frame;
  const ModelSpec& spec;

 private:
  void require_estimable(std::size_t term_index) const;
  void apply_precise_fit(std::size_t term_index, const CovarianceSpec& covariance, TermResult& result) const;

  FitResult fit_;
  std::unique_ptr<Sandwich> sandwich_;
};

}  // namespace referee::stats
