// A page that release 0.1.0 rendered draws each data row as a point, so it must not be published as it is.
#pragma once

#include <string>
#include <string_view>

namespace referee::audit {

// Text from a submission is escaped, so only the page's own markup can match.
inline constexpr std::string_view kRowScatterMarkup = R"(<path class="points)";

inline bool has_row_scatter(std::string_view page) { return page.contains(kRowScatterMarkup); }

// Returns `page` without the figures that draw rows.
inline std::string remove_row_scatters(std::string page) {
  constexpr std::string_view kEndTag = "</figure>";
  for (auto offset = page.find(kRowScatterMarkup); offset != std::string::npos;
       offset = page.find(kRowScatterMarkup, offset)) {
    const auto end = page.find(kEndTag, offset);
    offset = page.rfind("<figure>", offset);
    if (offset == std::string::npos || end == std::string::npos) break;
    page.erase(offset, end + kEndTag.size() - offset);
  }
  return page;
}

}  // namespace referee::audit
