// The F test of one term: after the terms before it (type I), after all that do not contain it (II), or after
// all others, with contrasts that sum to zero (III).
#include <algorithm>
#include <cmath>

#include "stats/estimators/estimator.hpp"
#include "stats/estimators/linear_fit.hpp"

namespace referee::stats {
namespace {

// The least-squares fit of a subset of the terms.
struct Submodel {
  Submodel(const ModelFrame& frame, const Design& design)
      : solver(make_regression_columns(frame, design, compute_adjusted_response(frame), nullptr)) {
    solver.fill_buffers({.residuals = &residuals, .leverage = &leverage});
    sum_of_squares = compute_dot(residuals.data(), residuals.data(), residuals.size());
  }

  // Returns the decrease in `sum_of_squares` when row `index` is deleted.
  [[nodiscard]] double compute_reduction(std::size_t index) const {
    return residuals[index] * residuals[index] / (1 - leverage[index]);
  }

  LeastSquares solver;
  data::Numbers residuals;
  data::Numbers leverage;
  double sum_of_squares = 0;
};

struct NestedModels {
  const Submodel& without_term;
  const Submodel& with_term;
  const Submodel& full;

  [[nodiscard]] double get_term_df() const {
    return static_cast<double>(with_term.solver.rank - without_term.solver.rank);
  }
  [[nodiscard]] double get_residual_df() const {
    return static_cast<double>(full.residuals.size() - full.solver.rank);
  }
  [[nodiscard]] double compute_term_sum_of_squares() const {
    long double sum = 0;
    for (std::size_t i = 0; i < with_term.residuals.size(); ++i)
      sum += std::pow(without_term.residuals[i] - with_term.residuals[i], 2);
    return static_cast<double>(sum);
  }
};

// Fits each submodel when a term first needs it.
class AnovaFit {
 public:
  AnovaFit(const ModelFrame& frame, const ModelSpec& spec)
      : frame_(frame), spec_(spec), design_(frame, spec, spec.regressors, {.sums_to_zero = true}) {}

  TermResult test_term(std::size_t term_index) {
    const NestedModels models = get_nested_models(term_index);
    const double df = models.get_term_df();
    const double residual_df = models.get_residual_df();
    if (df < 1)
      throw make_input_error("model.collinear",
                             fmt::format("`{}` adds nothing to the other terms",
                                         spec_.format_term(spec_.regressors[term_index])),
                             "remove the redundant term from the formula");
    const double error_bound = models.without_term.solver.residual_error_bound +
                               models.with_term.solver.residual_error_bound +
                               models.full.solver.residual_error_bound;
    const double residual_norm = std::sqrt(models.full.sum_of_squares);
    if (residual_df < 1 || residual_norm <= error_bound)
      throw make_input_error(
          "model.no_variation",
          fmt::format("the model fits `{}` exactly, so there is no F test", spec_.responses.front()),
          "remove a term");
    const double squares = models.compute_term_sum_of_squares();
    const double scale = residual_df / df / models.full.sum_of_squares;
    return {.statistic = Approximation{squares * scale, scale * error_bound *
                                                            (error_bound + (2 * std::sqrt(squares)) +
                                                             (2 * squares / residual_norm))},
            .df = Approximation{df},
            .denominator_df = Approximation{residual_df},
            .observation_count = static_cast<double>(frame_.size()),
            .rank = models.full.solver.rank,
            .distribution = {Distribution::Family::f, residual_df, df}};
  }

  Influence compute_influence(std::size_t term_index) {
    const NestedModels models = get_nested_models(term_index);
    const double df = models.get_residual_df() - 1;
    const auto compute_deletion = [models, squares = models.compute_term_sum_of_squares(),
                                   df](std::size_t index) {
      const double residual_squares = models.full.sum_of_squares - models.full.compute_reduction(index);
      if (models.full.leverage[index] > 1 - 1e-4 || residual_squares < 1e-4 * models.full.sum_of_squares)
        return Deletion{.needs_refit = true};
      const double term_squares =
          squares - models.without_term.compute_reduction(index) + models.with_term.compute_reduction(index);
      return make_exact_deletion(0, term_squares / models.get_term_df() / (residual_squares / df));
    };
    return {.fill_block = make_block_filler(compute_deletion), .min_df = df, .max_df = df};
  }

