#include "paper/formats/readers.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {

void add_gap(Paper& paper, const std::string& description) {
  auto& gaps = paper.summary.gaps;
  if (gaps.size() < 100 && !std::ranges::contains(gaps, description)) gaps.push_back(description);
}

std::size_t parse_count(std::string_view text) {
  text.remove_prefix(static_cast<std::size_t>(std::ranges::find_if(text, is_digit) - text.begin()));
  std::uint32_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count;
}

double parse_length_in_ems(std::string_view text) {
  static const Regex length(R"((-?\d{0,4}\.?\d{1,6}) *(em|ex|pt|px|mm|cm|in))");
  static const std::map<std::string_view, double> ems_per_unit{
      {"em", 1}, {"ex", 0.43}, {"pt", 0.1}, {"px", 0.075}, {"mm", 0.28}, {"cm", 2.8}, {"in", 7.2}};
  const RegexMatch match = length.match(text);
  return match ? std::strtod(std::string(match[1]).c_str(), nullptr) * ems_per_unit.at(match[2]) : 0;
}

}  // namespace referee::paper
