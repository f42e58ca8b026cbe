#include "stats/estimators/glm_family.hpp"

#include <algorithm>

#include "stats/estimators/glm_likelihood.hpp"
#include "stats/estimators/linear_fit.hpp"

namespace referee::stats {
namespace {

// Of a factor with two levels, the second is the event.
data::SharedNumbers select_glm_outcomes(const ModelFrame& frame, const GlmFamily& family) {
  const auto& responses = frame.data->responses;
  if (!responses.empty() && responses[0].kind == data::Column::Kind::factor && family.max_outcome == 1) {
    const Groups events = group_values(*frame.select_rows(responses[0].values));
    if (events.count == 2)
      return std::make_shared<const data::Numbers>(events.codes.begin(), events.codes.end());
  }
  data::SharedNumbers outcomes = frame.select_numeric_response();
  const auto invalid = std::ranges::find_if(
      *outcomes, [&](double outcome) { return outcome < 0 || outcome > family.max_outcome; });
  if (invalid == outcomes->end()) return outcomes;
  const std::size_t table_row = frame.get_table_row(static_cast<std::size_t>(invalid - outcomes->begin()));
  throw make_input_error(
      "model.bad_outcome",
      fmt::format("the outcome is {} on {}", *invalid, frame.data->table->describe_row(table_row)),
      family.max_outcome == 1 ? "it must lie from 0 to 1; recode it, for example as I(outcome == 2)"
                              : "it cannot be negative");
}

class GlmFit {
 public:
  GlmFit(const ModelFrame& frame, const ModelSpec& spec, const GlmFamily& family)
      : frame_(frame),
        family_(family),
        outcomes_(select_glm_outcomes(frame, family)),
        design_(frame, spec, spec.regressors, {.expands_fixed_effects = true}),
        likelihood_(make_likelihood(design_, frame.data->offset)),
        maximum_(likelihood_->maximize()) {}

  // Returns the regression of the working residuals at the maximum.
  [[nodiscard]] std::shared_ptr<LinearFit> make_linear_fit(bool uses_observed_information) const {
    auto linear = std::make_shared<LinearFit>(frame_, design_,
                                              uses_observed_information || family_.has_canonical_link
                                                  ? maximum_
                                                  : solve_with_expected_information());
    linear->is_on_working_scale = true;
    linear->has_exact_deletion = false;
    return linear;
  }

  [[nodiscard]] double compute_log_likelihood() const {
    return likelihood_->compute_log_likelihood(maximum_.coefficients) + sum_log_constants();
  }

  // McFadden's, against a model with a constant and `null_offset`, which is by table row and may be null.
  [[nodiscard]] double compute_pseudo_r_squared(const data::SharedNumbers& null_offset) const {
    Design constant = design_;
    constant.columns = {DesignColumn()};
    const auto null_model = make_likelihood(constant, null_offset);
    return 1 -
           (compute_log_likelihood() /
            (null_model->compute_log_likelihood(null_model->maximize().coefficients) + sum_log_constants()));
  }

  [[nodiscard]] double find_profile_limit(std::size_t column_index, double signed_root) const {
    const std::vector<double>& estimates = maximum_.coefficients;
    const double max_log_likelihood = likelihood_->compute_log_likelihood(estimates);
    double distance = signed_root * std::sqrt(maximum_.compute_unscaled_variance(column_index));
    std::vector<double> coefficients = estimates;
    for (int iteration = 0; iteration < 50; ++iteration) {
      coefficients[column_index] = estimates[column_index] + distance;
      coefficients = likelihood_->maximize(coefficients, column_index).coefficients;
      const double ratio =
          std::abs(signed_root) /
          std::sqrt(2 * (max_log_likelihood - likelihood_->compute_log_likelihood(coefficients)));
      distance *= ratio;
      if (std::abs(ratio - 1) < 1e-8) return estimates[column_index] + distance;
    }
    return data::kMissing;
  }

  [[nodiscard]] data::Indexes list_separated_rows() const {
    data::Indexes indexes;
    for (std::uint32_t i = 0; i < likelihood_->is_separated.size(); ++i) {
      if (likelihood_->is_separated[i]) indexes.push_back(i);
    }
    return indexes;
  }

  [[nodiscard]] std::optional<std::string> find_event_level() const {
    const data::Column& response = frame_.data->responses.front();
    if (response.kind != data::Column::Kind::factor) return std::nullopt;
    const auto index = static_cast<std::size_t>(std::ranges::find(*outcomes_, 1) - outcomes_->begin());
    return get_level_name(response, frame_.get_table_row(index));
  }

 private:
  [[nodiscard]] std::shared_ptr<GlmLikelihood> make_likelihood(const Design& design,
                                                               const data::SharedNumbers& offset) const {
    return std::make_shared<GlmLikelihood>(family_, design.make_columns(outcomes_), frame_.select_weights(),
                                           frame_.select_rows(offset));
  }

  [[nodiscard]] LeastSquares solve_with_expected_information() const {
    LeastSquares solver(likelihood_->make_working_columns(maximum_.coefficients, false));
    solver.coefficients = maximum_.coefficients;
    solver.residual_error_bound = maximum_.residual_error_bound;
    solver.relative_error_bound = maximum_.relative_error_bound;
    return solver;
  }

  [[nodiscard]] double sum_log_constants() const {
    if (family_.compute_log_constant == nullptr) return 0;
    const data::SharedNumbers weights = frame_.select_weights();
    double sum = 0;
    for (std::size_t i = 0; i < outcomes_->size(); ++i)
      sum += (weights ? (*weights)[i] : 1) * family_.compute_log_constant((*outcomes_)[i]);
    return sum;
  }

  const ModelFrame& frame_;
  GlmFamily family_;
  data::SharedNumbers outcomes_;
  Design design_;
  std::shared_ptr<GlmLikelihood> likelihood_;
  LeastSquares maximum_;
};

FitResult fit_glm(const ModelFrame& frame, const ModelSpec& spec, const GlmFamily& family) {
  const auto glm = std::make_shared<const GlmFit>(frame, spec, family);
  FitResult result = make_linear_result(glm->make_linear_fit(spec.options.uses_observed_information));
  result.has_fixed_dispersion = true;
  result.log_likelihood = [glm] { return glm->compute_log_likelihood(); };
  result.statistics["pseudo_r_squared"] = [glm, &frame] {
    return Approximation{glm->compute_pseudo_r_squared(frame.data->offset), 1e-10};
  };
  result.separated_rows = glm->list_separated_rows();
  result.details =
      GlmDetails{glm->find_event_level(), [glm] { return glm->compute_pseudo_r_squared(nullptr); }};
  result.work_per_row = 5 * (result.work_per_row + 60);
  result.find_profile_limit = std::bind_front(&GlmFit::find_profile_limit, glm);
  return result;
}

}  // namespace

Estimator make_glm_estimator(std::string_view name, const GlmFamily& family) {
  using enum Feature;
  Estimator estimator{.name = name,
                      .features = {weights, offset, absorbed_effects, robust_covariance,
                                   small_sample_correction, estimated_dispersion, observed_information,
                                   test_distribution, one_sided_test, profile_interval},
                      .has_distinct_information = !family.has_canonical_link,
                      .convergence_tolerance = 5e-4,
                      .validate = require_response,
                      .fit = [family](const ModelFrame& frame, const ModelSpec& spec) {
                        return fit_glm(frame, spec, family);
                      }};
  if (family.max_outcome == 1) estimator.features.insert(trial_counts);
  return estimator;
}

}  // namespace referee::stats
