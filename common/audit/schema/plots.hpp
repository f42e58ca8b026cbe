// The plot of each claim. Reports are shared, so only bins are stored: no row's values, order or exact count.
#pragma once

#include "core/json/record.hpp"

namespace referee::audit {

struct FittedLine {
  double x = 0;  // a point on it
  double y = 0;
  double slope = 0;
  REFEREE_RECORD(JsonField("x", x), JsonField("y", y), JsonField("slope", slope))
};

// The rows' own values, which never leave memory.
struct Scatter {
  std::string x_label;
  std::string y_label;
  bool is_univariate = false;  // x and its label are ignored, and y is plotted against its percentile
  std::vector<double> x;
  std::vector<double> y;
  std::optional<std::size_t> marked_index;  // the index of the point that changes the result
  std::optional<FittedLine> fit;
  std::optional<FittedLine> fit_without_marked;
};

// `bin_width` is a round number and `low` a multiple of it, so the limits are not the extreme rows' values.
struct BinnedAxis {
  std::string label;
  double low = 0;
  double bin_width = 1;
  std::size_t bin_count = 1;
  REFEREE_RECORD(JsonField("label", label), JsonField("low", low), JsonField("bin_width", bin_width),
                 JsonField("bin_count", bin_count))

  [[nodiscard]] double get_high() const { return low + (bin_width * static_cast<double>(bin_count)); }
};

struct BinnedScatter {
  BinnedAxis x;
  BinnedAxis y;
  // One digit for each bin, with x varying fastest: 0 for no point, else d for 4^(d-1) to 4^d - 1 points.
  std::string density;
  std::optional<std::size_t> marked_bin;  // an index into `density`
  std::optional<FittedLine> fit;
  std::optional<FittedLine> fit_without_marked;
  REFEREE_RECORD(JsonField("x", x), JsonField("y", y), JsonField("density", density),
                 JsonField("marked_bin", marked_bin), JsonField("fit", fit),
                 JsonField("fit_without_marked", fit_without_marked))
};

// Returns nullopt if there are fewer than five points, or a value is too large to draw.
std::optional<BinnedScatter> bin_scatter(Scatter scatter);

struct Plots {
  static constexpr std::string_view kFile = "plots.json";

  std::map<std::string, BinnedScatter> claims;
  REFEREE_RECORD(JsonField("claims", claims))

  // Release 0.1.0 stored every point. Those are binned as they are read.
  static Plots from_json(const Json& json, const JsonPath& location);
};

}  // namespace referee::audit
