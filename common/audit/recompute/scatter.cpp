#include "audit/recompute/scatter.hpp"

#include <algorithm>
#include <cmath>

#include "stats/estimators/linear_fit.hpp"

namespace referee::audit {
namespace {

class ScatterBuilder {
 public:
  ScatterBuilder(stats::FittedModel& model, const PlotHighlights& highlights)
      : model_(model), frame_(model.frame), spec_(model.spec), highlights_(highlights) {}

  std::optional<Scatter> operator()(const stats::OneSampleDetails& details) const {
    return add_points({.y_label = details.variable.name, .is_univariate = true},
                      [&](std::size_t i) { return std::pair(0.0, (*details.variable.values)[i]); });
  }

  std::optional<Scatter> operator()(const stats::TwoGroupDetails& details) const {
    return add_points({.x_label = fmt::format("{}: 0 is {}, 1 is {}", details.group_variable,
                                              details.group_names[0], details.group_names[1]),
                       .y_label = details.outcome.name},
                      [&](std::size_t i) {
                        return std::pair<double, double>(details.groups->codes[i],
                                                         (*details.outcome.values)[i]);
                      });
  }

  std::optional<Scatter> operator()(const stats::PairedColumnsDetails& details) const {
    return add_points({.x_label = details.second.name, .y_label = details.first.name}, [&](std::size_t i) {
      return std::pair((*details.second.values)[i], (*details.first.values)[i]);
    });
  }

  std::optional<Scatter> operator()(const stats::CorrelationDetails& details) const {
    const std::string prefix = details.is_ranked ? "rank of " : "";
    return add_points(
        {.x_label = prefix + details.x.name,
         .y_label = prefix + details.y.name,
         .fit = FittedLine{details.x_moments.mean, details.y_moments.mean,
                           details.cross_products / details.x_moments.sum_of_squares}},
        [&](std::size_t i) { return std::pair((*details.x.values)[i], (*details.y.values)[i]); });
  }

  std::optional<Scatter> operator()(const stats::AnovaDetails& details) const {
    const data::Numbers& residuals = details.get_weighted_residuals();
    const data::SharedNumbers outcomes = stats::compute_adjusted_response(frame_);
    const data::SharedNumbers weights = frame_.select_weights();
    return add_points({.x_label = "fitted value", .y_label = spec_.responses.front()}, [&](std::size_t i) {
      return std::pair((*outcomes)[i] - (residuals[i] / (weights ? std::sqrt((*weights)[i]) : 1)),
                       (*outcomes)[i]);
    });
  }

  std::optional<Scatter> operator()(const auto& /*other_details*/) const { return std::nullopt; }

  // Its slope is the coefficient. With one regressor it is the plain scatter plot.
  [[nodiscard]] Scatter make_added_variable_plot(std::size_t term_index) const {
    const stats::FitResult& fit = model_.get_fit();
    const stats::CoefficientScores& scores = model_.get_sandwich().get_scores(term_index);
    const bool is_on_working_scale = fit.linear->is_on_working_scale;
    const data::SharedNumbers weights = is_on_working_scale ? nullptr : frame_.select_weights();
    const bool is_centred =
        !is_on_working_scale && spec_.has_constant() && fit.names[term_index] != stats::kIntercept;
    const bool is_only_regressor =
        spec_.absorbed_effects.empty() && !spec_.instruments && fit.names.size() == (is_centred ? 2U : 1U);
    const Centroid centroid =
        is_centred ? estimate_centroid(fit.linear->design.columns[term_index], weights) : Centroid();
    const double slope = fit.coefficients[term_index];
    const auto get_point = [&](std::size_t i) {
      const double root_weight = weights ? std::sqrt((*weights)[i]) : 1;
      const double x = scores.weights[i] / (scores.unscaled_variance * root_weight);
      return std::pair(centroid.x + x, centroid.y + (slope * x) + (scores.residuals[i] / root_weight));
    };
    const char* x_suffix = spec_.instruments ? ", as the instruments move it" : ", other terms held fixed";
    Scatter plot = add_points(
        {.x_label = fit.names[term_index] + (is_only_regressor ? "" : x_suffix),
         .y_label = spec_.responses.front() + (is_on_working_scale ? ", on the working scale" : ""),
         .fit = FittedLine{centroid.x, centroid.y, slope}},
        get_point);
    if (!highlights_.marked_index || !highlights_.estimate_without_marked) return plot;
    // The line without the marked row passes through the centroid of the others.
    const double weight = weights ? (*weights)[*highlights_.marked_index] : 1;
    const double ratio = is_centred ? weight / (centroid.total_weight - weight) : 0;
    const auto [x, y] = get_point(*highlights_.marked_index);
    plot.fit_without_marked = {centroid.x - (ratio * (x - centroid.x)),
                               centroid.y - (ratio * (y - centroid.y)), *highlights_.estimate_without_marked};
    return plot;
  }

 private:
  struct Centroid {
    double x = 0;
    double y = 0;
    double total_weight = 0;
  };

  // It only positions the axes, so a sample of about 20,000 rows is enough.
  [[nodiscard]] Centroid estimate_centroid(const stats::DesignColumn& column,
                                           const data::SharedNumbers& weights) const {
    const std::size_t step = 1 + (frame_.size() / 20'000);
    const data::SharedNumbers response = stats::compute_adjusted_response(frame_);
    Centroid sums;
    for (std::size_t i = 0; i < frame_.size(); i += step) {
      const double weight = weights ? (*weights)[i] : 1;
      double x = weight;
      for (const auto& component : column.components) x *= component.get_value(frame_.get_table_row(i));
      sums.x += x;
      sums.y += weight * (*response)[i];
      sums.total_weight += weight;
    }
    return {sums.x / sums.total_weight, sums.y / sums.total_weight,
            sums.total_weight * static_cast<double>(step)};
  }

  Scatter add_points(Scatter plot,
                     const std::function<std::pair<double, double>(std::size_t)>& get_point) const {
    constexpr std::size_t kMaxSampledRows = 10'000;
    std::vector<std::size_t> indexes = highlights_.extreme_indexes;
    if (highlights_.marked_index) indexes.push_back(*highlights_.marked_index);
    std::ranges::sort(indexes);
    const auto highlight_count = std::ssize(indexes);
    const std::size_t sampled_count = std::min(frame_.size(), kMaxSampledRows);
    for (std::size_t i = 0; i < sampled_count; ++i) indexes.push_back(i * frame_.size() / sampled_count);
    std::ranges::inplace_merge(indexes, indexes.begin() + highlight_count);
    indexes.erase(std::ranges::unique(indexes).begin(), indexes.end());
    for (const std::size_t index : indexes) {
      if (index == highlights_.marked_index) plot.marked_index = plot.x.size();
      const auto [x, y] = get_point(index);
      plot.x.push_back(x);
      plot.y.push_back(y);
    }
    return plot;
  }

  stats::FittedModel& model_;
  const stats::ModelFrame& frame_;
  const stats::ModelSpec& spec_;
  const PlotHighlights& highlights_;
};

}  // namespace

std::optional<Scatter> make_scatter(stats::FittedModel& model, std::size_t term_index,
                                    const PlotHighlights& highlights) {
  const ScatterBuilder builder(model, highlights);
  if (model.get_fit().linear) return builder.make_added_variable_plot(term_index);
  return std::visit(builder, model.get_fit().details);
}

}  // namespace referee::audit
