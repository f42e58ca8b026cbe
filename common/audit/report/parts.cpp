#include "audit/report/parts.hpp"

#include <algorithm>

#include "core/base/base64.hpp"

namespace referee::audit {

std::string_view get_status_class(NumberStatus status) {
  constexpr std::array<std::string_view, 4> kClasses{"differs", "unchecked", "confirmed", "confirmed"};
  return kClasses.at(static_cast<std::size_t>(status));
}

std::string_view get_status_label(NumberStatus status) {
  constexpr std::array<std::string_view, 4> kLabels{"✗ Differs", "? Not checked", "✓ Confirmed",
                                                    "✓ Confirmed"};
  return kLabels.at(static_cast<std::size_t>(status));
}

Html render_status_tag(NumberStatus status) {
  return Html(R"(<span class="tag">{}</span>)", get_status_label(status));
}

Html render_coverage_bar(const Coverage& coverage) {
  if (coverage.total == 0) return {};
  Html segments;
  for (const auto& [status, count] :
       {std::pair(NumberStatus::recomputed, coverage.recomputed + coverage.regenerated),
        std::pair(NumberStatus::contradicted, coverage.contradicted),
        std::pair(NumberStatus::unchecked, coverage.unchecked)}) {
    if (count > 0)
      segments += Html(R"(<i class="{}" style="flex-grow:{}"></i>)", get_status_class(status), count);
  }
  return Html(R"(<span class="bar" aria-hidden="true">{}</span>)", segments);
}

Html render_comparison_rows(const Html& rows) {
  return Html(
      R"(<table class="comparison"><thead><tr><th scope="col">Number</th><th scope="col">Printed</th>)"
      R"(<th scope="col">Computed</th></tr></thead><tbody>{}</tbody></table>)",
      rows);
}

Html render_image(const EmbeddedImage& image, std::string_view description) {
  return Html(R"(<img alt="{}" src="data:{};base64,{}">)", description, image.media_type,
              to_base64(image.bytes));
}

std::string format_computed_value(const JudgedNumber& number) {
  if (!number.source) return "";
  const std::string_view text = number.text;
  const auto significant_count =
      std::ranges::count_if(text.substr(std::min(text.find_first_of("123456789"), text.size())), is_digit);
  return fmt::format("{:.{}g}", number.source->value,
                     std::clamp<std::ptrdiff_t>(significant_count + 2, 4, 15));
}

std::string capitalize_location(std::string name) {
  if (name.starts_with("page ")) name[0] = 'P';
  return name;
}

}  // namespace referee::audit
