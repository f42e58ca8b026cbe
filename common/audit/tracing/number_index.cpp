#include "audit/tracing/number_index.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

// Two correct programs agree on an estimate to about this much.
constexpr double kRelativeAgreement = 1e-6;
// An unlabelled match is rejected if kMaxOccupiedNeighbours of the adjacent values on both sides also occur.
constexpr int kNeighbourRadius = 10;
constexpr int kMaxOccupiedNeighbours = 8;

bool has_digit_at(std::string_view text, std::size_t cursor) {
  return cursor < text.size() && is_digit(text[cursor]);
}
bool has_char_at(std::string_view text, std::size_t cursor, char c) {
  return cursor < text.size() && text[cursor] == c;
}

std::size_t skip_digits(std::string_view text, std::size_t cursor) {
  while (has_digit_at(text, cursor)) ++cursor;
  return cursor;
}

std::size_t skip_number(std::string_view text, std::size_t start) {
  std::size_t cursor = skip_digits(text, start);
  if (has_char_at(text, cursor, '.') && has_digit_at(text, cursor + 1))
    cursor = skip_digits(text, cursor + 1);
  if (has_char_at(text, cursor, 'e') || has_char_at(text, cursor, 'E')) {
    const std::size_t digits =
        cursor + (has_char_at(text, cursor + 1, '-') || has_char_at(text, cursor + 1, '+') ? 2 : 1);
    if (has_digit_at(text, digits)) cursor = skip_digits(text, digits);
  }
  return cursor;
}

bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

// LaTeX and HTML tables have their own encodings of the minus sign.
bool ends_in_minus(std::string_view before) {
  if (before.ends_with('-')) return before.size() == 1 || !is_word_character(before[before.size() - 2]);
  constexpr std::array<std::string_view, 6> kMinus{"−", "–", "$-$", "&minus;", "&#45;", "&#8722;"};
  return std::ranges::any_of(kMinus, [&](auto minus) { return before.ends_with(minus); });
}

bool has_word(std::string_view line, std::string_view word) {
  for (auto cursor = line.find(word); !word.empty() && cursor != std::string_view::npos;
       cursor = line.find(word, cursor + 1)) {
    const auto end = cursor + word.size();
    if ((cursor == 0 || !is_word_character(line[cursor - 1])) &&
        (end == line.size() || !is_word_character(line[end])))
      return true;
  }
  return false;
}

// Whether a line of `text` starts with `label`, followed directly by a number.
bool has_labelled_value(std::string_view text, std::string_view label) {
  for (auto cursor = text.find(label); !label.empty() && cursor != std::string_view::npos;
       cursor = text.find(label, cursor + 1)) {
    const auto before = cursor == 0 ? std::string_view::npos : text.find_last_not_of(" \t\"|", cursor - 1);
    const auto after = text.find_first_not_of(" \t\"|:=,;&$-.", cursor + label.size());
    if ((before == std::string_view::npos || text[before] == '\n') && after > cursor + label.size() &&
        has_digit_at(text, after))
      return true;
  }
  return false;
}

}  // namespace

NumberIndex::NumberIndex(std::string name, std::string_view text) : name_(std::move(name)), text_(text) {
  index_numbers();
  for (auto& [last_digit, numbers] : by_last_digit_) std::ranges::stable_sort(numbers, {}, &Number::digits);
}

void NumberIndex::index_numbers() {
  for (std::size_t cursor = 0; cursor < text_.size();) {
    if (!is_digit(text_[cursor]) && (text_[cursor] != '.' || !has_digit_at(text_, cursor + 1))) {
      ++cursor;
      continue;
    }
    const std::size_t start = cursor;
    cursor = skip_number(text_, start);
    // Part of a name (x1) or of a version (2.28.1).
    if ((start > 0 && is_word_character(text_[start - 1])) ||
        (has_char_at(text_, cursor, '.') && has_digit_at(text_, cursor + 1)))
      continue;
    const bool is_negative = ends_in_minus(text_.substr(0, start));
    add_number(text_.substr(start, cursor - start), is_negative, start);

    // A comma may separate two numbers, mark thousands or mark decimals, so each reading is indexed.
    if (cursor != skip_digits(text_, start) || !has_char_at(text_, cursor, ',') ||
        (start > 0 && text_[start - 1] == ','))
      continue;
    std::size_t end = cursor;
    while (cursor - start <= 3 && has_char_at(text_, end, ',') && skip_digits(text_, end + 1) == end + 4)
      end += 4;
    if (end > cursor)
      add_number(replace_all(text_.substr(start, skip_number(text_, end - 3) - start), ",", ""), is_negative,
                 start);
    end = skip_digits(text_, cursor + 1);
    if (end > cursor + 1 && !has_char_at(text_, end, ',') && !has_char_at(text_, end, '.')) {
      add_number(replace_all(text_.substr(start, end - start), ",", "."), is_negative, start);
    }
  }
}

