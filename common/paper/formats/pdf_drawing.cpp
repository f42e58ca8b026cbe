#include "paper/formats/pdf_drawing.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <ranges>

#include "core/base/text.hpp"
#include "paper/formats/pdf_page.hpp"

namespace referee::paper {
namespace {

constexpr int kMaxSvgDepth = 32;
constexpr double kMaxRuleLength = 20;

double clamp_coordinate(double value) { return std::abs(value) < 1e6 ? value : 0; }

// Removes the first number of `text`, and the separators before it. Returns 0 if there is none.
double take_svg_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" ,"), text.size()));
  double value = 0;
  text.remove_prefix(static_cast<std::size_t>(
      std::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data()));
  return clamp_coordinate(value);
}

OutlinePoint take_svg_point(std::string_view& text) { return {take_svg_number(text), take_svg_number(text)}; }

void append_bezier_curve(std::vector<OutlinePoint>& polygon, std::string_view& path) {
  const std::array points{polygon.back(), take_svg_point(path), take_svg_point(path), take_svg_point(path)};
  for (const double t : {1.0 / 3, 2.0 / 3, 1.0}) {
    const std::array weights{(1 - t) * (1 - t) * (1 - t), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t),
                             t * t * t};
    OutlinePoint& sum = polygon.emplace_back();
    for (const auto& [point, weight] : std::views::zip(points, weights))
      sum = {sum.x + (weight * point.x), sum.y + (weight * point.y)};
  }
}

// Cairo writes only the commands M, L, C and Z, with absolute coordinates.
Outline parse_svg_path(std::string_view path) {
  Outline outline;
  while (!path.empty()) {
    const char command = path[0];
    path.remove_prefix(1);
    if (command == 'M') outline.push_back({take_svg_point(path)});
    if (outline.empty()) continue;
    if (command == 'L') outline.back().push_back(take_svg_point(path));
    if (command == 'C') append_bezier_curve(outline.back(), path);
    if (command == 'Z') outline.back().push_back(outline.back().front());
  }
  std::erase_if(outline, [](const auto& polygon) { return polygon.size() < 2; });
  return outline;
}

struct AffineTransform {
  std::array<double, 6> matrix{1, 0, 0, 1, 0, 0};

  [[nodiscard]] OutlinePoint transform_point(OutlinePoint point) const {
    return {clamp_coordinate((matrix[0] * point.x) + (matrix[2] * point.y) + matrix[4]),
            clamp_coordinate((matrix[1] * point.x) + (matrix[3] * point.y) + matrix[5])};
  }

  // Returns the transform of the contents of `node`, a child of the element that has this transform.
  [[nodiscard]] AffineTransform compose_with(pugi::xml_node node) const {
    std::string_view text = node.attribute("transform").value();
    if (!text.starts_with("matrix(")) return *this;
    text.remove_prefix(7);
    const OutlinePoint x_axis = transform_point(take_svg_point(text));
    const OutlinePoint y_axis = transform_point(take_svg_point(text));
    const OutlinePoint origin = transform_point(take_svg_point(text));
    return {{x_axis.x - matrix[4], x_axis.y - matrix[5], y_axis.x - matrix[4], y_axis.y - matrix[5], origin.x,
             origin.y}};
  }
};

class SvgReader {
 public:
  PageDrawing read_drawing(pugi::xml_node svg) && {
    index_definitions(svg.child("defs"), 0);
    read_children(svg, {}, 0);
    return std::move(drawing_);
  }

 private:
  void index_definitions(pugi::xml_node parent, int depth) {
    for (const pugi::xml_node node : parent.children()) {
      const std::string_view id = node.attribute("id").value();
      if (id.starts_with("glyph")) {
        outline_indexes_[id] = drawing_.outlines.size();
        drawing_.outlines.push_back(read_glyph_outline(node));
      } else if (!id.empty()) {
        groups_[id] = node;
      } else if (depth == 0) {
        index_definitions(node, 1);
      }
    }
  }

  static std::optional<Outline> read_glyph_outline(pugi::xml_node glyph) {
    const pugi::xml_node path = glyph.first_child();
    if (path.empty()) return Outline{};
    if (std::string_view(path.name()) != "path" || !path.next_sibling().empty() ||
        !path.attribute("transform").empty())
      return std::nullopt;
    return parse_svg_path(path.attribute("d").value());
  }

  void read_children(pugi::xml_node parent, const AffineTransform& transform, int depth) {
    if (depth > kMaxSvgDepth) return;
    for (const pugi::xml_node node : parent.children()) {
      const std::string_view name = node.name();
      if (name == "g") read_children(node, transform.compose_with(node), depth + 1);
      if (name == "path") read_rule(node, transform.compose_with(node));
      if (name == "use") read_reference(node, transform.compose_with(node), depth);
    }
  }

  void read_reference(pugi::xml_node use, const AffineTransform& transform, int depth) {
    std::string_view id = use.attribute("xlink:href").value();
    if (id.starts_with('#')) id.remove_prefix(1);
    if (const auto entry = outline_indexes_.find(id); entry != outline_indexes_.end()) {
      const OutlinePoint origin{use.attribute("x").as_double(), use.attribute("y").as_double()};
      drawing_.glyphs.push_back({transform.transform_point(origin), entry->second});
    } else if (const auto group = groups_.extract(id)) {
      // A transparency group. Extracting it bounds the work by the size of the SVG.
      read_children(group.mapped(), transform, depth + 1);
    }
  }

  void read_rule(pugi::xml_node path, const AffineTransform& transform) {
    const std::string_view commands = path.attribute("d").value();
    if (commands.size() > 300 || commands.contains('C')) return;
    Outline outline = parse_svg_path(commands);
    if (outline.size() != 1) return;
    for (OutlinePoint& point : outline[0]) point = transform.transform_point(point);
    const BoundingBox bounds = compute_outline_bounds(outline);
    const auto [thickness, length] = std::minmax({get_width(bounds), get_height(bounds)});
    if (length < kMaxRuleLength && length > 3 * thickness) drawing_.rules.push_back(bounds);
  }

  PageDrawing drawing_;
  std::map<std::string_view, std::size_t> outline_indexes_;
  std::map<std::string_view, pugi::xml_node> groups_;
};

}  // namespace

std::optional<PageDrawing> parse_page_drawing(std::string_view svg) {
  pugi::xml_document document;
  if (!document.load_buffer(svg.data(), svg.size(), pugi::parse_minimal, pugi::encoding_utf8) ||
      document.child("svg").empty())
    return std::nullopt;
  return SvgReader().read_drawing(document.child("svg"));
}

}  // namespace referee::paper
