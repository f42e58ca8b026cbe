#include "paper/extraction/prose_numbers.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

constexpr auto kCurrencySymbols = std::to_array<std::string_view>({"$", "£", "€"});

// How a word affects the number next to it.
enum class WordClass : std::uint8_t {
  other,
  reference,   // the following number is never a result: "Section 2.1"
  index,       // nor is a following integer: "page 214"
  label,       // nor is a following small integer: "Model 2"
  month,       // nor is a small integer on either side
  count_noun,  // the preceding number is a count even if it could be a year
};

// `word` may be capitalized or plural.
WordClass classify_word(std::string_view word) {
  static const auto classes = [] {
    constexpr auto kWordLists = std::to_array<std::string_view>(
        {"table tab figure fig section subsection sect sec equation eq eqn appendix appendices chapter "
         "theorem "
         "lemma proposition corollary assumption definition footnote version ver v release stata spss sas "
         "python "
         "matlab mplus doi arxiv issn isbn",
         "page pp p no vol volume issue ref reference per grant line box suite article",
         "column col row model study studies experiment hypothesis hypotheses panel note step wave day week "
         "month "
         "year grade type phase stage level group item specification visit round period time question "
         "condition "
         "example case axis class tier site part aim factor trial session block algorithm",
         "january february march april may june july august september october november december jan feb mar "
         "apr "
         "jun jul aug sep sept oct nov dec",
         "participant patient observation respondent individual subject people women men children adult "
         "student "
         "household firm plant"});
    std::unordered_map<std::string_view, WordClass> map;
    for (std::size_t i = 0; i < kWordLists.size(); ++i) {
      for (const std::string_view entry : split(kWordLists.at(i), ' '))
        map.emplace(entry, static_cast<WordClass>(i + 1));
    }
    return map;
  }();
  if (word == "R") return WordClass::reference;
  if (word.empty() || word == "vs" || word == "may") return WordClass::other;
  const std::string lower = to_lower(word);
  auto entry = classes.find(lower);
  if (entry == classes.end() && lower.ends_with('s'))
    entry = classes.find(std::string_view(lower).substr(0, lower.size() - 1));
  return entry == classes.end() ? WordClass::other : entry->second;
}

// An unsigned number with the text on each side of it.
struct NumberContext {
  std::string_view before, digits, after;

  [[nodiscard]] bool is_integer() const { return !digits.contains('.'); }
  [[nodiscard]] bool is_small_integer() const { return is_integer() && digits.size() <= 2; }
  [[nodiscard]] bool is_percent() const {
    return after.starts_with('%') || after.starts_with(" %") || after.starts_with(" percent") ||
           after.starts_with(" per cent");
  }
  [[nodiscard]] char get_previous(std::size_t distance = 1) const {
    return before.size() >= distance ? before[before.size() - distance] : '\n';
  }
  [[nodiscard]] char get_next(std::size_t index = 0) const {
    return index < after.size() ? after[index] : '\n';
  }

  // Returns the word before the number. An abbreviation's period, spaces and a parenthesis may intervene.
  [[nodiscard]] std::string_view get_previous_word() const {
    constexpr std::size_t kMaxWordBytes = 14;
    constexpr std::size_t kMaxAbbreviationBytes = 4;
    std::size_t end = get_previous() == '(' && digits.size() <= 4 && get_next() == ')' ? 2 : 1;
    while (end < 5 && is_space(get_previous(end))) ++end;
    const bool has_period = get_previous(end) == '.';
    if (has_period) ++end;
    std::size_t length = 0;
    while (length < kMaxWordBytes && is_letter(get_previous(end + length))) ++length;
    if (length == 0 || (has_period && length > kMaxAbbreviationBytes)) return {};
    return before.substr(before.size() + 1 - end - length, length);
  }
  [[nodiscard]] std::string_view get_next_word() const {
    std::size_t length = 0;
    while (is_letter(get_next(length + 1))) ++length;
    return is_space(get_next()) && length > 0 ? after.substr(1, length) : std::string_view();
  }
};

