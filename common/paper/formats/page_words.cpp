#include "paper/formats/page_words.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

// Returns the distance from `previous` to `word`, as a multiple of the smaller one's height.
double measure_word_gap(const PageWord& previous, const PageWord& word) {
  return (word.box.left - previous.box.right) /
         std::max(std::min(get_height(previous.box), get_height(word.box)), 1.0);
}

bool is_capital_letter(char c) { return c >= 'A' && c <= 'Z'; }

// Returns how many of the first `words` are the characters of one letter-spaced word or number; 1 if none
// are.
std::size_t count_spaced_characters(std::span<const PageWord> words) {
  constexpr std::size_t kMaxWordLength = 30;
  static const auto decimal = Regex::compile_jit(R"(^\d*\.\d+$)");
  if (words.size() < 3 || words[1].text.size() > 1) return 1;
  const double spacing = measure_word_gap(words[0], words[1]);
  if (spacing > 0.4) return 1;
  const bool is_alphabetic = words[0].text.size() == 1 && is_letter(words[0].text[0]);
  std::string text = words[0].text;
  std::size_t count = 1;
  for (; count < std::min(words.size(), kMaxWordLength); ++count) {
    const PageWord& word = words[count];
    const char c = word.text[0];
    if (word.text.size() > 1 || (is_alphabetic ? !is_letter(c) : !is_digit(c) && c != '.') ||
        std::abs(measure_word_gap(words[count - 1], word) - spacing) > 0.12 ||
        std::abs(word.box.bottom - words[0].box.bottom) > 0.1 * get_height(word.box))
      break;
    text += c;
  }
  const bool is_word = is_alphabetic ? count >= 4 : count >= 3 && spacing < 0.3 && decimal.search(text);
  return is_word ? count : 1;
}

// Unlike a subscript, small capitals do not extend below their initial.
bool are_small_capitals(const PageWord& initial, const PageWord& word) {
  if (initial.text.size() > 1 || !is_capital_letter(initial.text[0]) || word.text.size() < 2 ||
      !is_capital_letter(word.text[0]) || !is_capital_letter(word.text[1]))
    return false;
  const double height = get_height(initial.box);
  const double rise = (initial.box.bottom - word.box.bottom) / height;
  return get_height(word.box) < 0.92 * height && rise > -0.01 && rise < 0.15 &&
         measure_word_gap(initial, word) < 0.25;
}

// Returns whether `sign` is the sign of `number`, and not a subtraction, a range or an empty cell. `previous`
// is the word before `sign` on its line, or null.
bool is_detached_sign(const PageWord* previous, const PageWord& sign, const PageWord& number) {
  static const auto sign_pattern =
      Regex::compile_jit(R"(^([(\[]?)(?:([−⫺])|([\x01-\x08\x0E-\x1F\uFFFD])|[-–])$)");
  static const auto number_start = Regex::compile_jit(R"(^(?:(\d*\.\d)|\d))");
  static const auto operand_start = Regex::compile_jit(R"((?:[=<>≤≥(\[,;:⫽]|^([a-z]{2,}))$)");
  if (sign.text.size() > 4 || (!is_digit(number.text[0]) && number.text[0] != '.')) return false;
  const RegexMatch sign_match = sign_pattern.match(sign.text);
  const RegexMatch number_match = number_start.match(number.text);
  const double gap = measure_word_gap(sign, number);
  if (!sign_match || !number_match || gap > 0.6 ||
      std::abs(sign.box.top - number.box.top) > 0.4 * get_height(number.box))
    return false;
  const bool is_minus = sign_match.has_group(2);
  const bool is_decimal = number_match.has_group(1);
  if (!sign_match[1].empty()) return true;
  if (previous == nullptr) return is_minus || gap < 0.12 || (sign_match.has_group(3) && is_decimal);
  if (measure_word_gap(*previous, sign) > std::max(1.5 * gap, gap + 0.2)) return true;
  const RegexMatch context = operand_start.match(previous->text);
  return context && (context.has_group(1) ? is_minus && is_decimal : is_minus || is_decimal);
}

}  // namespace

void join_word_fragments(PageLine& line) {
  std::vector<PageWord> joined;
  joined.reserve(line.words.size());
  for (std::span words = line.words; !words.empty();) {
    std::size_t count = count_spaced_characters(words);
    const bool is_sign =
        words.size() > 1 && is_detached_sign(joined.empty() ? nullptr : &joined.back(), words[0], words[1]);
    if (is_sign) count = 1 + count_spaced_characters(words.subspan(1));
    if (words.size() > 1 && are_small_capitals(words[0], words[1])) count = 2;
    PageWord& word = joined.emplace_back(std::move(words[0]));
    if (is_sign) word.box = {word.box.left, words[1].box.top, word.box.right, words[1].box.bottom};
    for (const PageWord& fragment : words.subspan(1, count - 1)) {
      word.text += fragment.text;
      word.box.right = fragment.box.right;
    }
    words = words.subspan(count);
  }
  line.words = std::move(joined);
}

}  // namespace referee::paper
