#include "paper/extraction/table_cells.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

bool has_balanced_brackets(const GridCell& cell) {
  int depth = 0;
  for (const char symbol : cell.text) {
    depth += symbol == '(' || symbol == '[' ? 1 : 0;
    if ((symbol == ')' || symbol == ']') && --depth < 0) return false;
  }
  return depth == 0;
}

bool is_interval_pair(const Paper& paper, const CellNumber& first, const CellNumber& second) {
  const bool is_same_line = first.line == second.line && first.end <= second.start;
  if (first.bracket != second.bracket ||
      (is_same_line && paper[{first.end, second.start}].find_first_of(")]}") != std::string_view::npos))
    return false;
  if (!second.name.empty() && second.name != first.name) return false;
  if (second.link == NumberLink::none) return is_same_line && !first.bracket.empty();
  return second.link == NumberLink::range || second.link == NumberLink::list;
}

bool store_number(Statistic& result, Statistic::Text& member, const std::string& key,
                  const CellNumber& number) {
  const std::string value = get_number_value(number);
  if (member || value.empty()) return false;
  member = value;
  result.roles_by_offset[number.start] = key;
  if (number.defect) result.unknown_signs.push_back(key);
  return true;
}

bool store_bounds(Statistic& result, bool is_confidence_interval, const CellPart& part) {
  const std::string prefix = is_confidence_interval ? "ci" : "range";
  Statistic::Text& low = is_confidence_interval ? result.ci_low : result.range_low;
  Statistic::Text& high = is_confidence_interval ? result.ci_high : result.range_high;
  if (low || high) return false;
  const bool has_low =
      part.first->relation.empty() && store_number(result, low, prefix + "_low", *part.first);
  return (part.second->relation.empty() && store_number(result, high, prefix + "_high", *part.second)) ||
         has_low;
}

bool store_df(Statistic& result, const CellPart& part) {
  if (part.first->defect || part.get_last().defect) return false;
  if (!result.df) result.df.emplace();
  // `1,52` is two degrees of freedom, although it has the form of one number.
  for (const CellNumber* number : {part.first, part.second}) {
    if (number == nullptr) continue;
    result.roles_by_offset[number->start] = "df";
    if (result.test != Statistic::Test::f || part.second != nullptr || result.df->size() == 1) {
      result.df->push_back(number->value);
    } else {
      for (const std::string_view value : split(number->text, ',')) result.df->emplace_back(trim(value));
    }
  }
  return true;
}

bool store_bounded_number(Statistic& result, Quantity quantity, const CellNumber& number) {
  const bool is_p = quantity == Quantity::p;
  if (!store_number(result, is_p ? result.p : result.statistic, is_p ? "p" : "statistic", number))
    return false;
  (is_p ? result.p_relation : result.statistic_relation) = number.relation.empty() ? "=" : number.relation;
  return true;
}

bool store_exact_number(Statistic& result, Quantity quantity, const CellNumber& number) {
  switch (quantity) {
    case Quantity::std_error: return store_number(result, result.std_error, "std_error", number);
    case Quantity::sd: return store_number(result, result.sd, "sd", number);
    case Quantity::ci_low: return store_number(result, result.ci_low, "ci_low", number);
    case Quantity::ci_high: return store_number(result, result.ci_high, "ci_high", number);
    case Quantity::minimum: return store_number(result, result.range_low, "range_low", number);
    case Quantity::maximum: return store_number(result, result.range_high, "range_high", number);
    case Quantity::percent: return store_number(result, result.percent, "percent", number);
    case Quantity::count:
    case Quantity::n: {
      Statistic::Text& member = quantity == Quantity::n ? result.n : result.count;
      const auto count = parse_count_value(number.value);
      if (!count || !store_number(result, member, quantity == Quantity::n ? "n" : "count", number))
        return false;
      member = count;
      return true;
    }
    default:
      if (is_fit_statistic(quantity)) return store_number(result, result.r_squared, "r_squared", number);
      return is_primary(quantity) && store_number(result, result.estimate, "estimate", number);
  }
}

bool store_values(Statistic& result, Quantity quantity, const CellPart& part) {
  if (quantity == Quantity::df || quantity == Quantity::df2) return store_df(result, part);
  if (part.second != nullptr) {
    return (quantity == Quantity::interval || quantity == Quantity::range) &&
           store_bounds(result, quantity == Quantity::interval, part);
  }
  if (quantity == Quantity::p || quantity == Quantity::statistic || is_test_statistic(quantity))
    return store_bounded_number(result, quantity, *part.first);
  return part.first->relation.empty() && store_exact_number(result, quantity, *part.first);
}

}  // namespace

