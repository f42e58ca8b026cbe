#include "paper/formats/pdf_ocr_words.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/page_lines.hpp"

namespace referee::paper {
namespace {

struct RecognizedWord {
  PageWord word;
  bool is_confident = false;
};

// Tesseract's English model has no minus sign, and often reads stars as quotation marks.
std::string normalize_recognized_number(std::string text) {
  static const auto dash = Regex::compile_jit(R"(^[(\[]?((?:—|–|-){1,2})\.?\d)");
  static const auto stars = Regex::compile_jit(R"(\.\d+([*"“”'‘’°]+)$)");
  static const auto letter_zero = Regex::compile_jit(R"(^[-—–(\[]*([Oo])\.\d)");
  if (const RegexMatch match = letter_zero.match(text)) text[match.get_start(1)] = '0';
  if (const RegexMatch match = stars.match(text)) {
    std::size_t star_count = 0;
    for (std::string_view marks = match[1]; !marks.empty(); take_code_point(marks)) ++star_count;
    text.replace(match.get_start(1), match[1].size(), star_count, '*');
  }
  if (const RegexMatch match = dash.match(text)) text.replace(match.get_start(1), match[1].size(), "−");
  return text;
}

// Appends `word`, whose box is in pixels. Tesseract often omits a minus or misreads it, so it is taken from
// `bitmap`.
void append_with_sign(std::vector<RecognizedWord>& line, RecognizedWord recognized, const Bitmap& bitmap) {
  static const auto number_start = Regex::compile_jit(R"(^([~=_"]?)\d*[.,]?\d)");
  PageWord& word = recognized.word;
  const RegexMatch match = number_start.match(word.text);
  std::optional<BoundingBox> dash;
  // A thin stroke in a coarse image is almost white.
  for (const int max_gray : {150, 215, 249}) {
    if (match && !dash) dash = find_leading_dash(bitmap, word.box, max_gray);
  }
  // The two bars of an equals sign may blur into one. Unlike a minus, it never starts a cell.
  if (dash && line.size() > 1 && line.back().word.text == "=" &&
      dash->left - line[line.size() - 2].word.box.right < 1.2 * get_height(word.box))
    dash.reset();
  if (dash) {
    word.text.erase(0, match[1].size());
    word.box.left = std::max(word.box.left, dash->right);
    if (!line.empty() && line.back().word.box.left > dash->left - 4) line.pop_back();
    if (line.empty() || line.back().word.box.right < dash->left)
      line.push_back({{.text = "−", .box = *dash, .is_ocr = true}, true});
  }
  line.push_back(std::move(recognized));
}

std::vector<std::vector<RecognizedWord>> parse_recognized_lines(std::string_view tsv, const Bitmap& bitmap,
                                                                double pixels_per_point) {
  // A word's row has level 5, four indexes of its line, its own index, its box, its confidence and its text.
  static const auto word_row = Regex::compile_jit(
      R"((?m)^5\t((?:\d+\t){4})\d+\t(\d{1,6})\t(\d{1,6})\t(\d{1,6})\t(\d{1,6})\t(\d{1,3})[\d.]*\t *([^\t\n ]+))");
  std::vector<std::vector<RecognizedWord>> lines;
  std::string_view line_key;
  for (const RegexMatch& row : word_row.find_all(tsv)) {
    if (row[1] != line_key) lines.emplace_back();
    line_key = row[1];
    const auto parse_group = [&](int group) { return std::stod(std::string(row[group])); };
    const BoundingBox box{parse_group(2), parse_group(3), parse_group(2) + parse_group(4),
                          parse_group(3) + parse_group(5)};
    append_with_sign(lines.back(),
                     {{.text = normalize_recognized_number(std::string(row[7])), .box = box, .is_ocr = true},
                      parse_group(6) >= 60},
                     bitmap);
  }
  for (auto& [word, is_confident] : std::views::join(lines)) {
    for (double* edge : {&word.box.left, &word.box.top, &word.box.right, &word.box.bottom})
      *edge /= pixels_per_point;
  }
  return lines;
}

}  // namespace

RecognizedText parse_tesseract_tsv(std::string_view tsv, const Bitmap& bitmap, double pixels_per_point) {
  static const auto number = Regex::compile_jit(R"(^[(\[]?−?[\d,]*\.?\d+[%*)\],]*$)");
  static const auto decimal = Regex::compile_jit(R"(\d\.\d)");
  auto lines = parse_recognized_lines(tsv, bitmap, pixels_per_point);
  std::vector<double> heights;
  for (const auto& [word, is_confident] : std::views::join(lines)) {
    if (is_confident) heights.push_back(get_height(word.box));
  }
  // A digit is about 0.7 of the font's height.
  const double font_height = 1.35 * compute_median(std::move(heights), 7);
  RecognizedText text;
  for (auto& line : lines) {
    std::vector<double> centers;
    std::size_t confident_count = 0;
    bool has_decimal = false;
    bool has_cell = false;
    double previous_right = line[0].word.box.right;
    for (const auto& [word, is_confident] : line) {
      centers.push_back((word.box.top + word.box.bottom) / 2);
      confident_count += is_confident && word.text.size() > 1 ? 1 : 0;
      has_decimal = has_decimal || decimal.search(word.text);
      has_cell = has_cell ||
                 (is_confident && word.box.left - previous_right > font_height && number.search(word.text));
      previous_right = word.box.right;
    }
    text.total_count += line.size();
    text.confident_count += confident_count;
    text.numeric_row_count += has_cell ? 1 : 0;
    if (4 * confident_count < line.size() && !has_decimal && !has_cell) continue;
    const double top = compute_median(std::move(centers), 0) - (0.45 * font_height);
    for (auto& [word, is_confident] : line) {
      word.box = {word.box.left, top, word.box.right, top + font_height};
      // Tesseract reads the remains of rules, and sometimes a wide gap, as these characters.
      const bool starts_cell =
          text.words.empty() || word.box.left - text.words.back().box.right > 0.7 * font_height;
      if (word.text != "|" && word.text != "_" && !(word.text == "=" && starts_cell))
        text.words.push_back(std::move(word));
    }
  }
  return text;
}

}  // namespace referee::paper
