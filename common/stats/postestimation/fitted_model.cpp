#include "stats/postestimation/fitted_model.hpp"

#include <cmath>

#include "core/base/text.hpp"
#include "stats/estimators/linear_fit.hpp"

namespace referee::stats {

FittedModel::FittedModel(const Estimator& estimator, const ModelFrame& frame, const ModelSpec& spec)
    : estimator(estimator),
      frame(frame),
      spec(spec),
      fit_(estimator.fit(frame, spec)),
      sandwich_(std::make_unique<Sandwich>(frame, fit_)) {}

void FittedModel::refine() {
  fit_ = fit_.refine();
  sandwich_ = std::make_unique<Sandwich>(frame, fit_);
}

void FittedModel::require_estimable(std::size_t term_index) const {
  if (!std::isnan(fit_.coefficients[term_index])) return;
  const std::string& name = fit_.names[term_index];
  if (!fit_.separated_rows.empty())
    throw make_input_error(
        "model.separation",
        fmt::format("the model predicts {} perfectly (separation), so `{}` has no finite estimate",
                    format_count(fit_.separated_rows.size(), "outcome"), name),
        "remove the regressor that separates them; a finite estimate shows only where a program stopped");
  throw make_input_error(
      "model.collinear",
      fmt::format(
          "`{}` is constant or collinear with other regressors{}, so its coefficient has no one value", name,
          spec.absorbed_effects.empty() ? "" : " or the fixed effects"),
      "remove the redundant regressor from the formula");
}

void FittedModel::apply_precise_fit(std::size_t term_index, const CovarianceSpec& covariance,
                                    TermResult& result) const {
  if (!fit_.linear || !fit_.linear->precise || !result.estimate) return;
  const LinearFit& linear = *fit_.linear;
  const PreciseFit& precise = *fit_.linear->precise;
  result.estimate =
      make_precise_approximation(precise.coefficients[term_index], result.estimate->error_bound);
  const auto* classical = std::get_if<ClassicalCovariance>(&covariance);
  if (classical == nullptr || classical->divides_by_n || get_value(result.std_error).value_or(0) == 0) return;
  const long double std_error = std::sqrt(precise.unscaled_variances[term_index] *
                                          precise.residual_sum_of_squares / linear.get_residual_df());
  result.std_error = make_precise_approximation(
      std_error, static_cast<double>(std_error) * linear.get_precise_error_bound());
}

TermResult FittedModel::estimate_term(std::size_t term_index, const InferenceOptions& options) {
  if (!fit_.tests.empty()) return *fit_.tests.at(term_index);
  sandwich_->require_support(options.covariance);
  require_estimable(term_index);
  const bool has_fixed_dispersion = sandwich_->has_fixed_dispersion(options.estimates_dispersion);
  const CoefficientScores& scores = sandwich_->get_scores(term_index);
  const double df = sandwich_->get_counts(options.covariance).get_test_df(options.covariance);
  TermResult result{
      .estimate = Approximation{fit_.coefficients[term_index],
                                std::sqrt(scores.unscaled_variance) * scores.residual_error_bound},
      .std_error = sandwich_->compute_std_error(term_index, options.covariance, options.estimates_dispersion),
      .df = has_fixed_dispersion ? std::nullopt : std::optional(Approximation{df}),
      .observation_count = static_cast<double>(frame.size()),
      .rank = fit_.rank,
      .distribution = {has_fixed_dispersion ? Distribution::Family::normal : Distribution::Family::t, df}};
  apply_precise_fit(term_index, options.covariance, result);
  if (!options.uses_profile_interval || !fit_.find_profile_limit) return result;
  const double dispersion = has_fixed_dispersion || !fit_.linear
                                ? 1
                                : fit_.linear->get_residual_sum_of_squares() / fit_.linear->get_residual_df();
  result.compute_limits = [find_limit = fit_.find_profile_limit, term_index,
                           dispersion](double tail_probability) {
    const double root = std::sqrt(dispersion) *
                        Distribution{Distribution::Family::normal}.compute_critical_value(tail_probability);
    return std::pair(find_limit(term_index, -root), find_limit(term_index, root));
  };
  return result;
}

TermResult FittedModel::test_term(std::size_t term_index, const InferenceOptions& options) {
  TermResult result = estimate_term(term_index, options);
  add_test(result, options.test);
  return result;
}

}  // namespace referee::stats