std::vector<CellPart> split_cell(const Paper& paper, const GridCell& cell) {
  std::vector<CellPart> parts;
  if (!has_balanced_brackets(cell)) return parts;
  for (const CellNumber& number : cell.numbers) {
    if (!parts.empty() && parts.back().second == nullptr &&
        is_interval_pair(paper, *parts.back().first, number)) {
      parts.back().second = &number;
    } else {
      parts.push_back({&number});
    }
  }
  return parts;
}

bool has_stray_number(const Paper& paper, std::span<const CellPart> parts) {
  constexpr std::size_t kMaxPrefixBytes = 8;
  return std::ranges::any_of(parts, [&](const CellPart& part) {
    const CellNumber& number = *part.first;
    if (!number.name.empty() || &part == parts.data() || (&part)[-1].second == nullptr) return false;
    // An unbracketed number on a line of its own may be a p-value.
    if (number.bracket.empty()) return number.relation.empty() && number.line == (&part)[-1].second->line;
    const std::string_view prefix =
        paper[{number.start - std::min(number.start, kMaxPrefixBytes), number.start}];
    const std::size_t offset = prefix.find_last_not_of(" <>=");
    return offset == std::string_view::npos || prefix[offset] != number.bracket[0];
  });
}

const CellNumber* find_primary_number(const GridCell& cell) {
  if (cell.numbers.empty() || !has_balanced_brackets(cell)) return nullptr;
  const CellNumber& number = cell.numbers[0];
  const bool starts_range =
      cell.numbers.size() > 1 && cell.numbers[1].bracket.empty() && cell.numbers[1].name.empty() &&
      (cell.numbers[1].link == NumberLink::range || cell.numbers[1].link == NumberLink::list);
  return number.bracket.empty() && number.name.empty() && number.defect != NumberDefect::malformed &&
                 !starts_range
             ? &number
             : nullptr;
}

std::string get_number_value(const CellNumber& number) {
  static const auto magnitude = Regex::compile_jit(kUnsignedNumberPattern);
  if (number.defect != NumberDefect::unknown_sign) return number.value;
  return normalize_number(magnitude.search(number.text).value_or(""));
}

std::optional<std::string> parse_count_value(const std::string& value) {
  const bool has_thousands_point = value.size() > 4 && value[value.size() - 4] == '.' && value[0] != '0';
  const std::string digits = has_thousands_point ? replace_all(value, ".", "") : value;
  return !digits.empty() && std::ranges::all_of(digits, is_digit) ? std::optional(digits) : std::nullopt;
}

std::size_t find_suffix_end(const Paper& paper, const CellNumber& number) {
  static const auto suffix = Regex::compile_jit(R"(^(?:%| ?[)\]}]| ?\^?(?:\*|†|‡))*+)");
  constexpr std::size_t kMaxSuffixBytes = 16;
  return number.end +
         suffix.match(std::string_view(paper.text).substr(number.end, kMaxSuffixBytes))[0].size();
}

std::string format_part(const Paper& paper, const CellPart& part) {
  const CellNumber& first = *part.first;
  const CellNumber& last = part.get_last();
  std::string text = first.text;
  if (part.second != nullptr) {
    const bool is_same_line = first.line == last.line && first.end <= last.start;
    text += is_same_line                     ? collapse_whitespace(paper[{first.end, last.start}])
            : last.link == NumberLink::range ? " to "
                                             : ", ";
    text += last.text;
  }
  if (last.is_percent) text += '%';
  if (first.bracket.empty()) return first.link == NumberLink::plus_minus ? "± " + text : text;
  return first.bracket + text + (first.bracket == "(" ? ")" : first.bracket == "[" ? "]" : "}");
}

bool store_part(Statistic& result, Quantity quantity, const CellPart& part) {
  if (!store_values(result, quantity, part)) return false;
  if (const std::string& stars = part.get_last().stars; !stars.empty() && !result.stars)
    result.stars = replace_all(replace_all(stars, " ", ""), "^", "");
  return true;
}

std::string get_bracket_field_name(Quantity quantity) {
  switch (quantity) {
    case Quantity::std_error: return "std_error";
    case Quantity::sd: return "sd";
    case Quantity::p: return "p";
    case Quantity::interval: return "interval";
    case Quantity::range: return "range";
    case Quantity::percent: return "percent";
    case Quantity::count: return "count";
    case Quantity::n: return "n";
    case Quantity::df: return "df";
    default: return "statistic";
  }
}

}  // namespace referee::paper
