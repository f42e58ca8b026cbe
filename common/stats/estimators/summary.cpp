// A descriptive statistic of one variable. It has no test.
#include <algorithm>
#include <array>
#include <cmath>

#include "stats/design/variable_list.hpp"
#include "stats/estimators/estimator.hpp"

namespace referee::stats {
namespace {

std::optional<double> find_quantile_probability(const std::string& variant) {
  static const std::map<std::string, double> probabilities{
      {"min", 0}, {"q1", 0.25}, {"median", 0.5}, {"q3", 0.75}, {"max", 1}};
  const auto found = probabilities.find(variant);
  return found == probabilities.end() ? std::nullopt : std::optional(found->second);
}

class VariableSummary {
 public:
  VariableSummary(const ModelFrame& frame, const ListedVariable& listed, const FitOptions& options)
      : variable{listed.name, listed.select_numbers(frame)},
        options_(options),
        weights_(frame.select_weights()),
        moments_(*variable.values, to_span(weights_)) {}

  [[nodiscard]] TermResult compute_result() const {
    const std::string& variant = options_.variant;
    if (weights_ && variant != "mean" && variant != "sum")
      throw make_input_error("model.unsupported",
                             fmt::format("`weights` is not supported for the {}", variant), "leave it out");
    const double count = moments_.count;
    const double error_bound = moments_.error_bound;
    const double variance = moments_.sum_of_squares / (options_.divides_variance_by_n ? count : count - 1);
    TermResult result{.observation_count = static_cast<double>(variable.values->size()),
                      .has_wald_test = false};
    if (const auto probability = find_quantile_probability(variant)) {
      result.estimate = Approximation{compute_quantile(*variable.values, *probability),
                                      probability == 0 || probability == 1 ? 0 : error_bound};
    } else if (variant == "sum") {
      result.estimate = Approximation{moments_.mean * count, error_bound * count};
    } else if (variant == "mean") {
      result.estimate = Approximation{moments_.mean, error_bound};
      if (weights_ || count < 2) return result;
      result.std_error = Approximation{std::sqrt(variance / count), error_bound};
      result.distribution = {Distribution::Family::t, count - 1};
    } else if (std::isnan(variance)) {
      throw make_input_error("model.no_variation",
                             fmt::format("`{}` has one value, so it has no {}", variable.name, variant),
                             "check the `subset`");
    } else {
      result.estimate = variant == "sd" ? Approximation{std::sqrt(variance), 2 * error_bound}
                                        : Approximation{variance, 4 * error_bound * std::sqrt(variance)};
    }
    return result;
  }

  // Every variant changes most without the lowest, the highest or the most central value.
  [[nodiscard]] Influence compute_influence() const {
    const data::Numbers& values = *variable.values;
    const bool is_sum = options_.variant == "sum";
    const auto compute_effect = [&](std::size_t i) {
      const double weight = weights_ ? (*weights_)[i] : 1;
      return is_sum ? weight * values[i]
                    : weight * (values[i] - moments_.mean) / (weights_ ? moments_.count - weight : 1);
    };
    std::array<std::size_t, 3> candidates{};
    auto& [lowest, highest, central] = candidates;
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (compute_effect(i) < compute_effect(lowest)) lowest = i;
      if (compute_effect(i) > compute_effect(highest)) highest = i;
      if (std::abs(compute_effect(i)) < std::abs(compute_effect(central))) central = i;
    }
    return {make_block_filler([candidates](std::size_t index) {
      return std::ranges::contains(candidates, index) ? Deletion{.needs_refit = true}
                                                      : Deletion{.shift = data::kMissing};
    })};
  }

  const NamedValues variable;

 private:
  const FitOptions& options_;
  data::SharedNumbers weights_;
  Moments moments_;
};

FitResult fit_summary(const ModelFrame& frame, const ModelSpec& spec) {
  const VariableSummary summary(frame, list_variables(frame, spec).front(), spec.options);
  return {.tests = {summary.compute_result()},
          .details = OneSampleDetails{summary.variable, find_quantile_probability(spec.options.variant)},
          .compute_influence = [summary](std::size_t /*term_index*/) { return summary.compute_influence(); }};
}

}  // namespace

Estimator make_summary_estimator() {
  return {.name = "summary",
          .variants = {"mean", "sd", "variance", "median", "q1", "q3", "min", "max", "sum"},
          .variant_aliases = {{"var", "variance"}},
          .features = {Feature::weights, Feature::variance_divisor, Feature::test_distribution},
          .test_kind = TestKind::none,
          .has_distinct_estimands = true,
          .validate = [](const ModelSpec& spec) { require_variable_list(spec, 1, 1, "~ x"); },
          .fit = fit_summary};
}

}  // namespace referee::stats
