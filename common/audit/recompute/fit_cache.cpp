#include "audit/recompute/fit_cache.hpp"

#include <algorithm>
#include <cmath>

namespace referee::audit {
namespace {

ClaimEstimate extract_estimate(stats::FittedModel& model, const Claim& claim) {
  const stats::FitResult& fit = model.get_fit();
  const std::size_t term_index =
      fit.names.empty() && !fit.tests.empty() ? 0 : find_term(fit.names, claim.term);
  ClaimEstimate estimate{.term = model.estimate_term(term_index, make_inference_options(claim)),
                         .term_index = term_index,
                         .coefficient_name = fit.tests.empty() ? fit.names[term_index] : ""};
  for (const paper::Field field : kRSquaredFields) {
    const bool needs_second_fit =
        field == paper::Field::within_r_squared || field == paper::Field::pseudo_r_squared;
    const auto statistic = fit.statistics.find(get_enum_name(field));
    if (statistic == fit.statistics.end() || (needs_second_fit && !reports_r_squared(claim))) continue;
    if (const auto& number = *statistic->second) estimate.fit_statistics[field] = *number;
  }
  return estimate;
}

bool needs_higher_precision(const stats::FitResult& fit, const ClaimEstimate& estimate, const Claim& claim) {
  constexpr double kMaxRelativeError = 1e-9;
  if (fit.relative_error_bound > kMaxRelativeError || stats::get_value(estimate.term.std_error) == 0.0)
    return true;
  const StatisticValues statistics = to_statistic_values(estimate);
  return std::ranges::any_of(
      paper::parse_reported_values(claim.reported), [&](const paper::ReportedValue& reported) {
        const double last_digit_unit = std::pow(10.0, reported.printed.last_digit) / claim.conventions.scale;
        return statistics.uncertainty[reported.field].value_or(0) > 1e-4 * last_digit_unit;
      });
}

}  // namespace

stats::FittedModel& FitCache::get_model(const Claim& claim) {
  // Each fit has several arrays as long as the data.
  constexpr std::size_t kMaxEntries = 2;
  const stats::FitOptions options = make_fit_options(estimator, claim);
  const auto found =
      std::ranges::find(entries_, options, [](const Entry& entry) { return entry.spec.options; });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    if (entries_.size() == kMaxEntries) entries_.pop_back();
    Entry& entry = entries_.emplace_front(spec);
    entry.spec.options = options;
    try {
      entry.model = std::make_unique<stats::FittedModel>(estimator, frame, entry.spec);
    } catch (...) {
      entry.error = std::current_exception();
    }
  }
  if (entries_.front().error) std::rethrow_exception(entries_.front().error);
  return *entries_.front().model;
}

ClaimEstimate FitCache::estimate_claim(const Claim& claim) {
  stats::FittedModel& model = get_model(claim);
  ClaimEstimate estimate = extract_estimate(model, claim);
  if (!model.get_fit().refine || !needs_higher_precision(model.get_fit(), estimate, claim)) return estimate;
  model.refine();
  return extract_estimate(model, claim);
}

}  // namespace referee::audit