  // A test has at most the term's columns as df, and at most the whole model's sum of squares.
  std::optional<FTestBounds> find_empty_cell_bounds(std::size_t term_index) {
    const NestedModels models = get_nested_models(term_index);
    bool is_affected = false;
    double column_count = 0;
    for (std::size_t j = 0; j < design_.columns.size(); ++j) {
      const auto column_term = design_.columns[j].term_index;
      if (!column_term) continue;
      if (*column_term == term_index) ++column_count;
      const Term& variables = spec_.regressors[*column_term];
      is_affected = is_affected ||
                    (!models.full.solver.is_retained(j) && variables.size() > 1 &&
                     std::ranges::find_first_of(variables, spec_.regressors[term_index]) != variables.end());
    }
    if (!is_affected) return std::nullopt;
    const double model_squares =
        get_submodel(std::vector<bool>(spec_.regressors.size())).sum_of_squares - models.full.sum_of_squares;
    return FTestBounds{model_squares * models.get_residual_df() / models.full.sum_of_squares, column_count};
  }

  const Submodel& get_full_model() { return get_submodel(std::vector<bool>(spec_.regressors.size(), true)); }
  [[nodiscard]] std::size_t get_column_count() const { return design_.columns.size(); }

 private:
  const Submodel& get_submodel(const std::vector<bool>& is_included) {
    if (const auto found = submodels_.find(is_included); found != submodels_.end()) return found->second;
    Design design = design_;
    std::erase_if(design.columns, [&](const DesignColumn& column) {
      return column.term_index && !is_included[*column.term_index];
    });
    return submodels_.try_emplace(is_included, frame_, design).first->second;
  }

  NestedModels get_nested_models(std::size_t term_index) {
    const std::string& variant = spec_.options.variant;
    const auto& terms = spec_.regressors;
    std::vector<bool> is_included(terms.size());
    for (std::size_t i = 0; i < terms.size(); ++i)
      is_included[i] = variant == "type-3"   ? i != term_index
                       : variant == "type-2" ? !std::ranges::includes(terms[i], terms[term_index])
                                             : i < term_index;
    const Submodel& without_term = get_submodel(is_included);
    is_included[term_index] = true;
    return {without_term, get_submodel(is_included), get_full_model()};
  }

  const ModelFrame& frame_;
  const ModelSpec& spec_;
  Design design_;
  std::map<std::vector<bool>, Submodel> submodels_;
};

FitResult fit_anova(const ModelFrame& frame, const ModelSpec& spec) {
  const auto anova = std::make_shared<AnovaFit>(frame, spec);
  FitResult result{
      .details = AnovaDetails{spec.options.variant == "type-3",
                              [anova]() -> const data::Numbers& { return anova->get_full_model().residuals; },
                              std::bind_front(&AnovaFit::find_empty_cell_bounds, anova)},
      .work_per_row = 6 * std::pow(static_cast<double>(anova->get_column_count()) + 6, 2),
      .compute_influence = std::bind_front(&AnovaFit::compute_influence, anova)};
  for (std::size_t i = 0; i < spec.regressors.size(); ++i) {
    result.names.push_back(spec.format_term(spec.regressors[i]));
    result.tests.emplace_back([anova, i] { return anova->test_term(i); });
  }
  return result;
}

}  // namespace

Estimator make_anova_estimator() {
  return {.name = "anova",
          .variants = {"type-1", "type-2", "type-3"},
          .variant_aliases = {{"1", "type-1"},
                              {"i", "type-1"},
                              {"2", "type-2"},
                              {"ii", "type-2"},
                              {"3", "type-3"},
                              {"iii", "type-3"}},
          .features = {Feature::weights, Feature::offset},
          .test_kind = TestKind::f,
          .validate = require_response,
          .fit = fit_anova};
}

}  // namespace referee::stats
