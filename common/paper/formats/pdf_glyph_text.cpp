#include "paper/formats/pdf_glyph_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>
#include <span>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/paper.hpp"

namespace referee::paper {
namespace {

constexpr double kOriginTolerance = 0.1;  // in points
// Bounds each search among the glyphs or marks near one position, so that time is linear in the page's size.
constexpr std::size_t kMaxNearbyCandidates = 256;

OutlinePoint rotate_point(OutlinePoint point, int quarter_turns) {
  const BoundingBox box = rotate_to_upright({point.x, point.y, point.x, point.y}, quarter_turns);
  return {box.left, box.top};
}

std::vector<std::string_view> split_code_points(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    const std::string_view remainder = text;
    take_code_point(text);
    characters.push_back(remainder.substr(0, remainder.size() - text.size()));
  }
  return characters;
}

bool is_unmapped_character(std::string_view character) {
  const std::int32_t code_point = take_code_point(character);
  return code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0) ||
         (code_point >= 0xE000 && code_point <= 0xF8FF) || code_point == 0xFFFD;
}

// Returns whether `character` is a correct encoding of a glyph that has the shape of `sign`.
bool is_encoding_of_sign(std::string_view character, std::string_view sign) {
  static const std::map<std::string_view, std::string_view> similar_characters{
      {"−", "–—―‾¯"}, {"×", "xXχ✕✗"}, {"+", "†"}, {"=", "≈≃"}, {"<", "‹〈⟨≺"}, {">", "›〉⟩≻"}, {"*", "★☆✱"}};
  if (normalize_text(character) == normalize_text(sign)) return true;
  // Brackets and narrow letters resemble parentheses.
  if (sign == "(" || sign == ")")
    return !is_unmapped_character(character) && character != "ð" && character != "Þ";
  const auto entry = similar_characters.find(sign);
  return entry != similar_characters.end() && entry->second.contains(character);
}

// A sign that is drawn on the page and is in no word.
struct UnmappedMark {
  BoundingBox box;  // upright
  std::string_view sign;
};

// Corrects the words of one direction, in coordinates in which they are upright.
class SignCorrector {
 public:
  SignCorrector(const PageDrawing& drawing, std::uint8_t quarter_turns, SignCorrections& corrections)
      : drawing_(drawing),
        quarter_turns_(quarter_turns),
        corrections_(corrections),
        is_in_word_(drawing.glyphs.size()) {
    for (std::size_t i = 0; i < drawing.glyphs.size(); ++i) glyph_indexes_by_x_.emplace(get_origin(i).x, i);
  }

  void correct_word(PageWord& word) {
    const auto [first, end] = find_glyph_range(rotate_to_upright(word.box, quarter_turns_));
    for (std::size_t i = first; i < end; ++i) is_in_word_[i] = true;
    const std::vector<std::string_view> characters = split_code_points(word.text);
    if (characters.size() != end - first) return mark_unknown_sign(word);
    std::string text;
    bool has_bitmap = false;
    for (std::size_t i = 0; i < characters.size(); ++i) {
      has_bitmap = has_bitmap || !drawing_.outlines[drawing_.glyphs[first + i].outline_index];
      const std::string_view corrected = correct_character(characters[i], first + i);
      if (corrected != characters[i])
        (is_digit(characters[i][0]) ? corrections_.has_undetectable : corrections_.has_symbols) = true;
      text += corrected;
    }
    word.text = std::move(text);
    if (has_bitmap) mark_unknown_sign(word);
  }

  // Must be called after `correct_word` has been called for every word.
  void collect_unmapped_marks() {
    for (std::size_t i = 0; i < drawing_.glyphs.size(); ++i) {
      const std::string_view sign = is_in_word_[i] ? "" : classify_drawn_glyph(i);
      if (sign.empty() || sign == "*" || sign == ")") continue;
      const BoundingBox bounds = compute_outline_bounds(get_upright_outline(i));
      const auto [x, y] = get_origin(i);
      marks_by_right_edge_.emplace(
          x + bounds.right,
          UnmappedMark{{x + bounds.left, y + bounds.top, x + bounds.right, y + bounds.bottom}, sign});
    }
    for (const BoundingBox& rule : drawing_.rules) {
      const BoundingBox box = rotate_to_upright(rule, quarter_turns_);
      if (get_width(box) > get_height(box)) marks_by_right_edge_.emplace(box.right, UnmappedMark{box, "−"});
    }
  }