// Returns the length of the digits at the start of `text`, with their separators and exponent.
std::size_t measure_digits(std::string_view text) {
  static const auto exponent =
      Regex::compile_jit(R"(^(?:[eE][-+–]?\d{1,3}+| ?[×x*·] ?10(?:\^ ?[-–+]?| ?[-–]) ?\d{1,3}+)(?!\w))");
  const auto get_char = [&](std::size_t index) { return index < text.size() ? text[index] : '\n'; };
  std::size_t length = 0;
  bool has_point = false;
  for (;; ++length) {
    const char c = get_char(length);
    if (is_digit(c)) continue;
    const bool precedes_digit = is_digit(get_char(length + 1));
    const bool precedes_three_digits = precedes_digit && is_digit(get_char(length + 2)) &&
                                       is_digit(get_char(length + 3)) && !is_digit(get_char(length + 4));
    const bool is_point =
        c == '.' && (precedes_digit || (get_char(length + 1) == '.' && is_digit(get_char(length + 2))));
    const bool is_comma = c == ',' && !has_point && precedes_digit;
    const bool is_group_space = c == ' ' && !has_point && precedes_three_digits &&
                                get_char(length + 4) != '.' && text[0] != '0' &&
                                (length <= 3 || text[length - 4] == ' ');
    if (!is_point && !is_comma && !is_group_space) break;
    has_point = has_point || is_point;
  }
  const char next = get_char(length + (get_char(length) == ' ' ? 1 : 0));
  if (next != 'e' && next != 'E' && next != 'x' && next != '*' && (next & 0x80) == 0) return length;
  return length + exponent.search(text.substr(length, 20)).value_or("").size();
}

// Returns the length of the sign, and of any currency symbol after it, at the end of `before`.
std::size_t measure_sign(std::string_view before) {
  const std::size_t size = before.size();
  for (const std::string_view symbol : kCurrencySymbols) {
    if (before.ends_with(symbol)) before.remove_suffix(symbol.size());
  }
  if (before.ends_with("\uFFFD")) return size - before.size() + 3;
  const std::size_t length = before.ends_with('-')     ? 1
                             : before.ends_with("–")   ? 3
                             : before.ends_with(" - ") ? 2
                                                       : 0;
  if (length == 0) return 0;
  // A dash after an operand is a range or a subtraction.
  const std::size_t operand_end = before.size() - length - (length == 2 ? 1 : 0);
  const char previous = operand_end > 0 ? before[operand_end - 1] : '\n';
  const bool follows_operand = is_digit(previous) || std::string_view("%)]-").contains(previous) ||
                               (length == 2 ? is_space(previous) : is_letter(previous) && length == 3);
  return follows_operand ? 0 : size - before.size() + length;
}

// Returns whether the number is the upper bound of a range that repeats its unit, as in `0.5 min -28.4 min`.
bool ends_range_with_unit(const NumberContext& number) {
  constexpr std::size_t kMaxLowerBoundBytes = 40;
  static const auto lower_bound =
      Regex::compile_jit(R"((\d*\.?\d+)\s?((?:[a-zA-Z/]|°|µ|μ){1,12})\s(?:-|–)$)");
  std::size_t start = number.before.size() - std::min(number.before.size(), kMaxLowerBoundBytes);
  while (start < number.before.size() && (number.before[start] & 0x80) != 0) ++start;
  const RegexMatch match = lower_bound.match(number.before.substr(start));
  return match &&
         number.after.substr(!number.after.empty() && is_space(number.after[0]) ? 1 : 0)
             .starts_with(match[2]) &&
         parse_normalized_number(normalize_number(match[1])) <
             parse_normalized_number(normalize_number(number.digits));
}

std::string find_relation(std::string_view before) {
  if (before.ends_with(' ')) before.remove_suffix(1);
  for (const std::string_view relation : {"<=", ">=", "<", ">"}) {
    if (before.ends_with(relation)) return std::string(relation);
  }
  return {};
}

// Returns whether the text after a colon is a decimal or a percentage, as opposed to minutes or a page
// number.
bool starts_result(std::string_view text) {
  static const auto result = Regex::compile_jit(R"(^: ?\d++(?:\.\d|%))");
  return static_cast<bool>(result.match(text.substr(0, 12)));
}

// Returns whether the number is part of a name, a subscript, a superscript, an ordinal or a time.
bool is_identifier(const NumberContext& number) {
  const char previous = number.get_previous();
  const char operand = previous == '-' ? number.get_previous(2) : previous;
  if (operand == '^' || operand == '_' || operand == '\\' || operand == '#' ||
      number.before.ends_with("^\uFFFD"))
    return true;
  // Poppler sometimes drops the space between a word and a decimal.
  if (is_letter(operand))
    return number.is_integer() || !is_letter(number.get_previous(3)) || !is_letter(number.get_previous(2));
  if (!number.is_integer()) return false;
  // These are the first bytes of the Greek letters in UTF-8.
  const char lead_byte = number.get_previous(previous == '-' ? 3 : 2);
  if (lead_byte == '\xCE' || lead_byte == '\xCF') return true;
  const char next = number.get_next();
  return is_letter(next) || (next == '-' && is_letter(number.get_next(1))) ||
         (previous == '.' && is_letter(number.get_previous(2))) ||
         (next == ':' && is_digit(number.get_next(number.get_next(1) == ' ' ? 2 : 1)) &&
          !starts_result(number.after)) ||
         (next == '(' && !number.after.substr(0, 8).contains('%')) ||
         (previous == ':' && is_digit(number.get_previous(2)));
}

