// A sign is a few straight strokes in every typeface. An outline, scaled to the unit square, matches a sign
// if all of it is near those strokes, and all of the strokes are near it.
#include "paper/formats/pdf_glyph_shape.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>
#include <span>

#include "paper/formats/pdf_page.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxOutlinePoints = 400;
constexpr double kSampleSpacing = 0.04;

struct SignTemplate {
  std::string_view text;
  double min_aspect;  // width over height
  double max_aspect;
  double tolerance;
  Outline strokes;  // open polylines
};

const std::vector<SignTemplate>& get_sign_templates() {
  static const std::vector<SignTemplate> templates{
      {"=", 1.25, 5, 0.23, {{{0, 0.13}, {1, 0.13}}, {{0, 0.87}, {1, 0.87}}}},
      {"<", 0.75, 1.7, 0.13, {{{1, 0.05}, {0.04, 0.5}, {1, 0.95}}}},
      {">", 0.75, 1.7, 0.13, {{{0, 0.05}, {0.96, 0.5}, {0, 0.95}}}},
      {"+", 0.85, 1.2, 0.13, {{{0, 0.5}, {1, 0.5}}, {{0.5, 0}, {0.5, 1}}}},
      {"×", 0.85, 1.2, 0.13, {{{0.04, 0.04}, {0.96, 0.96}}, {{0.96, 0.04}, {0.04, 0.96}}}},
      {"±", 0.7, 1.5, 0.13, {{{0, 0.38}, {1, 0.38}}, {{0.5, 0}, {0.5, 0.8}}, {{0, 0.95}, {1, 0.95}}}},
      {"±", 0.7, 1.5, 0.13, {{{0, 0.48}, {1, 0.48}}, {{0.5, 0}, {0.5, 0.95}}, {{0, 0.95}, {1, 0.95}}}},
      {"≤", 0.65, 1.4, 0.13, {{{1, 0.04}, {0.04, 0.39}, {1, 0.74}}, {{0, 0.96}, {1, 0.96}}}},
      {"≥", 0.65, 1.4, 0.13, {{{0, 0.04}, {0.96, 0.39}, {0, 0.74}}, {{0, 0.96}, {1, 0.96}}}},
      {"≤", 0.65, 1.4, 0.11, {{{1, 0.04}, {0.04, 0.37}, {1, 0.7}}, {{0, 0.62}, {1, 0.96}}}},
      {"≥", 0.65, 1.4, 0.11, {{{0, 0.04}, {0.96, 0.37}, {0, 0.7}}, {{1, 0.62}, {0, 0.96}}}},
      {"(", 0.18, 0.36, 0.19, {{{0.95, 0}, {0.4, 0.18}, {0.13, 0.5}, {0.4, 0.82}, {0.95, 1}}}},
      {")", 0.18, 0.36, 0.19, {{{0.05, 0}, {0.6, 0.18}, {0.87, 0.5}, {0.6, 0.82}, {0.05, 1}}}}};
  return templates;
}

// Returns points along the polylines of `outline`, at most `kSampleSpacing` apart.
std::vector<OutlinePoint> sample_outline(const Outline& outline) {
  std::vector<OutlinePoint> samples;
  for (const auto& polyline : outline) {
    for (const auto& [from, to] : std::views::pairwise(polyline)) {
      const int step_count = 1 + static_cast<int>(std::hypot(to.x - from.x, to.y - from.y) / kSampleSpacing);
      for (int step = 0; step <= step_count; ++step) {
        const double fraction = static_cast<double>(step) / step_count;
        samples.push_back({std::lerp(from.x, to.x, fraction), std::lerp(from.y, to.y, fraction)});
      }
    }
  }
  return samples;
}

bool are_all_near(std::span<const OutlinePoint> points, std::span<const OutlinePoint> targets,
                  double tolerance) {
  return std::ranges::all_of(points, [&](const OutlinePoint& point) {
    return std::ranges::any_of(targets, [&](const OutlinePoint& target) {
      const double dx = point.x - target.x;
      const double dy = point.y - target.y;
      return (dx * dx) + (dy * dy) < tolerance * tolerance;
    });
  });
}

