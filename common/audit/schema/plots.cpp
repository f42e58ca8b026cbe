#include "audit/schema/plots.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace referee::audit {
namespace {

constexpr std::size_t kMinPointCount = 5;
constexpr double kMinBinsPerRange = 12;
constexpr double kMaxBinsPerRange = 32;

// The offset keeps values that differ only by rounding error, and lie on an edge, in one bin.
double get_bin_number(double value, double bin_width) { return std::floor((value / bin_width) + 1e-6); }

BinnedAxis choose_bins(std::string label, std::span<const double> values) {
  const auto [min, max] = std::ranges::minmax(values);
  const double magnitude = std::max({std::abs(min), std::abs(max), 1e-200});
  const double range = max - min > 1e-11 * magnitude ? max - min : magnitude > 1e-200 ? magnitude : 1;
  const double min_width = range / std::clamp(3 * std::sqrt(static_cast<double>(values.size())),
                                              kMinBinsPerRange, kMaxBinsPerRange);
  const double decade = std::pow(10, std::floor(std::log10(min_width)));
  constexpr std::array kFactors{1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 15.0};
  const double width = decade * *std::ranges::lower_bound(kFactors, (min_width / decade) - 1e-9);
  const double first_bin = get_bin_number(min, width);
  return {.label = std::move(label),
          .low = first_bin * width,
          .bin_width = width,
          .bin_count = static_cast<std::size_t>(get_bin_number(max, width) - first_bin) + 1};
}

std::size_t find_bin(const BinnedAxis& axis, double value) {
  return static_cast<std::size_t>(
      std::clamp(get_bin_number(value, axis.bin_width) - std::round(axis.low / axis.bin_width), 0.0,
                 static_cast<double>(axis.bin_count - 1)));
}

// A fit passes through the mean of its rows, and the means with and without one row would give that row.
std::optional<FittedLine> round_line(const std::optional<FittedLine>& line, const BinnedScatter& plot) {
  if (!line) return std::nullopt;
  const double x = (plot.x.low + plot.x.get_high()) / 2;
  const double step = plot.y.bin_width / 4;
  const double y = step * std::round((line->y + (line->slope * (x - line->x))) / step);
  return std::isfinite(y) ? std::optional(FittedLine{x, y, line->slope}) : std::nullopt;
}

std::vector<double> compute_percentiles(std::span<const double> values) {
  std::vector<std::pair<double, std::size_t>> sorted;
  sorted.reserve(values.size());
  for (const double value : values) sorted.emplace_back(value, sorted.size());
  std::ranges::sort(sorted);
  std::vector<double> percentiles(values.size());
  for (std::size_t rank = 0; rank < sorted.size(); ++rank)
    percentiles[sorted[rank].second] =
        100 * (static_cast<double>(rank) + 0.5) / static_cast<double>(sorted.size());
  return percentiles;
}

// An axis of release 0.1.0. `positions` has each point's position from 0 to 4000, followed by a space.
struct UnbinnedAxis {
  double low = 0;
  double high = 0;
  std::string positions;
  REFEREE_RECORD(JsonField("low", low), JsonField("high", high), JsonField("places", positions))

  [[nodiscard]] std::vector<double> parse_values(const JsonPath& location) const {
    constexpr int kMaxPosition = 4000;
    std::vector<double> values;
    const char* const end = positions.data() + positions.size();
    for (const char* next = positions.data(); next < end; ++next) {
      int position = -1;
      next = std::from_chars(next, end, position).ptr;
      if (position < 0 || position > kMaxPosition || next == end)
        location.throw_type_error("a plot whose `places` are integers from 0 to 4000");
      values.push_back(std::lerp(low, high, static_cast<double>(position) / kMaxPosition));
    }
    return values;
  }
};

struct UnbinnedPlot {
  std::string x_label;
  std::string y_label;
  UnbinnedAxis x;
  UnbinnedAxis y;
  std::optional<std::size_t> marked;
  std::optional<FittedLine> fit;
  std::optional<FittedLine> fit_without_marked;
  REFEREE_RECORD(JsonField("x_label", x_label), JsonField("y_label", y_label), JsonField("x", x),
                 JsonField("y", y), JsonField("marked", marked), JsonField("fit", fit),
                 JsonField("fit_without_marked", fit_without_marked))
};

std::optional<BinnedScatter> read_plot(const Json& json, const JsonPath& location) {
  if (!json["x"]["places"].is_null()) {
    UnbinnedPlot stored;
    read_value(json, stored, location);
    return bin_scatter({stored.x_label, stored.y_label, stored.x_label == "row" && !stored.fit,
                        stored.x.parse_values(location), stored.y.parse_values(location), stored.marked,
                        stored.fit, stored.fit_without_marked});
  }
  BinnedScatter plot;
  read_value(json, plot, location);
  const auto is_valid = [](const BinnedAxis& axis) {
    return axis.bin_width > 0 && axis.bin_count > 0 && axis.bin_count <= 1000;
  };
  if (!is_valid(plot.x) || !is_valid(plot.y) || plot.density.size() != plot.x.bin_count * plot.y.bin_count ||
      plot.density.find_first_not_of("0123456789") != std::string::npos ||
      plot.marked_bin >= plot.density.size())
    location.throw_type_error("a plot with one digit of `density` for each bin");
  return plot;
}

}  // namespace

std::optional<BinnedScatter> bin_scatter(Scatter scatter) {
  // An axis needs the distances between its points, and a margin beside them.
  const auto is_drawable = [](double value) { return std::isfinite(8 * value); };
  if (scatter.y.size() < kMinPointCount || scatter.x.size() != scatter.y.size() ||
      !std::ranges::all_of(scatter.x, is_drawable) || !std::ranges::all_of(scatter.y, is_drawable))
    return std::nullopt;
  if (scatter.is_univariate) {
    scatter.x_label = "percentile";
    scatter.x = compute_percentiles(scatter.y);
  }
  BinnedScatter plot{.x = choose_bins(std::move(scatter.x_label), scatter.x),
                     .y = choose_bins(std::move(scatter.y_label), scatter.y)};
  std::vector<std::size_t> point_counts(plot.x.bin_count * plot.y.bin_count);
  for (std::size_t i = 0; i < scatter.x.size(); ++i) {
    const std::size_t bin =
        (find_bin(plot.y, scatter.y[i]) * plot.x.bin_count) + find_bin(plot.x, scatter.x[i]);
    ++point_counts[bin];
    if (i == scatter.marked_index) plot.marked_bin = bin;
  }
  for (const std::size_t count : point_counts)
    plot.density += static_cast<char>('0' + std::min(9, (std::bit_width(count) + 1) / 2));
  plot.fit = round_line(scatter.fit, plot);
  plot.fit_without_marked = round_line(scatter.fit_without_marked, plot);
  return plot;
}

Plots Plots::from_json(const Json& json, const JsonPath& location) {
  const JsonPath claims_location{&location, "claims"};
  if (json["claims"].get_if<Json::Object>() == nullptr) claims_location.throw_type_error("an object");
  Plots plots;
  for (const auto& [id, stored] : json["claims"].get_members()) {
    if (auto plot = read_plot(stored, {&claims_location, id})) plots.claims[id] = std::move(*plot);
  }
  return plots;
}

}  // namespace referee::audit
