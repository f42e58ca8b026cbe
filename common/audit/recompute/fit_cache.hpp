#pragma once

#include <list>

#include "audit/recompute/claim_estimate.hpp"
#include "audit/recompute/claim_spec.hpp"

namespace referee::audit {

// Fits one model to one frame on demand, and shares the fit among all claims with the same FitOptions.
class FitCache {
 public:
  // `estimator` and `frame` must outlive the cache. The `options` of `spec` are ignored.
  FitCache(const stats::Estimator& estimator, const stats::ModelFrame& frame, stats::ModelSpec spec)
      : estimator(estimator), frame(frame), spec(std::move(spec)) {}

  // The result is invalidated by a call for a claim with other FitOptions.
  stats::FittedModel& get_model(const Claim& claim);
  // First repeats the fit in higher precision, if that is possible and the printed digits need it.
  ClaimEstimate estimate_claim(const Claim& claim);

  const stats::Estimator& estimator;
  const stats::ModelFrame& frame;
  const stats::ModelSpec spec;

 private:
  struct Entry {
    stats::ModelSpec spec;
    std::unique_ptr<stats::FittedModel> model;
    std::exception_ptr error;  // set if the fit failed
  };

  std::list<Entry> entries_;  // the most recently used first
};

}  // namespace referee::audit