  // Returns a word for the mark that directly precedes `word`, if there is one and it does not overlap
  // `previous`.
  std::optional<PageWord> take_preceding_mark(const PageWord& word, const PageWord* previous) {
    const BoundingBox box = rotate_to_upright(word.box, quarter_turns_);
    const double height = get_height(box);
    auto entry = marks_by_right_edge_.lower_bound(box.left - (0.6 * height));
    for (std::size_t count = 0; count < kMaxNearbyCandidates && entry != marks_by_right_edge_.end() &&
                                entry->first < box.left + (0.05 * height);
         ++count, ++entry) {
      const auto [mark, sign] = entry->second;
      const double depth = (((mark.top + mark.bottom) / 2) - box.top) / height;
      if (depth < 0.35 || depth > 0.68 || get_width(mark) < 0.22 * height || get_width(mark) > 1.1 * height)
        continue;
      if (previous != nullptr) {
        const BoundingBox other = rotate_to_upright(previous->box, quarter_turns_);
        if (other.right > mark.left + 0.5 && other.left < mark.right && other.top < mark.top &&
            other.bottom > mark.bottom)
          continue;
      }
      marks_by_right_edge_.erase(entry);
      corrections_.has_undetectable = true;
      return PageWord{std::string(sign),
                      rotate_to_page({mark.left, box.top, mark.right, box.bottom}, quarter_turns_),
                      quarter_turns_};
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] OutlinePoint get_origin(std::size_t glyph_index) const {
    return rotate_point(drawing_.glyphs[glyph_index].origin, quarter_turns_);
  }

  [[nodiscard]] Outline get_upright_outline(std::size_t glyph_index) const {
    Outline outline = drawing_.outlines[drawing_.glyphs[glyph_index].outline_index].value_or(Outline{});
    for (OutlinePoint& point : std::views::join(outline)) point = rotate_point(point, quarter_turns_);
    return outline;
  }

  std::string_view classify_drawn_glyph(std::size_t glyph_index) {
    const auto [entry, is_new] = signs_by_outline_.try_emplace(drawing_.glyphs[glyph_index].outline_index);
    if (is_new) entry->second = classify_glyph(get_upright_outline(glyph_index));
    return entry->second;
  }

  [[nodiscard]] bool is_blank_glyph(std::size_t glyph_index) const {
    const auto& outline = drawing_.outlines[drawing_.glyphs[glyph_index].outline_index];
    return outline && outline->empty();
  }

  // Returns the half-open range of the glyphs of the word with `box`. The box of a symbol may extend over the
  // next line, so the range starts at the topmost candidate. Of two at one position, the first is a
  // zero-width space.
  [[nodiscard]] std::pair<std::size_t, std::size_t> find_glyph_range(const BoundingBox& box) const {
    std::optional<std::size_t> first;
    auto entry = glyph_indexes_by_x_.lower_bound(box.left - kOriginTolerance);
    for (std::size_t count = 0; count < kMaxNearbyCandidates && entry != glyph_indexes_by_x_.end() &&
                                entry->first < box.left + kOriginTolerance;
         ++count, ++entry) {
      const double y = get_origin(entry->second).y;
      if (y < box.top + (0.25 * get_height(box)) || y > box.bottom + kOriginTolerance) continue;
      if (!first || y < get_origin(*first).y - 0.5 ||
          (y < get_origin(*first).y + 0.5 && is_blank_glyph(*first)))
        first = entry->second;
    }
    if (!first) return {};
    std::size_t end = *first + 1;
    while (end < drawing_.glyphs.size() && end - *first < kMaxNearbyCandidates &&
           std::abs(get_origin(end).y - get_origin(*first).y) < 0.6 &&
           get_origin(end).x > box.left - kOriginTolerance &&
           get_origin(end).x < box.right - (0.1 * get_height(box)))
      ++end;
    return {*first, end};
  }

  std::string_view correct_character(std::string_view character, std::size_t glyph_index) {
    const auto& outline = drawing_.outlines[drawing_.glyphs[glyph_index].outline_index];
    if (!outline) return character;
    if (outline->empty()) return is_unmapped_character(character) ? "" : character;
    if (const std::string_view sign = classify_drawn_glyph(glyph_index); !sign.empty())
      return is_encoding_of_sign(character, sign) ? character : sign;
    // TeX's mathematical italic has the period and the comma at the codes of the colon and the semicolon.
    if (outline->size() == 1 && character == ":") return ".";
    return outline->size() == 1 && character == ";" ? "," : character;
  }

  const PageDrawing& drawing_;
  std::uint8_t quarter_turns_;
  SignCorrections& corrections_;
  std::vector<bool> is_in_word_;
  std::multimap<double, std::size_t> glyph_indexes_by_x_;
  std::map<std::size_t, std::string_view> signs_by_outline_;
  std::multimap<double, UnmappedMark> marks_by_right_edge_;
};

void insert_unmapped_marks(Page& page, SignCorrector& corrector, std::uint8_t quarter_turns) {
  static const auto number_start = Regex::compile_jit(R"(^[-−]?\.?\d)");
  corrector.collect_unmapped_marks();
  std::vector<PageWord> words;
  for (PageWord& word : page.words) {
    if (word.text.empty()) continue;
    if (word.quarter_turns == quarter_turns && number_start.search(word.text)) {
      // There may be two marks, as in "= −1".
      const PageWord* previous = words.empty() ? nullptr : &words.back();
      const auto inner = corrector.take_preceding_mark(word, previous);
      const auto outer = inner ? corrector.take_preceding_mark(*inner, previous) : std::nullopt;
      if (outer) words.push_back(*outer);
      if (inner) words.push_back(*inner);
    }
    words.push_back(std::move(word));
  }
  page.words = std::move(words);
}

}  // namespace

SignCorrections correct_signs(Page& page, const PageDrawing& drawing) {
  SignCorrections corrections;
  for (std::uint8_t turns = 0; turns < 4; ++turns) {
    if (!std::ranges::contains(page.words, turns, &PageWord::quarter_turns)) continue;
    SignCorrector corrector(drawing, turns, corrections);
    for (PageWord& word : page.words) {
      if (word.quarter_turns == turns) corrector.correct_word(word);
    }
    insert_unmapped_marks(page, corrector, turns);
  }
  return corrections;
}

void mark_unknown_sign(PageWord& word) {
  static const auto unknown_sign =
      Regex::compile_jit(R"(^(?:[(\[]|.*[,=])?([!"#%&)?@\\^_`{|}¡ÀÿĀ\u0080-\u009F\uE000-\uF8FF])\d*\.\d)");
  if (const RegexMatch match = unknown_sign.match(word.text))
    word.text.replace(match.get_start(1), match[1].size(), "\uFFFD");
}

}  // namespace referee::paper