bool is_year(const NumberContext& number) {
  const std::string_view digits = number.digits;
  return digits.size() == 4 && std::ranges::all_of(digits, is_digit) && digits >= "1800" && digits < "2100" &&
         number.get_previous() != '$' && !number.before.ends_with("= ") &&
         classify_word(number.get_next_word()) != WordClass::count_noun;
}

// Returns whether the number opens a bracketed list of integers, as in `[3, 7–9]` or `(2)`.
bool starts_citation(const NumberContext& number) {
  static const auto remainder = Regex::compile_jit(R"(^(?:(?:[,;–-]|, )\s?\d{1,3})*+[\])])");
  const char bracket = number.get_previous();
  return (bracket == '[' ? number.is_integer() : bracket == '(' && number.is_small_integer()) &&
         remainder.match(number.after.substr(0, 80));
}

// Returns whether the number starts a heading, a list item or a footnote.
bool is_item_number(const NumberContext& number) {
  static const auto title = Regex::compile_jit(R"(^(?:[.)]\s|[ \t]{1,4}\p{Lu}))");
  std::size_t distance = 1;
  while (distance < 10 && (number.get_previous(distance) == ' ' || number.get_previous(distance) == '#'))
    ++distance;
  if (number.get_previous(distance) != '\n') return false;
  const char line_end = number.get_previous(distance + 1);
  return (line_end == '\n' || line_end == '.' || line_end == ':') && !number.digits.starts_with('0') &&
         !number.digits.starts_with('.') && std::min(number.digits.find('.'), number.digits.size()) <= 2 &&
         title.match(number.after.substr(0, 12));
}

// Returns whether the number is a confidence level or a significance level.
bool is_probability_level(const NumberContext& number) {
  static const auto level = Regex::compile_jit(
      R"((?i)^(?:\s?(?:%|percent|per\scent))?(?:(?:,|,?\s(?:and|or))\s[\d.]++\s?(?:%|percent)?)*+[\s-]{0,3}(?:(?:bias|boot|robust|wald|pointwise|simultaneous|bca|bayes|exact|profile)[^ \n]*\s)?)"
      R"((?:c\.?r?\.?[il]s?\b|confiden|credib|uncertainty|prediction\sint|interval|hp?di?\b|ui\b|levels?\b|significance|alpha))");
  static const auto legend = Regex::compile_jit(
      R"((?i)(?:[*†]\s?<?|significan(?:t|ce)\s(?:at|level)(?:\s(?:the|of))?|(?:α|alpha)\s?(?:=|(?:level\s)?of))\s?$)");
  std::string_view digits = number.digits;
  if (digits.starts_with("0.")) digits.remove_prefix(1);
  constexpr auto kFractions = std::to_array<std::string_view>({".1", ".10", ".05", ".01", ".001"});
  constexpr auto kPercentages = std::to_array<std::string_view>(
      {"1", "5", "10", "68", "80", "85", "89", "90", "95", "97.5", "99", "99.9"});
  const bool is_conventional = std::ranges::contains(kFractions, digits) ||
                               (number.is_percent() && std::ranges::contains(kPercentages, digits));
  return is_conventional &&
         (level.match(number.after.substr(0, 70)) ||
          legend.match(number.before.substr(number.before.size() - std::min(number.before.size(), 30UZ))));
}

// Returns whether the number is a constant in a formula, as in `T = 1`.
bool is_formula_constant(const NumberContext& number) {
  const char previous = number.get_previous(number.get_previous() == ' ' ? 2 : 1);
  return number.digits.size() == 1 && !number.is_percent() && (previous == '=' || previous == '+');
}

// Which separators make the next number part of the same list of references.
enum class ListSyntax : std::uint8_t { none, unspaced, spaced };

// Returns `nullopt` if the number may be a result. Otherwise returns how a list of such numbers continues.
std::optional<ListSyntax> classify_reference(const NumberContext& number) {
  if (is_identifier(number) || is_year(number)) return ListSyntax::unspaced;
  if (is_probability_level(number)) return ListSyntax::none;
  if (number.is_percent()) return std::nullopt;
  if (starts_citation(number)) return ListSyntax::spaced;
  const std::string_view word = number.get_previous_word();
  const WordClass word_class = classify_word(word);
  const bool is_small = number.is_small_integer();
  const bool is_fraction = number.digits.starts_with("0.") || number.digits.starts_with('.');
  if ((word_class == WordClass::reference && !is_fraction) ||
      (word_class == WordClass::index && number.is_integer()) ||
      (is_small && (word_class == WordClass::label || word_class == WordClass::month)))
    return word.ends_with('s') ? ListSyntax::spaced : ListSyntax::unspaced;
  if (number.before.ends_with("§") || number.before.ends_with("§ ") || is_item_number(number) ||
      is_formula_constant(number) || (is_small && classify_word(number.get_next_word()) == WordClass::month))
    return ListSyntax::none;
  return std::nullopt;
}

