#include "paper/tables/parse_cell.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::paper {
namespace {

constexpr std::string_view kUnknownGlyph = "\uFFFD";
constexpr std::size_t kMaxCellBytes = 400;

std::size_t count_leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

bool starts_with_number(std::string_view text) {
  for (const std::string_view currency : {"$", "€", "£"}) {
    if (text.starts_with(currency)) text.remove_prefix(currency.size());
  }
  const std::size_t offset = text.find_first_not_of('.');
  return offset < 3 && offset < text.size() && is_digit(text[offset]);
}

// Returns the length of the first of `prefixes` that `text` starts with, or 0.
std::size_t measure_prefix(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  const auto* prefix =
      std::ranges::find_if(prefixes, [&](std::string_view candidate) { return text.starts_with(candidate); });
  return prefix == prefixes.end() ? 0 : prefix->size();
}

// Returns the length of the exponent at the start of `text`, as in `e-05` or ` × 10^-3`, or 0.
std::size_t measure_exponent(std::string_view text) {
  std::size_t length = measure_prefix(text, {"e", "E"});
  if (length == 0) {
    length = measure_prefix(text, {" "});
    const std::size_t times_length = measure_prefix(text.substr(length), {"×", "x", "*", "·"});
    length += times_length;
    const std::size_t base_length = measure_prefix(text.substr(length), {"10", " 10"});
    length += base_length;
    if (times_length == 0 || base_length == 0 || measure_prefix(text.substr(length), {"^", "-", "–"}) == 0)
      return 0;
    length += measure_prefix(text.substr(length), {"^"});
  }
  length += measure_prefix(text.substr(length), {"-", "–", "+"});
  const std::size_t digit_count = count_leading_digits(text.substr(length));
  return digit_count == 0 || digit_count > 3 ? 0 : length + digit_count;
}

// Returns whether `word` makes the percentage before it a confidence level.
bool is_interval_name(std::string_view word) {
  const std::string name = to_lower(word);
  return name.starts_with("conf") || name.starts_with("cred") ||
         std::ranges::contains(std::array{"ci", "cis", "c.i.", "cri", "ui", "hdi", "hpd"}, name);
}

class CellParser {
 public:
  CellParser(std::string_view text, CommaRole comma_role) : text_(text), comma_role_(comma_role) {}

  void parse_line(TextSpan span) {
    remaining_ = text_.substr(span.start, span.end - span.start);
    is_after_space_ = true;
    while (!remaining_.empty()) {
      if (is_space(remaining_[0])) {
        remaining_.remove_prefix(1);
        is_after_space_ = true;
        continue;
      }
      if (!parse_signed_number() && !parse_suffix() && !parse_punctuation()) parse_word();
      is_after_space_ = false;
    }
    ++line_;
  }

  ParsedCell finish() && {
    const bool has_measurement = std::ranges::any_of(cell_.numbers, [](const CellNumber& number) {
      return number.text.find_first_of(".,") != std::string::npos || !number.stars.empty();
    });
    const bool is_text = has_measurement ? cell_.word_count > std::max(cell_.numbers.size(), 2UZ)
                                         : cell_.word_count > 1 || cell_.starts_with_word;
    if (is_text || is_legend_) cell_.numbers.clear();
    cell_.is_incomplete = !cell_.numbers.empty() && (!bracket_.empty() || link_ != NumberLink::none);
    return std::move(cell_);
  }

 private:
  [[nodiscard]] std::size_t get_offset() const {
    return static_cast<std::size_t>(remaining_.data() - text_.data());
  }

  std::string_view consume_bytes(std::size_t length) {
    const std::string_view consumed = remaining_.substr(0, length);
    remaining_.remove_prefix(consumed.size());
    return consumed;
  }

  // Returns whether a dash before `following` separates the ends of a range, and is not a minus sign.
  [[nodiscard]] bool is_range_dash(std::string_view following) const {
    if (!is_after_number_ || link_ != NumberLink::none || cell_.numbers.back().line != line_) return false;
    if (!is_after_space_ || following.starts_with(' ')) return true;
    // In `(1.09 –1.88)`, a negative upper end would be below the lower end.
    const double lower = parse_normalized_number(cell_.numbers.back().value);
    const double upper = parse_normalized_number(std::string(following.substr(0, 20)));
    return !bracket_.empty() && lower >= 0 && -upper < lower && lower <= upper;
  }

