#pragma once

#include "../support.hpp"
#include "core/base/text.hpp"
#include "paper/extraction/scan.hpp"
#include "paper/formats/read_paper.hpp"

namespace referee {

inline paper::Paper make_paper(std::string_view text, const std::string& name) {
  return paper::read_paper(name, text, [](const std::string& /*path*/) { return std::nullopt; });
}

// Returns each result's test, its numbers and a symbol: + for consistent, - for inconsistent, ? for not
// checked.
inline std::string scan_to_string(std::string_view text, const std::string& name = "paper.txt") {
  std::vector<std::string> lines;
  paper::Paper paper = make_paper(text, name);
  for (const auto& result : paper::scan_paper(paper).results) {
    std::string line(get_enum_name(result.test));
    for (const auto& part : result.df.value_or(std::vector<std::string>())) line += " " + part;
    for (const auto& number : {result.estimate, result.std_error, result.sd, result.ci_low, result.ci_high,
                               result.statistic, result.p, result.r_squared})
      line += number ? " " + *number : "";
    lines.push_back(line + (!result.consistent ? " ?" : result.consistent == true ? " +" : " -"));
  }
  return join(lines, "; ");
}

inline void expect_scan_results(std::initializer_list<std::pair<std::string_view, std::string_view>> cases,
                                const std::string& name = "paper.txt") {
  for (const auto& [text, expected] : cases) EXPECT_EQ(scan_to_string(text, name), expected) << text;
}

}  // namespace referee
