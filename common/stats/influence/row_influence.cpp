#include "stats/influence/row_influence.hpp"

namespace referee::stats {

Influence compute_row_influence(FittedModel& model, std::size_t term_index, const InferenceOptions& options,
                                const TermResult& result) {
  const FitResult& fit = model.get_fit();
  if (fit.compute_influence) return fit.compute_influence(term_index);
  if (fit.linear && !std::holds_alternative<HacCovariance>(options.covariance))
    return compute_linear_influence(model, term_index, options, result);

  // A row's first-order effect is minus its score. It decides the order of the refits, if not all can be
  // made.
  const CoefficientScores* scores = fit.scores ? &model.get_sandwich().get_scores(term_index) : nullptr;
  const auto compute_deletion = [scores, statistic = get_value(result.statistic).value_or(0),
                                 std_error = get_value(result.std_error).value_or(0)](std::size_t index) {
    const double shift = scores != nullptr ? -scores->weights[index] * scores->residuals[index] : 0;
    return Deletion{shift, statistic + (std_error > 0 ? shift / std_error : 0)};
  };
  return {.fill_block = make_block_filler(compute_deletion),
          .has_exact_shifts = false,
          .has_guaranteed_bounds = false,
          .needs_all_refits = true,
          .min_df = result.distribution.df - 1,
          .max_df = result.distribution.df};
}

}  // namespace referee::stats
