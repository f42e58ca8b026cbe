// The final least-squares step of OLS, two-stage least squares or a generalised linear model. Its residuals
// and weights are on the scale of the weighted rows.
#pragma once

#include "stats/design/absorption.hpp"
#include "stats/estimators/fit_result.hpp"
#include "stats/estimators/precise_fit.hpp"

namespace referee::stats {

// Returns the response minus the offset, in frame order.
data::SharedNumbers compute_adjusted_response(const ModelFrame& frame);
// Returns null if the model has no fixed effects.
std::shared_ptr<const Absorption> make_absorption(const ModelFrame& frame);
// Returns the design and `response`, demeaned by `absorption` if that is not null, and weighted.
BlockedColumns make_regression_columns(const ModelFrame& frame, const Design& design,
                                       data::SharedNumbers response, const Absorption* absorption);

class LinearFit {
 public:
  LinearFit(const ModelFrame& frame, Design design, LeastSquares solver,
            std::shared_ptr<const Absorption> absorption = nullptr);

  [[nodiscard]] std::size_t get_rank() const { return solver.rank + (absorption ? absorption->rank : 0); }
  [[nodiscard]] double get_residual_df() const {
    return static_cast<double>(frame_.size()) - static_cast<double>(get_rank());
  }
  // Unlike `absorption`, this is not null for a fit that expanded its fixed effects into dummies.
  [[nodiscard]] std::shared_ptr<const Absorption> get_absorption() const {
    return absorption ? absorption : make_absorption(frame_);
  }
  [[nodiscard]] bool has_exact_leverage() const { return !absorption || absorption->is_direct; }

  // These three are computed on first use, and then cached.
  const data::Numbers& get_residuals();
  double get_residual_sum_of_squares();
  const data::Numbers& get_leverage();
  // Returns the c for which coefficient `column_index` is the sum of c[i] * response[i]. The same pass over
  // the rows caches the residuals, and the leverages if `needs_leverage`.
  data::Numbers compute_response_weights(std::size_t column_index, bool needs_leverage);
  // Requires `precise`. Returns a bound on the relative error of the residuals' norm.
  [[nodiscard]] double get_precise_error_bound() const;

  const Design design;
  const LeastSquares solver;
  const std::shared_ptr<const Absorption> absorption;
  std::optional<PreciseFit> precise;
  double residual_error_bound;       // of the residuals' norm
  bool has_exact_deletion;           // the leave-one-out formulas of least squares are exact
  bool is_on_working_scale = false;  // and not in the response's units
  std::function<void(data::Numbers&)> correct_residuals;  // set if the model's residuals are not the solver's

 private:
  void fill_cache(bool needs_leverage, data::Numbers* response_weights = nullptr,
                  std::size_t column_index = 0);

  const ModelFrame& frame_;
  data::Numbers residuals_;
  data::Numbers leverage_;
  double residual_sum_of_squares_ = 0;
};

// Returns the names, coefficients, bread and scores of `linear`, with an estimated dispersion.
FitResult make_linear_result(const std::shared_ptr<LinearFit>& linear);
// Adds `sigma`, `r_squared`, `adj_r_squared` and `within_r_squared` to a result in the response's units.
void add_least_squares_statistics(FitResult& result, const ModelFrame& frame, const ModelSpec& spec);

}  // namespace referee::stats