void NumberIndex::add_number(std::string_view number_text, bool is_negative, std::size_t offset) {
  const auto exponent = std::min(number_text.find_first_of("eE"), number_text.size());
  int last_digit = 0;
  if (exponent < number_text.size()) {
    const auto power = number_text.substr(exponent + (number_text[exponent + 1] == '+' ? 2 : 1));
    if (power.size() > 4) return;
    std::from_chars(power.data(), power.data() + power.size(), last_digit);
  }
  if (exponent > 100) return;
  double digits = 0;
  bool is_after_point = false;
  for (const char c : number_text.substr(0, exponent)) {
    if (c != '.') digits = (digits * 10) + (c - '0');
    if (is_after_point) --last_digit;
    is_after_point = is_after_point || c == '.';
  }
  if (std::abs(last_digit) < 300)
    by_last_digit_[last_digit].push_back({.digits = is_negative ? -digits : digits, .offset = offset});
}

std::string_view NumberIndex::get_context(std::size_t offset, std::size_t radius) const {
  const std::size_t first = offset - std::min(offset, radius);
  std::string_view context = text_.substr(first, offset - first + radius);
  context = context.substr(0, context.find('\n', offset - first));
  return context.substr(context.rfind('\n') + 1);
}

// For a number whose line does not contain `label`. With few digits it may be a timing, a step count or an
// R².
bool NumberIndex::is_likely_result(const Number& number, std::string_view label) const {
  const double magnitude = std::abs(number.digits);
  if (magnitude >= 1000) return true;
  if (has_labelled_value(text_, label)) return false;
  constexpr auto kResultWords =
      std::to_array<std::string_view>({"slope", "estimate", "coef", "beta", "effect", "intercept"});
  const std::string line = to_lower(get_context(number.offset, 200));
  return magnitude >= 100 || std::ranges::none_of(line, is_letter) || has_word(line, "b") ||
         std::ranges::any_of(kResultWords, [&](auto word) { return line.contains(word); });
}

std::optional<OutputMatch> NumberIndex::find_number(const NumberQuery& query) const {
  const int fourth_digit = query.value == 0
                               ? query.last_digit
                               : static_cast<int>(std::floor(std::log10(std::abs(query.value)))) - 3;
  for (const auto& [last_digit, numbers] : by_last_digit_) {
    // Many programs drop trailing zeros, so a shorter number counts if nothing else is missing from it.
    const double scaled = query.value / std::pow(10.0, last_digit);
    const bool is_exact =
        std::abs(scaled) >= 10 && std::abs(scaled - std::round(scaled)) < 1e-9 * std::abs(scaled);
    if (last_digit > std::max(query.last_digit, fourth_digit) && !is_exact) continue;
    const auto find_between = [sorted = std::span(numbers)](double low, double high) {
      return std::span(std::ranges::lower_bound(sorted, low, {}, &Number::digits),
                       std::ranges::upper_bound(sorted, high, {}, &Number::digits));
    };
    const double unit = std::pow(10.0, last_digit);
    const double centre = query.value / unit;
    const double radius = 0.5 + ((query.uncertainty + (kRelativeAgreement * std::abs(query.value))) / unit);
    const auto candidates = find_between(centre - radius, centre + radius);
    if (candidates.empty()) continue;

    auto candidate = std::ranges::find_if(candidates, [&](const Number& number) {
      return has_word(get_context(number.offset, 200), query.label);
    });
    if (candidate == candidates.end()) {
      int occupied_count = 0;
      for (int step = -kNeighbourRadius; step <= kNeighbourRadius; ++step) {
        const double neighbour = centre + (2 * radius * step);
        if (step != 0 && !find_between(neighbour - radius, neighbour + radius).empty()) ++occupied_count;
      }
      candidate = std::ranges::find_if(
          candidates, [&](const Number& number) { return is_likely_result(number, query.label); });
      if (occupied_count >= kMaxOccupiedNeighbours || candidate == candidates.end()) continue;
    }
    const auto line = std::ranges::count(text_.substr(0, candidate->offset), '\n') + 1;
    return OutputMatch{.file = name_,
                       .line = static_cast<std::uint64_t>(line),
                       .text = collapse_whitespace(get_context(candidate->offset, 60))};
  }
  return std::nullopt;
}

}  // namespace referee::audit
