// Where other programs' regressions differ from a LinearFit.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "audit/recompute/caveat.hpp"
#include "core/base/text.hpp"
#include "stats/estimators/linear_fit.hpp"

namespace referee::audit {
namespace {

void set_test_df(stats::TermResult& term, double df) {
  term.distribution.df = df;
  if (term.df) term.df = stats::Approximation{df};
}

// R drops the last column of each near dependency. Another program may drop any column of it.
Caveat make_collinearity_caveat(std::span<const std::vector<std::size_t>> dependencies,
                                std::span<const std::string> names) {
  Caveat caveat{
      fmt::format("`{}` is all but collinear with other regressors, and programs differ on whether "
                  "to drop it.",
                  names[dependencies.back().front()])};
  for (const std::size_t column : dependencies.back()) {
    std::set<std::string> dropped{names[column]};
    for (const auto& dependency : dependencies.first(dependencies.size() - 1))
      dropped.insert(names[dependency.front()]);
    // Fixed effects that are expanded into columns have no names.
    if (dropped.contains("")) continue;
    caveat.interpretations.push_back(
        {.edit_spec = [dropped](stats::ModelSpec& spec) { spec.dropped_columns = dropped; }});
  }
  return caveat;
}

// Each definition gives another unexplained fraction of the variance.
Caveat make_r_squared_caveat(const stats::FittedModel& model) {
  stats::LinearFit& linear = *model.get_fit().linear;
  const data::SharedNumbers weights = model.frame.select_weights();
  const auto sum_squares = [&](const data::Numbers& values) {
    return stats::Moments(values, stats::to_span(weights)).sum_of_squares;
  };
  const data::SharedNumbers response = model.frame.select_numeric_response();
  data::Numbers residuals = linear.get_residuals();
  data::Numbers fitted = *response;
  for (std::size_t i = 0; i < fitted.size(); ++i) {
    residuals[i] /= weights ? std::sqrt((*weights)[i]) : 1;
    fitted[i] -= residuals[i];
  }
  const double total = sum_squares(*response);
  const double explained = sum_squares(fitted);
  const double covariation = (total + explained - sum_squares(residuals)) / 2;
  const double unexplained = linear.get_residual_sum_of_squares();
  // For instrumental variables, these are the second stage's.
  const data::Numbers solver_residuals = linear.solver.compute_residuals();
  const double second_stage =
      stats::compute_dot(solver_residuals.data(), solver_residuals.data(), solver_residuals.size());

  Caveat caveat{fmt::format("Programs define R² differently with {}.",
                            model.spec.instruments ? "instruments" : "an offset")};
  for (const double fraction :
       {second_stage / total, unexplained / total, unexplained / (unexplained + explained),
        1 - (covariation * covariation / total / explained)}) {
    const double within_ratio = caveat.interpretations.empty() ? second_stage / unexplained : 1;
    caveat.interpretations.push_back({.edit_estimate = [fraction, within_ratio](ClaimEstimate& estimate) {
      auto& statistics = estimate.fit_statistics;
      const double ratio =
          fraction /
          (statistics.contains(paper::Field::r_squared) ? 1 - statistics[paper::Field::r_squared].value : 1);
      for (auto& [field, number] : statistics)
        number.value =
            1 - ((1 - number.value) * (field == paper::Field::within_r_squared ? within_ratio : ratio));
    }});
  }
  return caveat;
}

// Returns how many clusters of the first dimension have only rows of weight zero.
double count_zero_weight_clusters(const stats::ModelFrame& frame) {
  if (frame.data->clusters.empty()) return 0;
  const data::Indexes& codes = frame.data->clusters.front()->codes;
  std::set<std::uint32_t> clusters;
  for (const std::uint32_t row : frame.zero_weight_rows) clusters.insert(codes[row]);
  for (std::size_t i = 0; i < frame.size(); ++i) clusters.erase(codes[frame.get_table_row(i)]);
  return static_cast<double>(clusters.size());
}

// The caveats on one coefficient's standard error and degrees of freedom.
class VarianceCaveats {
 public:
  VarianceCaveats(stats::FittedModel& model, std::size_t term_index, const Claim& claim)
      : frame_(model.frame),
        linear_(*model.get_fit().linear),
        sandwich_(model.get_sandwich()),
        term_index_(term_index),
        covariance_(make_inference_options(claim).covariance),
        vcov_(claim.vcov),
        counts_(sandwich_.get_counts(covariance_)) {}

