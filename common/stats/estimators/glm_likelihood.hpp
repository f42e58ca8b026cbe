// Maximum likelihood for a generalised linear model, by Newton's method.
#pragma once

#include "stats/estimators/glm_family.hpp"
#include "stats/numeric/least_squares.hpp"

namespace referee::stats {

// It must be owned by a shared_ptr, which the columns and solvers that it returns share.
class GlmLikelihood : public std::enable_shared_from_this<GlmLikelihood> {
 public:
  // `columns` are the design and the outcomes. `weights` and `offset` are in frame order, and may be null.
  GlmLikelihood(const GlmFamily& family, BlockedColumns columns, data::SharedNumbers weights,
                data::SharedNumbers offset);

  // Starts from `start`, or from the outcomes if that is empty. Coefficient `fixed_index` retains its value.
  // The result's coefficients are the estimates, and its columns are weighted by the observed information.
  LeastSquares maximize(std::vector<double> start = {}, std::optional<std::size_t> fixed_index = {});
  // Returns the weighted design and working residuals at `coefficients`.
  [[nodiscard]] BlockedColumns make_working_columns(std::vector<double> coefficients,
                                                    bool uses_observed_information,
                                                    std::optional<std::size_t> fixed_index = {}) const;
  [[nodiscard]] double compute_log_likelihood(const std::vector<double>& coefficients) const;

  // By frame index; empty if no outcome is predicted perfectly. Such rows get weight zero.
  std::vector<bool> is_separated;

 private:
  void compute_predictors(std::span<const double> coefficients, std::size_t first, std::size_t size,
                          const Matrix& block, double* predictors) const;
  [[nodiscard]] std::optional<LeastSquares> maximize_from_subsample();
  [[nodiscard]] std::optional<LeastSquares> run_newton(std::vector<double> coefficients,
                                                       std::optional<std::size_t> fixed_index,
                                                       bool stops_if_slow);
  void take_step(std::vector<double>& coefficients, std::span<const double> step, bool halves_step) const;
  [[nodiscard]] double get_weight(std::size_t index) const {
    return !is_separated.empty() && is_separated[index] ? 0 : weights_ ? (*weights_)[index] : 1;
  }
  bool mark_separated_rows(std::span<const double> coefficients, std::span<const double> step);

  GlmFamily family_;
  BlockedColumns columns_;
  data::SharedNumbers weights_;
  data::SharedNumbers offset_;
};

}  // namespace referee::stats