double compute_outline_area(const Outline& outline) {
  double doubled_area = 0;
  for (const auto& polygon : outline) {
    for (const auto& [from, to] : std::views::pairwise(polygon))
      doubled_area += (from.x * to.y) - (to.x * from.y);
  }
  return std::abs(doubled_area) / 2;
}

// Returns whether `samples` form five, six or eight evenly spaced arms around their centroid.
bool is_asterisk(std::span<const OutlinePoint> samples) {
  const auto count = static_cast<double>(samples.size());
  OutlinePoint center;
  for (const OutlinePoint& point : samples)
    center = {center.x + (point.x / count), center.y + (point.y / count)};
  std::vector<double> tip_angles;
  double min_radius = 1;
  for (const OutlinePoint& point : samples) {
    const double radius = std::hypot(point.x - center.x, point.y - center.y);
    min_radius = std::min(min_radius, radius);
    if (radius > 0.42) tip_angles.push_back(std::atan2(point.y - center.y, point.x - center.x));
  }
  if (tip_angles.empty() || min_radius > 0.27) return false;
  std::ranges::sort(tip_angles);
  tip_angles.push_back(tip_angles.front() + (2 * std::numbers::pi));
  std::vector<double> gaps;
  for (const auto& [from, to] : std::views::pairwise(tip_angles)) {
    if (to - from > 0.25) gaps.push_back(to - from);
  }
  return (gaps.size() == 5 || gaps.size() == 6 || gaps.size() == 8) &&
         std::ranges::max(gaps) < 1.7 * std::ranges::min(gaps);
}

std::string_view classify_unslanted_glyph(const Outline& outline) {
  const auto point_count = static_cast<std::size_t>(std::ranges::distance(std::views::join(outline)));
  if (point_count < 3 || point_count > kMaxOutlinePoints) return "";
  const BoundingBox bounds = compute_outline_bounds(outline);
  const double width = get_width(bounds);
  const double height = get_height(bounds);
  if (width <= 0 || height <= 0) return "";
  Outline scaled = outline;
  for (OutlinePoint& point : std::views::join(scaled))
    point = {(point.x - bounds.left) / width, (point.y - bounds.top) / height};
  const double aspect = width / height;
  // The elevation above the baseline excludes an underscore and an accent.
  const double elevation = -(bounds.top + bounds.bottom) / 2 / width;
  if (outline.size() == 1 && aspect > 2.5 && compute_outline_area(scaled) > 0.75)
    return elevation > 0.12 && elevation < 1.2 ? "−" : "";
  const std::vector<OutlinePoint> samples = sample_outline(scaled);
  for (const SignTemplate& sign : get_sign_templates()) {
    if (aspect < sign.min_aspect || aspect > sign.max_aspect) continue;
    const std::vector<OutlinePoint> strokes = sample_outline(sign.strokes);
    if (are_all_near(samples, strokes, sign.tolerance) && are_all_near(strokes, samples, sign.tolerance))
      return sign.text;
  }
  return aspect > 0.8 && aspect < 1.25 && bounds.bottom < -0.03 * height && is_asterisk(samples) ? "*" : "";
}

}  // namespace

BoundingBox compute_outline_bounds(const Outline& outline) {
  BoundingBox bounds{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const OutlinePoint& point : std::views::join(outline))
    bounds = {std::min(bounds.left, point.x), std::min(bounds.top, point.y), std::max(bounds.right, point.x),
              std::max(bounds.bottom, point.y)};
  return bounds;
}

std::string_view classify_glyph(const Outline& outline) {
  constexpr double kItalicSlope = 0.21;
  if (const std::string_view sign = classify_unslanted_glyph(outline); !sign.empty()) return sign;
  Outline unslanted = outline;
  for (OutlinePoint& point : std::views::join(unslanted)) point.x += kItalicSlope * point.y;
  return classify_unslanted_glyph(unslanted);
}

}  // namespace referee::paper