  bool parse_signed_number() {
    std::size_t sign_length = measure_prefix(remaining_, {"-", "–", "—"});
    const bool is_negative = sign_length > 0;
    if (is_negative && is_range_dash(remaining_.substr(sign_length))) {
      consume_bytes(sign_length);
      link_ = NumberLink::range;
      return true;
    }
    // Markdown writes an en dash as two hyphens.
    if (remaining_.starts_with("--")) sign_length = 2;
    if (!is_negative) sign_length = measure_prefix(remaining_, {kUnknownGlyph, "!", "#"});
    const bool has_unknown_sign = !is_negative && sign_length > 0;
    if (remaining_.starts_with('+')) sign_length = 1;
    const std::size_t digits_offset = remaining_.find_first_not_of(' ', sign_length);
    if (digits_offset == std::string_view::npos || !starts_with_number(remaining_.substr(digits_offset)))
      return false;

    const std::string_view original = remaining_;
    CellNumber number{.start = get_offset(), .relation = relation_, .bracket = bracket_, .link = link_};
    consume_bytes(digits_offset);
    consume_bytes(measure_prefix(remaining_, {"$", "€", "£"}));
    parse_magnitude(number);
    // An integer that is followed by letters is a word, such as 2SLS or 3rd.
    if (!number.value.contains('.') && remaining_.size() > 1 && is_letter(remaining_[0]) &&
        is_letter(remaining_[1]) && !remaining_.starts_with("to")) {
      remaining_ = original;
      return false;
    }
    number.end = get_offset();
    number.text = relation_ + std::string(text_.substr(number.start, number.end - number.start));
    if (is_negative) number.value.insert(0, "-");
    if (has_unknown_sign && !number.defect) number.defect = NumberDefect::unknown_sign;
    if (number.defect) number.value.clear();
    add_number(std::move(number));
    return true;
  }

  void add_number(CellNumber number) {
    number.line = line_;
    if (!word_.empty() && (has_equals_sign_ || !relation_.empty())) {
      --cell_.word_count;
      cell_.starts_with_word = cell_.starts_with_word && cell_.word_count > 0;
    }
    number.name = std::exchange(word_, {});
    cell_.numbers.push_back(std::move(number));
    relation_.clear();
    link_ = NumberLink::none;
    has_equals_sign_ = false;
    is_after_number_ = true;
  }

  void parse_magnitude(CellNumber& number) {
    const bool has_decimal_commas = comma_role_ == CommaRole::decimals;
    number.value = consume_bytes(count_leading_digits(remaining_));
    const std::string_view group_separators = has_decimal_commas ? ". '" : ", '";
    const bool may_be_grouped = !number.value.empty() && number.value.size() <= 3 && number.value[0] != '0';
    while (may_be_grouped && !remaining_.empty() && group_separators.contains(remaining_[0]) &&
           count_leading_digits(remaining_.substr(1)) == 3)
      number.value += consume_bytes(4).substr(1);
    const bool has_separator =
        remaining_.starts_with('.') || (has_decimal_commas && remaining_.starts_with(','));
    if (const std::size_t count = has_separator ? count_leading_digits(remaining_.substr(1)) : 0; count > 0)
      number.value += "." + std::string(consume_bytes(count + 1).substr(1));
    if (remaining_.starts_with('.') && starts_with_number(remaining_)) {
      consume_bytes(remaining_.find_first_not_of("0123456789."));
      number.defect = NumberDefect::malformed;
    }
    if (const std::size_t length = measure_exponent(remaining_); length > 0)
      number.value += normalize_number(consume_bytes(length));
  }

  // Parses a significance symbol, a percent sign or a footnote mark.
  bool parse_suffix() {
    const bool is_superscript = remaining_.starts_with('^');
    const std::size_t prefix_length = is_superscript ? 1 : 0;
    const std::string_view rest = remaining_.substr(prefix_length);
    std::size_t symbol_length = measure_prefix(rest, {"*", "†", "‡", "§", kUnknownGlyph});
    if (rest.starts_with('+') && !rest.starts_with("+/-") && !rest.starts_with("+-")) symbol_length = 1;
    if (symbol_length > 0) {
      const std::string_view symbol = consume_bytes(prefix_length + symbol_length).substr(prefix_length);
      if (!cell_.numbers.empty()) cell_.numbers.back().stars += symbol;
      is_legend_ = is_legend_ || (cell_.numbers.empty() && symbol != kUnknownGlyph &&
                                  remaining_.find_first_of("<=") != std::string_view::npos);
      return true;
    }
    if (is_superscript) {
      consume_bytes(remaining_.find_first_of(" ()[]*;", 1));
      return true;
    }
    if (!remaining_.starts_with('%')) return false;
    consume_bytes(1);
    if (is_after_number_) cell_.numbers.back().is_percent = true;
    return true;
  }

