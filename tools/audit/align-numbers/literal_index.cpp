#include "literal_index.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "languages/scripts/script.hpp"

namespace referee::audit {

LiteralIndex::LiteralIndex(const Tree& source, const Run& run) {
  static const auto literal = Regex::compile_jit(
      R"((?<![\w.])(?:\d{0,30}\.\d{1,30}|\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,30})(?:[eE][-+]?\d{1,2})?)");
  const languages::RunPolicy policy = languages::RunPolicy::load_default();
  for (const languages::Script& script : languages::read_scripts(policy, source)) {
    if (!std::ranges::contains(run.read_files, script.path, &paper::Document::name)) continue;
    const auto add_literal = [&](std::string_view text) {
      script_indexes_.emplace(paper::parse_printed_number(text, true).value, script_paths_.size());
    };
    for (const RegexMatch& match : literal.find_all(script.code)) {
      add_literal(match[0]);
      // A comma may also separate two arguments.
      for (const std::string_view part : split(match[0], ',')) add_literal(part);
    }
    script_paths_.push_back(script.path);
  }
}

std::optional<std::string> LiteralIndex::find_script(const paper::PrintedNumber& printed) const {
  constexpr long double kMinInteger = 10;
  const paper::PrintedNumber magnitude{.value = std::abs(printed.value), .last_digit = printed.last_digit};
  const bool is_small_integer =
      magnitude.value < kMinInteger && magnitude.value == std::trunc(magnitude.value);
  if (printed.relation != paper::PrintedNumber::Relation::equal || is_small_integer) return std::nullopt;
  const auto [low, high] = magnitude.get_range(paper::Rounding::nearest);
  std::vector<std::pair<long double, long double>> ranges{{low, high}};
  // A script may print a literal as a percentage or as a ratio.
  if (printed.last_digit < 0 && magnitude.value >= 100 * std::pow(10.0L, printed.last_digit)) {
    ranges.emplace_back(low / 100, high / 100);
    ranges.emplace_back(std::minmax({std::abs(std::log(low)), std::abs(std::log(high))}));
  }
  for (const auto& [range_low, range_high] : ranges) {
    const auto found = script_indexes_.lower_bound(range_low);
    if (found != script_indexes_.end() && found->first <= range_high) return script_paths_[found->second];
  }
  return std::nullopt;
}

}  // namespace referee::audit