  void append_to(std::vector<Caveat>& caveats) const {
    if (counts_.get_residual_df() < 1) return;
    if (auto caveat = find_unit_leverage_caveat()) caveats.push_back(std::move(*caveat));
    if (!linear_.has_exact_leverage() && linear_.absorption->effects.size() > 2)
      caveats.push_back(make_absorbed_rank_caveat(*linear_.absorption));
    else if (auto caveat = find_redundant_level_caveat())
      caveats.push_back(std::move(*caveat));
    if (vcov_ == Vcov::cluster) caveats.push_back(make_cluster_df_caveat());
    const std::size_t zero_weight_count = frame_.zero_weight_rows.size();
    if (zero_weight_count == 0) return;

    const stats::CountReduction reduction{.rows = -static_cast<double>(zero_weight_count),
                                          .clusters = -count_zero_weight_clusters(frame_)};
    const auto format_message = [&](std::string_view program) {
      return fmt::format("referee leaves out {} of weight zero, which {} counts in the sample size.",
                         format_count(zero_weight_count, "row"), program);
    };
    if (vcov_ != Vcov::iid)
      caveats.push_back(make_r_sandwich_caveat(reduction, format_message("R's sandwich")));
    if (!linear_.is_on_working_scale)
      caveats.push_back({format_message("statsmodels"), {make_count_interpretation(reduction)}});
  }

 private:
  // Returns the factor by which the small-sample correction changes the standard error under `reduction`.
  [[nodiscard]] double compute_correction_ratio(stats::CountReduction reduction) const {
    return std::sqrt(counts_.compute_corrections(covariance_, reduction).front() /
                     counts_.compute_corrections(covariance_).front());
  }

  // For a program that counts other numbers of rows, clusters or parameters.
  [[nodiscard]] Interpretation make_count_interpretation(stats::CountReduction reduction) const {
    const double row_count = counts_.rows - reduction.rows;
    const double df = counts_.get_residual_df() - reduction.rows + reduction.rank;
    const double error_ratio = compute_correction_ratio(reduction);
    const double test_df =
        vcov_ == Vcov::cluster ? counts_.get_test_df(covariance_) - reduction.clusters : df;
    const double penalty_ratio = counts_.get_residual_df() / df * (row_count - 1) / (counts_.rows - 1);
    return {.edit_estimate = [=](ClaimEstimate& estimate) {
      if (auto& std_error = estimate.term.std_error) std_error->value *= error_ratio;
      if (const auto adjusted = estimate.fit_statistics.find(paper::Field::adj_r_squared);
          adjusted != estimate.fit_statistics.end())
        adjusted->second.value = 1 - ((1 - adjusted->second.value) * penalty_ratio);
      estimate.term.observation_count = row_count;
      set_test_df(estimate.term, test_df);
    }};
  }

  // A row of leverage 1 adds residual^2 / (1 - leverage)^k, which is 0 / 0. referee adds 0, and other
  // programs a ratio of rounding errors, which for k = 2 is at most about the response's squared norm.
  [[nodiscard]] std::optional<Caveat> find_unit_leverage_caveat() const {
    if (!stats::uses_leverage(covariance_)) return std::nullopt;
    const stats::CoefficientScores& scores = sandwich_.get_scores(term_index_);
    double weight_squares = 0;
    for (const auto& [weight, leverage] : std::views::zip(scores.weights, linear_.get_leverage()))
      weight_squares += 1 - leverage < stats::kUnitLeverageTolerance ? weight * weight : 0;
    if (weight_squares <= 1e-14 * scores.unscaled_variance) return std::nullopt;
    const double max_addition = std::sqrt(weight_squares) * linear_.solver.column_norms.back() /
                                (vcov_ == Vcov::hc4 ? std::numeric_limits<double>::epsilon() : 1);
    const auto widen_std_error = [max_addition](ClaimEstimate& estimate) {
      if (auto& std_error = estimate.term.std_error)
        std_error->value = std::hypot(std_error->value, max_addition);
    };
    return Caveat{
        .message = fmt::format("The term depends on a row with a leverage of 1, where {} is undefined and "
                               "programs differ.",
                               get_enum_name(vcov_)),
        .interpretations = {{}, {.edit_estimate = widen_std_error}},
        .is_range = true};
  }

