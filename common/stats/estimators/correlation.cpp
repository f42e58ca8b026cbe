// Pearson's r, and Spearman's as the same on average ranks. Both are tested by t with n - 2 degrees of
// freedom.
#include <algorithm>
#include <cmath>

#include "stats/design/variable_list.hpp"
#include "stats/estimators/estimator.hpp"

namespace referee::stats {
namespace {

double convert_correlation_to_t(double r, double df) { return r * std::sqrt(df / ((1 - r) * (1 + r))); }

CorrelationDetails compute_correlation(const ModelFrame& frame, const ModelSpec& spec) {
  auto variables = list_variables(frame, spec);
  if (!spec.responses.empty()) std::swap(variables[0], variables[1]);
  const bool is_ranked = spec.options.variant == "spearman";
  const auto select_values = [&](const ListedVariable& variable) {
    const data::SharedNumbers values = variable.select_numbers(frame);
    return NamedValues{variable.name,
                       is_ranked ? std::make_shared<const data::Numbers>(compute_ranks(*values)) : values};
  };
  const NamedValues x = select_values(variables[0]);
  const NamedValues y = select_values(variables[1]);
  CorrelationDetails details{x, y, is_ranked, Moments(*x.values), Moments(*y.values)};
  long double sum = 0;
  for (std::size_t i = 0; i < frame.size(); ++i)
    sum += ((*x.values)[i] - details.x_moments.mean) * ((*y.values)[i] - details.y_moments.mean);
  details.cross_products = static_cast<double>(sum);
  details.correlation = std::clamp(details.cross_products / std::sqrt(details.x_moments.sum_of_squares) /
                                       std::sqrt(details.y_moments.sum_of_squares),
                                   -1.0, 1.0);
  return details;
}

TermResult test_correlation(const CorrelationDetails& details, double error_bound) {
  const double r = details.correlation;
  const double df = details.x_moments.count - 2;
  TermResult result{.estimate = Approximation{r, error_bound},
                    .df = Approximation{df},
                    .observation_count = details.x_moments.count,
                    .distribution = {Distribution::Family::t, df}};
  const double magnitude = std::abs(r);
  if (df >= 1 && magnitude + error_bound >= 1)
    result.statistic = Approximation{convert_correlation_to_t(std::copysign(1, r), df)};
  else if (df >= 1)
    result.statistic =
        Approximation{convert_correlation_to_t(r, df), convert_correlation_to_t(magnitude + error_bound, df) -
                                                           convert_correlation_to_t(magnitude, df)};
  // By Fisher's z transformation.
  result.compute_limits = [r, df](double tail_probability) {
    const double radius =
        df > 1 ? Distribution{Distribution::Family::normal}.compute_critical_value(tail_probability) /
                     std::sqrt(df - 1)
               : data::kMissing;
    return std::pair(std::tanh(std::atanh(r) - radius), std::tanh(std::atanh(r) + radius));
  };
  return result;
}

// Deleting a row also changes the ranks of the others, so for Spearman's rho this is approximate.
Influence compute_correlation_influence(const CorrelationDetails& details) {
  const double df = details.x_moments.count - 3;
  const auto compute_deletion = [details, df](std::size_t index) {
    const double x_value = (*details.x.values)[index];
    const double y_value = (*details.y.values)[index];
    const Moments x = details.x_moments.remove_value(x_value);
    const Moments y = details.y_moments.remove_value(y_value);
    if (x.sum_of_squares < 1e-4 * details.x_moments.sum_of_squares ||
        y.sum_of_squares < 1e-4 * details.y_moments.sum_of_squares)
      return Deletion{.needs_refit = true};
    const double r = (details.cross_products - ((x_value - details.x_moments.mean) * (y_value - y.mean))) /
                     std::sqrt(x.sum_of_squares) / std::sqrt(y.sum_of_squares);
    Deletion deletion = make_exact_deletion(r - details.correlation, convert_correlation_to_t(r, df));
    const double margin = details.is_ranked ? 6 / std::sqrt(df) : 0;
    deletion.first_bound -= margin;
    deletion.second_bound += margin;
    return deletion;
  };
  return {.fill_block = make_block_filler(compute_deletion),
          .has_exact_shifts = !details.is_ranked,
          .has_guaranteed_bounds = !details.is_ranked,
          .min_df = df,
          .max_df = df};
}

FitResult fit_correlation(const ModelFrame& frame, const ModelSpec& spec) {
  const CorrelationDetails details = compute_correlation(frame, spec);
  const auto get_relative_error = [](const Moments& moments) {
    return moments.error_bound / std::sqrt(moments.get_variance());
  };
  const double error_bound =
      2 * (get_relative_error(details.x_moments) + get_relative_error(details.y_moments));
  if (!(error_bound < 0.01))
    throw make_input_error(
        "model.no_variation",
        fmt::format("`{}` or `{}` is constant, so there is no correlation", details.x.name, details.y.name),
        "check the `subset`");
  FitResult result{.tests = {test_correlation(details, error_bound)},
                   .details = details,
                   .work_per_row = details.is_ranked ? 500.0 : 60.0,
                   .compute_influence = [details](std::size_t /*term_index*/) {
                     return compute_correlation_influence(details);
                   }};
  result.statistics["r_squared"] =
      std::optional(Approximation{details.correlation * details.correlation, 2 * error_bound});
  return result;
}

}  // namespace

Estimator make_correlation_estimator() {
  return {.name = "correlation",
          .variants = {"pearson", "spearman"},
          .features = {Feature::one_sided_test},
          .test_kind = TestKind::correlation,
          .validate = [](const ModelSpec& spec) { require_variable_list(spec, 2, 2, "~ x + y"); },
          .fit = fit_correlation};
}

}  // namespace referee::stats
