// The caveats that follow from a fit's FitDetails.
#include <algorithm>
#include <cmath>

#include "audit/recompute/caveat.hpp"
#include "core/base/text.hpp"
#include "stats/numeric/spearman.hpp"

namespace referee::audit {
namespace {

class DetailCaveats {
 public:
  DetailCaveats(stats::FittedModel& model, std::size_t term_index, const Claim& claim,
                std::vector<Caveat>& caveats)
      : model_(model), term_index_(term_index), claim_(claim), caveats_(caveats) {}

  void operator()(const stats::OneSampleDetails& details) const {
    const double probability = details.quantile_probability.value_or(0);
    if (probability != 0.25 && probability != 0.75) return;
    const auto count = static_cast<double>(model_.frame.size());
    const double rank = count * probability;
    Caveat& caveat = caveats_.emplace_back("Programs interpolate quartiles differently; referee follows R.");
    // The 1-based positions of types 1 to 6, 8 and 9 of R's quantile().
    const double type_2_position = rank == std::floor(rank) ? rank + 0.5 : std::ceil(rank);
    for (const double position :
         {std::ceil(rank), type_2_position, std::nearbyint(rank), rank, rank + 0.5, rank + probability,
          rank + ((probability + 1) / 3), rank + (probability / 4) + 0.375}) {
      const double fraction = std::clamp((position - 1) / std::max(count - 1, 1.0), 0.0, 1.0);
      caveat.interpretations.push_back(make_value_interpretation(
          &stats::TermResult::estimate, stats::compute_quantile(*details.variable.values, fraction)));
    }
  }

  void operator()(const stats::CorrelationDetails& details) const {
    constexpr std::size_t kMaxExactCount = 1290;  // in R's cor.test()
    const std::size_t count = model_.frame.size();
    if (!details.is_ranked || count > kMaxExactCount ||
        stats::group_values(*details.x.values).count < count ||
        stats::group_values(*details.y.values).count < count)
      return;
    const stats::Tail tail = make_inference_options(claim_).test.tail;
    const double rho = stats::orient_statistic(details.correlation, {stats::Distribution::Family::t}, tail);
    const double p =
        std::min(1.0, (tail == stats::Tail::both ? 2 : 1) * stats::compute_spearman_upper_tail(rho, count));
    caveats_.push_back({"referee tests rho by t; R's cor.test gives an exact p unless there are ties.",
                        {make_value_interpretation(&stats::TermResult::p, p)}});
  }

  void operator()(const stats::AnovaDetails& details) const {
    if (!details.adjusts_for_all_terms) return;
    const auto use_r_default_contrasts = [data = model_.frame.data](stats::ModelSpec& spec) {
      for (std::size_t i = 0; i < data->variables.size(); ++i)
        spec.contrasts[i] = {.sums_to_zero = data->variables[i].may_be_ordinal()};
    };
    if (std::ranges::any_of(model_.spec.regressors, [](const stats::Term& term) { return term.size() > 1; }))
      caveats_.push_back(
          {"With an interaction, type III depends on the contrasts. referee's sum to zero, and "
           "R's default ones do not.",
           {{.edit_spec = use_r_default_contrasts}}});
    const auto bounds = details.find_empty_cell_bounds(term_index_);
    if (!bounds) return;
    const auto make_test_interpretation = [](double statistic, double df) {
      return Interpretation{.edit_estimate = [=](ClaimEstimate& estimate) {
        estimate.term.statistic = stats::Approximation{statistic};
        estimate.term.df = stats::Approximation{df};
        estimate.term.distribution.numerator_df = df;
      }};
    };
    caveats_.push_back({.message = "Some cells are empty, and programs then differ on type III.",
                        .interpretations = {make_test_interpretation(0, bounds->max_df),
                                            make_test_interpretation(bounds->max_statistic, 1)},
                        .is_range = true});
  }

  void operator()(const stats::GlmDetails& details) const {
    if (!model_.spec.has_offset || !reports_r_squared(claim_)) return;
    const auto set_pseudo_r_squared =
        [value = *details.pseudo_r_squared_without_offset](ClaimEstimate& estimate) {
          estimate.fit_statistics[paper::Field::pseudo_r_squared].value = value;
        };
    caveats_.push_back(
        {"Programs define R² differently with an offset.", {{.edit_estimate = set_pseudo_r_squared}}});
  }

  // R's AER takes its leverages from the regressors as well as from their first-stage fitted values.
  void operator()(const stats::InstrumentDetails& details) const {
    const stats::CovarianceSpec covariance = make_inference_options(claim_).covariance;
    if (!stats::uses_leverage(covariance)) return;
    const data::Numbers& leverage = *details.regressor_leverage;
    const stats::SampleCounts counts = model_.get_sandwich().get_counts(covariance);
    const stats::CoefficientScores& scores = model_.get_sandwich().get_scores(term_index_);
    double variance = 0;
    for (std::size_t i = 0; i < leverage.size(); ++i)
      variance += std::pow(scores.weights[i] * scores.residuals[i], 2) *
                  counts.compute_hc_inflation(stats::get_hc_type(covariance), leverage[i]);
    caveats_.push_back(
        {"Programs differ on what a leverage is after two stages; referee takes the second stage's.",
         {make_value_interpretation(&stats::TermResult::std_error, std::sqrt(variance))}});
  }

  void operator()(const auto& /*other_details*/) const {}

 private:
  stats::FittedModel& model_;
  std::size_t term_index_;
  const Claim& claim_;
  std::vector<Caveat>& caveats_;
};

Caveat make_separation_caveat(const data::Indexes& separated_rows, std::size_t row_count) {
  // The indexes are invalid if another caveat has already changed the rows.
  const auto drop_separated_rows = [separated_rows, row_count](stats::ModelFrame& frame) {
    if (frame.size() == row_count) frame = frame.exclude_rows(separated_rows);
  };
  return {
      fmt::format("The model predicts {} perfectly. R keeps those rows, as referee does; Stata and fixest "
                  "drop them.",
                  format_count(separated_rows.size(), "outcome")),
      {{.edit_frame = drop_separated_rows}}};
}

}  // namespace

std::vector<Caveat> list_fit_caveats(stats::FittedModel& model, std::size_t term_index, const Claim& claim) {
  const stats::FitResult& fit = model.get_fit();
  std::vector<Caveat> caveats;
  if (fit.linear) caveats = list_linear_caveats(model, term_index, claim);
  if (!fit.separated_rows.empty())
    caveats.push_back(make_separation_caveat(fit.separated_rows, model.frame.size()));
  std::visit(DetailCaveats(model, term_index, claim, caveats), fit.details);
  return caveats;
}

}  // namespace referee::audit