  // The effects after the second add at least no parameter, and at most one for each level.
  [[nodiscard]] Caveat make_absorbed_rank_caveat(const stats::Absorption& absorption) const {
    double level_count = 0;
    double max_excess = 0;
    for (std::size_t i = 0; i < absorption.effects.size(); ++i) {
      level_count += static_cast<double>(absorption.effects[i]->count);
      if (i >= 2) max_excess += static_cast<double>(absorption.effects[i]->count) - 1;
    }
    const double max_shortfall =
        std::min(level_count - static_cast<double>(absorption.rank), counts_.get_residual_df() - 1);
    return {
        .message =
            "With three large fixed effects their degrees of freedom are only bounded, and programs bound "
            "them differently.",
        .interpretations = {make_count_interpretation({.rank = max_excess}),
                            make_count_interpretation({.rank = -max_shortfall})},
        .is_range = true};
  }

  // fixest counts every level of each effect but one, and other programs detect only some redundant levels.
  [[nodiscard]] std::optional<Caveat> find_redundant_level_caveat() const {
    const auto absorption = linear_.get_absorption();
    if (!absorption) return std::nullopt;
    double redundant_count = 1 - static_cast<double>(absorption->rank);
    for (const auto& effect : absorption->effects) redundant_count += static_cast<double>(effect->count) - 1;
    redundant_count = std::min(redundant_count, counts_.get_residual_df() - 1);
    if (redundant_count <= 0) return std::nullopt;
    return Caveat{.message =
                      "Some levels of the fixed effects are redundant. referee does not count them as "
                      "parameters, and fixest does.",
                  .interpretations = {{}, make_count_interpretation({.rank = -redundant_count})},
                  .is_range = true};
  }

  [[nodiscard]] Caveat make_cluster_df_caveat() const {
    std::set<double> all_df{counts_.get_residual_df(),
                            counts_.rows - static_cast<double>(linear_.solver.rank)};
    if (counts_.clusters.size() > 1) all_df.insert(std::max(counts_.clusters[0], counts_.clusters[1]) - 1);
    Caveat caveat{"That fits more degrees of freedom than the clusters less one, as R's coeftest() uses."};
    for (const double df : all_df)
      caveat.interpretations.push_back(
          {.edit_estimate = [df](ClaimEstimate& estimate) { set_test_df(estimate.term, df); }});
    return caveat;
  }

  // R's sandwich 3.0 counts rows of weight zero in its meat but not in its bread, which scales the standard
  // error by the fraction of rows with a positive weight.
  [[nodiscard]] Caveat make_r_sandwich_caveat(stats::CountReduction reduction, std::string message) const {
    const double fraction = counts_.rows / (counts_.rows - reduction.rows);
    const auto make_interpretation =
        std::bind_front(make_value_interpretation, &stats::TermResult::std_error);
    if (!stats::uses_leverage(covariance_)) {
      const double std_error =
          stats::get_value(sandwich_.compute_std_error(term_index_, covariance_)).value_or(0);
      return {std::move(message),
              {make_interpretation(std_error * fraction * compute_correction_ratio(reduction))}};
    }
    // It also pairs residuals with other rows' leverages, since hatvalues() omits the rows of weight zero.
    const stats::HcCovariance hc0{stats::HcCovariance::Type::hc0};
    const double min_error =
        fraction * std::sqrt(sandwich_.get_sums(term_index_, hc0).front().sum_of_squares);
    const double exponent = vcov_ == Vcov::hc2 ? 0.5 : vcov_ == Vcov::hc3 ? 1 : 2;
    const double max_leverage = sandwich_.get_sums(term_index_, covariance_).front().max_leverage;
    return {.message = std::move(message),
            .interpretations = {make_interpretation(min_error),
                                make_interpretation(min_error / std::pow(1 - max_leverage, exponent))},
            .is_range = true};
  }

  const stats::ModelFrame& frame_;
  stats::LinearFit& linear_;
  stats::Sandwich& sandwich_;
  std::size_t term_index_;
  stats::CovarianceSpec covariance_;
  Vcov vcov_;
  stats::SampleCounts counts_;
};

}  // namespace

std::vector<Caveat> list_linear_caveats(stats::FittedModel& model, std::size_t term_index,
                                        const Claim& claim) {
  const stats::LinearFit& linear = *model.get_fit().linear;
  std::vector<Caveat> caveats;
  if (!linear.solver.near_dependencies.empty())
    caveats.push_back(make_collinearity_caveat(linear.solver.near_dependencies, model.get_fit().names));
  if (!linear.is_on_working_scale && (model.spec.instruments || model.spec.has_offset) &&
      reports_r_squared(claim))
    caveats.push_back(make_r_squared_caveat(model));
  VarianceCaveats(model, term_index, claim).append_to(caveats);
  return caveats;
}

}  // namespace referee::audit
