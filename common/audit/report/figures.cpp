#include "audit/report/figures.hpp"

#include <algorithm>
#include <cmath>

#include "audit/verdict/explain.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

constexpr double kWidth = 460;

// Maps a range of values, with a margin, onto a range of pixels.
class Axis {
 public:
  Axis(double low, double high, double from, double to) : from_(from), to_(to) {
    const double margin = high > low ? (high - low) * 0.06 : std::max(std::abs(low), 1.0);
    low_ = low - margin;
    high_ = high + margin;
  }

  [[nodiscard]] double operator()(double value) const {
    return from_ + ((value - low_) / (high_ - low_) * (to_ - from_));
  }
  [[nodiscard]] double get_low() const { return low_; }
  [[nodiscard]] double get_high() const { return high_; }

  // About five round values.
  [[nodiscard]] std::vector<double> list_ticks() const {
    const double min_step = (high_ - low_) / 6;
    double step = std::pow(10, std::floor(std::log10(min_step)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < min_step ? factor : 1;
    std::vector<double> values;
    for (int i = 0; i < 8; ++i) {
      const double value = ((std::ceil(low_ / step) + i) * step) + 0.0;
      if (value <= high_) values.push_back(value);
    }
    return values;
  }

  // Where six digits cannot tell the ticks apart, they are labelled by their distance from the first.
  [[nodiscard]] double get_origin() const {
    const auto values = list_ticks();
    return !values.empty() && high_ - low_ < 1e-4 * std::abs(values[0]) ? values[0] : 0;
  }
  [[nodiscard]] std::string format_title(std::string name) const {
    return get_origin() == 0
               ? std::move(name)
               : fmt::format("{} {} {:.15g}", name, get_origin() > 0 ? "−" : "+", std::abs(get_origin()));
  }

 private:
  double from_;
  double to_;
  double low_;
  double high_;
};

// Removes the backticks that quote a name in a formula. Plots that were stored before the outcome's name was
// recorded have a placeholder for it.
std::string format_axis_label(const BinnedAxis& axis) {
  return replace_all(replace_all(axis.label, "`", ""), "(outcome)", "the model's outcome");
}

Html render_figure(double height, std::string_view description, const Html& svg, const Html& caption) {
  return Html(
      R"(<figure><svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg><figcaption>{}</figcaption></figure>)",
      kWidth, height, description, svg, caption);
}

struct Frame {
  static constexpr double kLeft = 64;
  static constexpr double kRight = kWidth - 12;
  static constexpr double kTop = 8;
  static constexpr double kBottom = 240;
  static constexpr double kHeight = 284;

  explicit Frame(const BinnedScatter& plot)
      : x(plot.x.low, plot.x.get_high(), kLeft, kRight), y(plot.y.low, plot.y.get_high(), kBottom, kTop) {}

  // Each bin is a horizontal stroke of unit length and width, in coordinates that count bins.
  [[nodiscard]] Html draw_bins(const BinnedScatter& plot) const {
    std::map<char, std::string> paths;
    for (std::size_t bin = 0; bin < plot.density.size(); ++bin) {
      if (plot.density[bin] != '0')
        paths[plot.density[bin]] += fmt::format("M{} {}h1", bin % plot.x.bin_count, bin / plot.x.bin_count);
    }
    Html strokes;
    for (const auto& [level, path] : paths) {
      const double fraction = static_cast<double>(level - '0') / (paths.rbegin()->first - '0');
      strokes += Html(R"(<path opacity="{:.2f}" d="{}"/>)", 0.15 + (0.7 * fraction), path);
    }
    return Html(R"svg(<g class="bins" transform="translate({:.1f} {:.1f}) scale({:.3f} {:.3f})">{}</g>)svg",
                x(plot.x.low), y(plot.y.low + (plot.y.bin_width / 2)),
                x(plot.x.low + plot.x.bin_width) - x(plot.x.low),
                y(plot.y.low + plot.y.bin_width) - y(plot.y.low), strokes);
  }

  [[nodiscard]] Html outline_bin(const BinnedScatter& plot, std::size_t bin) const {
    const std::size_t row = bin / plot.x.bin_count;
    const double left = plot.x.low + (plot.x.bin_width * static_cast<double>(bin % plot.x.bin_count));
    const double bottom = plot.y.low + (plot.y.bin_width * static_cast<double>(row));
    return Html(R"(<path class="marked" d="M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}z"/>)", x(left), y(bottom),
                x(left + plot.x.bin_width), y(bottom + plot.y.bin_width));
  }

  [[nodiscard]] Html draw_axes(const BinnedScatter& plot) const {
    Html svg;
    const double x_origin = x.get_origin();
    const double y_origin = y.get_origin();
    for (const double tick : x.list_ticks()) {
      svg += Html(
          R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" class="middle">{4:.{5}g}</text>)",
          x(tick), kTop, kBottom, kBottom + 16, tick - x_origin, x_origin == 0 ? 6 : 3);
    }
    for (const double tick : y.list_ticks()) {
      svg += Html(
          R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="4" class="end">{4:.{5}g}</text>)",
          y(tick), kLeft, kRight, kLeft - 6, tick - y_origin, y_origin == 0 ? 6 : 3);
    }
    return svg += Html(
               R"svg(<text x="{}" y="{}" class="middle">{}</text><text transform="translate(12 {}) rotate(-90)" class="middle">{}</text>)svg",
               (kLeft + kRight) / 2, kHeight - 6,
               x.format_title(truncate_utf8(format_axis_label(plot.x), 60)), (kTop + kBottom) / 2,
               y.format_title(truncate_utf8(format_axis_label(plot.y), 36)));
  }