bool continues_reference_list(std::string_view gap, ListSyntax syntax) {
  constexpr auto kUnspaced =
      std::to_array<std::string_view>({",", "-", "–", "/", "(", "):", ": ", "-\n", "–\n"});
  constexpr auto kSpaced = std::to_array<std::string_view>(
      {", ", ",\n", " and ", "\nand ", " and\n", ", and ", " to ", " & ", " or "});
  return (syntax != ListSyntax::none && std::ranges::contains(kUnspaced, gap)) ||
         (syntax == ListSyntax::spaced && std::ranges::contains(kSpaced, gap));
}

// Returns the end of the URL, DOI, path or email address that contains `offset`, or 0 if there is none.
std::size_t find_address_end(std::string_view text, std::size_t offset) {
  constexpr std::size_t kMaxAddressBytes = 200;
  static const auto address =
      Regex::compile_jit(R"(://|www\.|(?i:doi)[.:]|\w@\w|10\.\d{4,5}/|[a-z]\.[a-z]{2,4}/)");
  std::size_t start = offset;
  std::size_t end = offset;
  while (start > 0 && offset - start < kMaxAddressBytes && !is_space(text[start - 1])) --start;
  while (end < text.size() && end - offset < kMaxAddressBytes && !is_space(text[end])) ++end;
  const std::string_view word = text.substr(start, end - start);
  return word.size() > 8 && word.find_first_of("/@:w") != std::string_view::npos && address.match(word) ? end
                                                                                                        : 0;
}

// Returns the number with its sign and relation, or `nullopt` if it is a version, a date or a list of
// indexes.
std::optional<ProseNumber> make_prose_number(const NumberContext& context) {
  std::size_t sign_length = measure_sign(context.before);
  if (sign_length > 0 && ends_range_with_unit(context)) sign_length = 0;
  const std::size_t offset = context.before.size();
  ProseNumber number{.span = {offset - sign_length, offset + context.digits.size()},
                     .relation = find_relation(context.before.substr(0, offset - sign_length))};
  if (starts_with_unknown_sign(context.before.substr(offset - sign_length)))
    number.defect = NumberDefect::unknown_sign;
  const auto point_count = std::ranges::count(context.digits, '.');
  const auto separator_count = point_count + std::ranges::count(context.digits, ',');
  if (separator_count > 1 && (point_count > 1 || has_decimal_comma(context.digits))) {
    if (sign_length == 0 && !context.digits.contains("..") && !context.before.ends_with("= "))
      return std::nullopt;
    number.defect = NumberDefect::malformed;
  }
  return number;
}

}  // namespace

std::vector<ProseNumber> find_prose_numbers(std::string_view text, TextSpan span) {
  std::vector<ProseNumber> numbers;
  ListSyntax list_syntax = ListSyntax::none;
  std::size_t previous_end = span.start;
  for (std::size_t offset = span.start; offset < span.end; ++offset) {
    if (!is_digit(text[offset])) continue;
    const bool has_leading_point =
        offset > 0 && text[offset - 1] == '.' &&
        (offset < 2 || !(is_letter(text[offset - 2]) || is_digit(text[offset - 2]) ||
                         std::string_view(".)]%").contains(text[offset - 2])));
    const std::size_t start = offset - (has_leading_point ? 1 : 0);
    const std::size_t end = start + measure_digits(text.substr(start));
    const NumberContext context{text.substr(0, start), text.substr(start, end - start), text.substr(end)};
    const bool is_list_item =
        start >= previous_end && !context.is_percent() &&
        (context.is_integer() || list_syntax == ListSyntax::spaced) &&
        continues_reference_list(text.substr(previous_end, start - previous_end), list_syntax);
    previous_end = std::max(end, find_address_end(text, start));
    offset = previous_end - 1;
    if (is_list_item || previous_end > end) continue;
    const auto reference = classify_reference(context);
    list_syntax = reference.value_or(ListSyntax::none);
    if (auto number = reference ? std::nullopt : make_prose_number(context))
      numbers.push_back(std::move(*number));
  }
  return numbers;
}

std::string normalize_prose_number(std::string_view printed, CommaRole comma_role) {
  if (starts_with_unknown_sign(printed)) printed.remove_prefix(3);
  for (const std::string_view symbol : kCurrencySymbols) {
    if (printed.contains(symbol)) return normalize_number(replace_all(printed, symbol, ""), comma_role);
  }
  return normalize_number(printed, comma_role);
}

}  // namespace referee::paper