  bool parse_punctuation() {
    static constexpr std::array<std::pair<std::string_view, NumberLink>, 7> kLinks{
        {{"±", NumberLink::plus_minus},
         {"+/-", NumberLink::plus_minus},
         {"+-", NumberLink::plus_minus},
         {",", NumberLink::list},
         {";", NumberLink::list},
         {"/", NumberLink::slash},
         {"~", NumberLink::range}}};
    for (const auto& [separator, link] : kLinks) {
      if (!remaining_.starts_with(separator)) continue;
      consume_bytes(separator.size());
      if (!cell_.numbers.empty()) link_ = link;
      word_.clear();
      return true;
    }
    if (const std::size_t length = measure_prefix(remaining_, {"<=", ">=", "<", ">"}); length > 0) {
      relation_ = consume_bytes(length);
      is_after_number_ = false;
      return true;
    }
    const char symbol = remaining_[0];
    if (std::string_view("([{").contains(symbol)) {
      bracket_ = symbol;
      link_ = NumberLink::none;
      word_.clear();
    } else if (std::string_view(")]}").contains(symbol)) {
      bracket_.clear();
      link_ = NumberLink::none;
      word_.clear();
    } else if (symbol == '=' || symbol == ':') {
      has_equals_sign_ = true;
    } else if (const std::size_t length = measure_prefix(remaining_, {"–", "—", "€", "£", "…"}); length > 0) {
      consume_bytes(length - 1);
    } else if (is_letter(symbol) || is_digit(symbol) || (symbol & 0x80) != 0) {
      return false;
    }
    consume_bytes(1);
    is_after_number_ = false;
    return true;
  }

  void parse_word() {
    std::size_t length = std::min(remaining_.find_first_of(" \t\n()[]{}<>=:;,*", 1), remaining_.size());
    if (remaining_.starts_with("to") && is_after_number_ && (length == 2 || !is_letter(remaining_[2])))
      length = 2;
    const bool is_footnote_mark = length == 1 && !is_after_space_ && is_after_number_;
    const std::string_view word = consume_bytes(length);
    if (is_after_number_ && cell_.numbers.back().is_percent && is_interval_name(word)) {
      cell_.numbers.pop_back();
      is_after_number_ = false;
      ++cell_.word_count;
    } else if (word == "to" && is_after_number_) {
      link_ = NumberLink::range;
    } else if (!is_footnote_mark) {
      word_ = word;
      cell_.starts_with_word = cell_.starts_with_word || cell_.numbers.empty();
      ++cell_.word_count;
      is_after_number_ = false;
    }
  }

  std::string_view text_;
  CommaRole comma_role_;
  std::string_view remaining_;
  ParsedCell cell_;
  std::size_t line_ = 0;
  std::string bracket_, relation_, word_;  // these and `link_` apply to the next number
  NumberLink link_ = NumberLink::none;
  bool has_equals_sign_ = false;
  bool is_after_space_ = true;
  bool is_after_number_ = false;
  bool is_legend_ = false;
};

}  // namespace

ParsedCell parse_cell(std::string_view text, std::span<const TextSpan> lines, CommaRole comma_role) {
  CellParser parser(text, comma_role);
  for (const TextSpan line : lines) {
    if (line.end - line.start > kMaxCellBytes) return {.word_count = kMaxCellBytes};
    parser.parse_line(line);
  }
  return std::move(parser).finish();
}

CommaRole infer_comma_role(std::string_view text, std::span<const TextSpan> spans) {
  std::ptrdiff_t comma_excess = 0;
  for (const TextSpan span : spans) {
    const std::string_view cell = text.substr(span.start, span.end - span.start);
    const std::size_t offset = cell.find_first_of(".,");
    if (offset == std::string_view::npos || offset + 1 == cell.size() || !is_digit(cell[offset + 1]))
      continue;
    // A separator before three digits may mark thousands in either convention, unless it follows a lone zero.
    const bool follows_zero = offset == 0 || !is_digit(cell[offset - 1]) ||
                              (cell[offset - 1] == '0' && (offset == 1 || !is_digit(cell[offset - 2])));
    if (follows_zero || count_leading_digits(cell.substr(offset + 1)) != 3)
      comma_excess += cell[offset] == ',' ? 1 : -2;
  }
  return comma_excess > 0 ? CommaRole::decimals : CommaRole::thousands;
}

}  // namespace referee::paper