  // The part of the line that lies inside the frame.
  [[nodiscard]] Html draw_line(const FittedLine& line, std::string_view style) const {
    double from = x.get_low();
    double to = x.get_high();
    if (line.slope != 0) {
      const double x_at_low = line.x + ((y.get_low() - line.y) / line.slope);
      const double x_at_high = line.x + ((y.get_high() - line.y) / line.slope);
      from = std::max(from, std::min(x_at_low, x_at_high));
      to = std::min(to, std::max(x_at_low, x_at_high));
    }
    const auto get_height = [&](double x_value) { return y(line.y + (line.slope * (x_value - line.x))); };
    if (from >= to) return {};
    return Html(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, x(from), get_height(from),
                x(to), get_height(to));
  }

  Axis x;
  Axis y;
};

Html render_agreement_row(const Comparison& comparison, const paper::PrintedNumber& printed, double value,
                          paper::Rounding rounding, double top) {
  const auto range = printed.get_range(rounding);
  const auto get_finite_bound = [&](long double end) {
    return static_cast<double>(std::isfinite(end) ? end : printed.value);
  };
  const double low = std::min(get_finite_bound(range.low), value);
  const double high = std::max(get_finite_bound(range.high), value);
  const Axis axis(low - ((high - low) * 0.3), high + ((high - low) * 0.3), 110, kWidth - 12);
  const double from = axis(std::isfinite(range.low) ? get_finite_bound(range.low) : axis.get_low());
  const double to = axis(std::isfinite(range.high) ? get_finite_bound(range.high) : axis.get_high());
  return Html(
      R"(<text x="0" y="{0}" dy="4">{1}</text><path class="grid" d="M110 {0}H{2}"/>)"
      R"(<rect class="band" x="{3:.1f}" y="{4}" width="{5:.1f}" height="16"/><text x="{6:.1f}" y="{4}" dy="-5" class="middle">printed {7}</text>)"
      R"(<circle class="{8}" cx="{9:.1f}" cy="{0}" r="5"/><text x="{9:.1f}" y="{0}" dy="22" class="middle">{10}</text>)",
      top + 28, paper::get_field_title(comparison.field), kWidth - 12, from, top + 20,
      std::max(to - from, 2.0), (from + to) / 2, comparison.printed, get_enum_name(comparison.agreement),
      axis(value), comparison.recomputed.value_or(""));
}

}  // namespace

Html render_scatter_figure(const BinnedScatter& plot, const JudgedClaim& claim) {
  const Frame frame(plot);
  Html svg = frame.draw_axes(plot);
  svg += frame.draw_bins(plot);
  Html caption("Rows are grouped into bins, and a stronger shade has more.");
  if (plot.fit) {
    svg += frame.draw_line(*plot.fit, "fit");
    caption += Html(" The solid line is the fit, with slope {:.4g}.", plot.fit->slope);
  }
  if (plot.marked_bin && claim.robustness.influential_row) {
    svg += frame.outline_bin(plot, *plot.marked_bin);
    caption +=
        Html(" The outlined bin contains {}.", describe_row(*claim.robustness.influential_row, claim.model));
  }
  if (plot.fit_without_marked) {
    svg += frame.draw_line(*plot.fit_without_marked, "without");
    caption +=
        Html(" Without it the fit is the dashed line, with slope {:.4g}.", plot.fit_without_marked->slope);
  }
  return render_figure(Frame::kHeight,
                       fmt::format("{} against {}", format_axis_label(plot.y), format_axis_label(plot.x)),
                       svg, caption);
}

Html render_agreement_figure(const JudgedClaim& claim) {
  constexpr double kRowHeight = 62;
  Html svg;
  double top = 0;
  for (const auto& reported : paper::parse_reported_values(claim.reported)) {
    const auto value = claim.recomputed[reported.field];
    const auto comparison = std::ranges::find(claim.comparisons, reported.field, &Comparison::field);
    if (!value || comparison == claim.comparisons.end() || reported.field == paper::Field::stars) continue;
    svg += render_agreement_row(*comparison, reported.printed, *value,
                                reported.field == paper::Field::n ? paper::Rounding::nearest : claim.rounding,
                                top);
    top += kRowHeight;
  }
  if (top == 0) return {};
  return render_figure(
      top, "Printed numbers against recomputed ones", svg,
      Html("Each band holds the values that would be printed that way. The dot is the recomputed value."));
}

Html render_evidence_figure(const JudgedClaim& claim, const std::optional<Run>& run) {
  const auto is_match = [](const Comparison& comparison) {
    return comparison.agreement == paper::Agreement::match;
  };
  std::vector<std::pair<std::string_view, bool>> checks{
      {"Model recomputed from the data", claim.basis == Basis::data || claim.basis == Basis::captured},
      {"The claim's numbers confirmed",
       !claim.comparisons.empty() && std::ranges::all_of(claim.comparisons, is_match)}};
  if (run) {
    checks.emplace_back("The author's code ran", run->was_started());
    checks.emplace_back("The code gave the estimate", claim.output_match.has_value());
  }
  Html svg(R"(<path class="grid" d="M12 16V{}"/>)", (checks.size() * 32) - 16);
  for (std::size_t i = 0; i < checks.size(); ++i) {
    svg += Html(R"(<circle class="{0}" cx="12" cy="{1}" r="7"/><text x="30" y="{1}" dy="4">{2}: {3}</text>)",
                checks[i].second ? "match" : "absent", 16 + (i * 32), checks[i].first,
                checks[i].second ? "yes" : "no");
  }
  return render_figure(static_cast<double>(checks.size()) * 32, "The chain of evidence", svg,
                       Html("A claim is reproduced only when every link holds."));
}

}  // namespace referee::audit
